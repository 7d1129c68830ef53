import type { ResourceName } from "@yuba/addresses";
import { markCopiedSecrets } from "@yuba/builtin";
import { hasMoved, plannedValue, type OutputChange, type Plan, type ResourceChange } from "@yuba/plans";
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

/** How one change is to be shown. */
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
  // A forgotten object stays as it is.
  const versions = [change.before, change.action === "forget" ? change.before : plannedValue(change, schema)];
  // What a new object's secrets are copied to is not known yet, so there is nothing to hide.
  const [before, after] = versions.map((one) =>
    wholeItem(change.before.kind === "null" ? one : markCopiedSecrets(change.address.type, one, versions)),
  );
  return diffResource(pairOf(before!, after!, pathTree(change.replacePaths), relevant), schema?.block);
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

/** A line for each output whose value or sensitivity changes. */
export function printOutputChanges(plan: Plan, pen: Pen): string {
  const pad = aligner(plan.outputs.map(({ name }) => attributeName(name)));
  const changed = plan.outputs.filter(({ action }) => action !== "no-op");
  const lines = changed
    .sort((a, b) => compareStrings(a.name, b.name))
    .map((output) => {
      const { name, before, after, sensitive } = output;
      const diff = diffUntyped(pairOf(wholeItem(before, sensitive), wholeItem(after, sensitive)));
      const line = `${pad(attributeName(name))} = ${printDiff(diff, TOP, pen)}`;
      if (diff.edit !== "keep") return `${pen.margin(0, diff.edit)}${line}\n`;
      if (!sensitive || output.action !== "update") return "";
      return `${pen.margin(0, "update")}${line} # the same value, which ${sensitivityText(output, plan)}\n`;
    });
  return lines.join("");
}

/** An output whose value is known already has its new record in the prior state. */
function sensitivityText({ name }: OutputChange, { priorState }: Plan): string {
  return priorState.outputs.get(name)?.sensitive === false ? "will no longer be sensitive" : "will be sensitive";
}
