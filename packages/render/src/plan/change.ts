import type { ResourceName } from "@yuba/addresses";
import { hasMoved, plannedValue, type OutputChange, type ResourceChange } from "@yuba/plans";
import type { ResourceSchema } from "@yuba/providers";
import { compareStrings, quoteString, type Value } from "@yuba/values";
import { diffResource } from "../diff/blocks.js";
import { itemOf, unsetIfNull, type Item } from "../diff/item.js";
import type { Diff } from "../diff/model.js";
import { pairOf, pathTree, type PathTree } from "../diff/pair.js";
import { diffUntyped } from "../diff/values.js";
import type { RenderOptions } from "../options.js";
import { Pen, TOP, actionSymbol } from "../print/pen.js";
import { attributeName, printDiff } from "../print/print.js";
import { aligner } from "../text.js";
import { printHeading } from "./heading.js";

export interface ChangeOptions extends RenderOptions {
  /** The change has already happened, outside Yuba. */
  readonly drift?: boolean | undefined;
}

/** One resource's part of a plan: its heading and its diff. */
export function renderChange(
  change: ResourceChange,
  schema: ResourceSchema | undefined,
  options: ChangeOptions,
): string {
  return printChange(change, diffChange(change, schema), options.drift ?? false, new Pen(options));
}

/** Whether a plan's text has a part for this change. */
export function isShown(change: ResourceChange): boolean {
  const { address, action, importing } = change;
  if (address.mode === "ephemeral" || (address.mode === "data" && action === "delete")) return false;
  return action !== "no-op" || importing !== undefined || hasMoved(change);
}

export function diffChange(change: ResourceChange, schema: ResourceSchema | undefined, relevant?: PathTree): Diff {
  const before = wholeItem(change.before);
  // A forgotten object stays as it is.
  const after = change.action === "forget" ? before : wholeItem(plannedValue(change, schema));
  return diffResource(pairOf(before, after, pathTree(change.replacePaths), relevant), schema?.block);
}

export function printChange(change: ResourceChange, diff: Diff, isDrift: boolean, pen: Pen): string {
  const { action, address, importing } = change;
  const body = printDiff(diff, { ...TOP, complete: importing !== undefined || action === "forget" }, pen);
  return `${printHeading(change, isDrift, pen.paint)}${actionSymbol(action, pen.paint)} ${blockHeader(address)} ${body}\n`;
}

export function blockHeader({ mode, type, name }: ResourceName): string {
  return `${mode === "managed" ? "resource" : mode} ${quoteString(type)} ${quoteString(name)}`;
}

/** A resource's or an output's value, where null means that there is none. */
export function wholeItem(value: Value, sensitive = false): Item {
  const item = unsetIfNull(itemOf(value));
  return sensitive ? { ...item, sensitive } : item;
}

/** A line for each output whose value changes. */
export function printOutputChanges(outputs: readonly OutputChange[], pen: Pen): string {
  const pad = aligner(outputs.map(({ name }) => attributeName(name)));
  const changed = outputs.filter(({ action }) => action !== "no-op").sort((a, b) => compareStrings(a.name, b.name));
  const lines = changed.map(({ name, before, after, sensitive }) => {
    const diff = diffUntyped(pairOf(wholeItem(before, sensitive), wholeItem(after, sensitive)));
    if (diff.edit === "keep") return "";
    return `${pen.margin(0, diff.edit)}${pad(attributeName(name))} = ${printDiff(diff, TOP, pen)}\n`;
  });
  return lines.join("");
}
