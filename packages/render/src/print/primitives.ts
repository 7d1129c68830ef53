import { CodecError, parseJson, quoteString } from "@yuba/values";
import { align } from "../diff/align.js";
import { ABSENT, isNothing, itemOfJson, type Item } from "../diff/item.js";
import type { Diff, DiffOf, Edit } from "../diff/model.js";
import { pairOf } from "../diff/pair.js";
import { diffUntyped } from "../diff/values.js";
import { printable } from "../text.js";
import { inside, type Pen, type Place } from "./pen.js";

type Primitive = DiffOf<"primitive">;
type Print = (diff: Diff, place: Place, pen: Pen) => string;

/** Text nested deeper than this is shown as text. */
const DEEPEST_JSON = 100;

/** `print` is for the structure in a string of JSON. */
export function printPrimitive(diff: Primitive, place: Place, pen: Pen, print: Print): string {
  const { edit, before, after } = diff;
  const [oldJson, newJson] = [jsonIn(before), jsonIn(after)];
  if (edit === "update" && !oldJson !== !newJson) {
    const removal: Diff = { kind: "primitive", edit: "delete", forces: false, before, after: ABSENT };
    const addition: Diff = { kind: "primitive", edit: "create", forces: false, before: ABSENT, after };
    return print({ kind: "retyped", edit, forces: diff.forces, before: removal, after: addition }, place, pen);
  }
  if (oldJson || newJson) {
    return printJson(diff, diffUntyped(pairOf(oldJson ?? ABSENT, newJson ?? ABSENT)), place, pen, print);
  }
  if (before.text.includes("\n") || after.text.includes("\n")) return printHeredoc(diff, place, pen);
  const forcing = pen.forcing(diff, place);
  if (edit === "update") return `${literal(before, pen)} ${pen.arrow} ${literal(after, pen)}${forcing}`;
  if (edit !== "delete") return literal(after, pen) + forcing;
  return literal(before, pen) + (isNothing(before) && diff.ofStrings ? "" : pen.toNull(diff, place)) + forcing;
}

function literal(one: Item, pen: Pen): string {
  return isNothing(one) ? pen.paint.gray("null") : one.kind === "string" ? quoteString(one.text) : one.text;
}

function jsonIn({ kind, text }: Item): Item | undefined {
  if (kind !== "string" || !(text.startsWith("{") || text.startsWith("["))) return undefined;
  try {
    const json = itemOfJson(parseJson(text));
    return isDeeperThan(json, DEEPEST_JSON) ? undefined : json;
  } catch (cause) {
    if (cause instanceof CodecError) return undefined;
    throw cause;
  }
}

function isDeeperThan({ items, entries }: Item, depth: number): boolean {
  return depth < 0 || [...items, ...entries.values()].some((one) => isDeeperThan(one, depth - 1));
}

function printJson(diff: Primitive, inner: Diff, place: Place, pen: Pen, print: Print): string {
  const onlyLayout = diff.edit === "update" && inner.edit === "keep";
  const remark = onlyLayout ? ` # whitespace changes${diff.forces ? " force replacement" : ""}` : "";
  const forcing = onlyLayout ? "" : pen.forcing(diff, place);
  const text = print(inner, inside(place, { bare: true, complete: place.complete || onlyLayout }), pen);
  if (!text.includes("\n")) return `jsonencode(${text})${remark}${forcing}`;
  const margin = pen.margin(place.depth + 1, inner.edit === "update" ? "update" : "keep");
  return `jsonencode(${remark}\n${margin}${text}${forcing}\n${pen.margin(place.depth)})${pen.toNull(diff, place)}`;
}

function printHeredoc(diff: Primitive, place: Place, pen: Pen): string {
  const line = (edit: Edit, text: string): string => pen.margin(place.depth + 1, edit) + printable(`${text}\n`);
  let lines: string[];
  if (diff.edit === "update") {
    const [before, after] = [linesOf(diff.before), linesOf(diff.after)];
    lines = align(before, after).map(([from, to]) =>
      from < 0 ? line("create", after[to]!) : line(to < 0 ? "delete" : "keep", before[from]!),
    );
  } else lines = linesOf(diff.edit === "delete" ? diff.before : diff.after).map((text) => line("keep", text));
  return `<<-EOT${pen.forcing(diff, place)}\n${lines.join("")}${pen.margin(place.depth)}EOT${pen.toNull(diff, place)}`;
}

function linesOf(one: Item): string[] {
  if (isNothing(one)) return ["null"];
  return one.text.includes("\n") ? one.text.trim().split("\n") : [one.text];
}
