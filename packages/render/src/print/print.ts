import { isIdentifier } from "@yuba/hcl";
import { quoteString } from "@yuba/values";
import type { Diff, DiffOf } from "../diff/model.js";
import { aligner } from "../text.js";
import { inside, type Pen, type Place } from "./pen.js";
import { printPrimitive } from "./primitives.js";

/** They tell a reader which object this is, so they are shown even when they do not change. */
const IDENTIFYING = new Set(["id", "name", "tags"]);

/** The text from where the value starts on its line, with no final line ending. */
export function printDiff(diff: Diff, place: Place, pen: Pen): string {
  switch (diff.kind) {
    case "primitive":
      return printPrimitive(diff, place, pen, printDiff);
    case "list":
      return enclose("[]", diff, place, pen, listLines(diff.elements, !diff.nested, place, pen));
    case "set":
    case "map":
      return printUnordered(diff, place, pen);
    case "object":
      return enclose("{}", diff, place, pen, attributeLines(diff.members, inside(place, { bare: !diff.nested }), pen));
    case "block":
      return printBlock(diff, place, pen);
    case "sensitive":
      return printSensitive(diff, place, pen);
    case "unknown": {
      const old = diff.before ? `${printDiff(diff.before, { ...place, bare: true }, pen)} -> ` : "";
      return `${old}(known after apply)${pen.forcing(diff, place)}`;
    }
    case "retyped":
      return [diff.before, diff.after]
        .map((one) => printDiff(one, { ...place, bare: true }, pen))
        .join(` ${pen.arrow} `);
    case "write-only":
      return `(write-only attribute)${pen.forcing(diff, place)}${pen.toNull(diff, place)}`;
  }
}

export function attributeName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) || isIdentifier(name) ? name : quoteString(name);
}

function enclose(brackets: "[]" | "{}", diff: Diff, place: Place, pen: Pen, lines: string): string {
  const [toNull, forcing] = [pen.toNull(diff, place), pen.forcing(diff, place)];
  if (lines === "") return brackets + toNull + forcing;
  return `${brackets[0]}${forcing}\n${lines}${pen.margin(place.depth)}${brackets[1]}${toNull}`;
}

/** One member's whole lines. */
function line(label: string, diff: Diff, place: Place, pen: Pen, end = ""): string {
  const warning = diff.kind === "sensitive" ? sensitivityWarning(diff, place.depth, pen) : "";
  return `${warning}${pen.margin(place.depth, diff.edit)}${label}${printDiff(diff, place, pen)}${end}\n`;
}

function attributeLines(members: ReadonlyMap<string, Diff>, place: Place, pen: Pen): string {
  const names = Array.from(members.keys(), attributeName);
  const pad = aligner(names);
  let [lines, hidden, at] = ["", 0, 0];
  for (const [name, diff] of members) {
    const label = `${pad(names[at++]!)} = `;
    if (IDENTIFYING.has(name)) lines += line(label, diff, { ...place, complete: true }, pen);
    else if (diff.edit !== "keep" || place.complete) lines += line(label, diff, place, pen);
    else hidden++;
  }
  return lines + pen.hidden(place.depth, hidden, "attribute");
}

/** With `context`, the unchanged neighbours of a change are shown, and each run of others is counted where it is. */
function listLines(elements: readonly Diff[], context: boolean, place: Place, pen: Pen): string {
  const [changedPlace, keptPlace] = [inside(place, { bare: true }), inside(place, { complete: true })];
  const isChanged = (index: number): boolean => (elements[index]?.edit ?? "keep") !== "keep";
  let [lines, hidden] = ["", 0];
  elements.forEach((diff, i) => {
    const isShown = place.complete || isChanged(i) || (context && (isChanged(i - 1) || isChanged(i + 1)));
    if (!isShown) {
      hidden++;
      return;
    }
    if (context) [lines, hidden] = [lines + pen.hidden(place.depth + 1, hidden, "element"), 0];
    lines += line("", diff, isChanged(i) ? changedPlace : keptPlace, pen, ",");
  });
  return lines + pen.hidden(place.depth + 1, hidden, "element");
}

function printUnordered(diff: DiffOf<"list" | "set" | "map" | "object">, place: Place, pen: Pen): string {
  const isMap = "members" in diff;
  const bare = !isMap || diff.nested || diff.edit === "delete";
  const inner = inside(place, { bare, forced: diff.nested && diff.forces });
  const labels = isMap ? Array.from(diff.members.keys(), quoteString) : [];
  const pad = diff.nested ? (label: string) => label : aligner(labels);
  let [lines, hidden] = ["", 0];
  (isMap ? [...diff.members.values()] : diff.elements).forEach((one, i) => {
    if (one.edit === "keep" && !place.complete) hidden++;
    else if (isMap) lines += line(`${pad(labels[i]!)} = `, one, inner, pen, one.kind === "object" ? "," : "");
    else lines += line("", one, inner, pen, ",");
  });
  lines += pen.hidden(inner.depth, hidden, "element");
  return enclose(isMap ? "{}" : "[]", diff.nested ? { ...diff, forces: false } : diff, place, pen, lines);
}

function printBlock(diff: DiffOf<"block">, place: Place, pen: Pen): string {
  const forcing = pen.forcing(diff, place);
  if (diff.attributes.size === 0 && diff.blocks.length === 0) return `{}${forcing}`;
  let lines = attributeLines(diff.attributes, inside(place), pen);
  let hidden = 0;
  for (const { type, forces, blocks } of diff.blocks) {
    const shown = place.complete ? blocks : blocks.filter((one) => one.diff.edit !== "keep");
    hidden += blocks.length - shown.length;
    if (shown.length > 0 && diff.attributes.size > 0) lines += "\n";
    for (const { label, diff: block } of shown) {
      const header = `${attributeName(type)} ${label === undefined ? "" : `${quoteString(label)} `}`;
      lines += line(header, block, inside(place, { forced: forces }), pen);
    }
  }
  if (hidden > 0) lines += `\n${pen.hidden(place.depth + 1, hidden, "block")}`;
  return `{${forcing}\n${lines}${pen.margin(place.depth)}}`;
}

function printSensitive(diff: DiffOf<"sensitive">, place: Place, pen: Pen): string {
  if (!diff.isBlock) {
    if (pen.showSensitive) return printDiff(diff.inner, place, pen);
    return `(sensitive value)${pen.toNull(diff, place)}${pen.forcing(diff, place)}`;
  }
  return [
    `{${pen.forcing(diff, place)}`,
    "  # At least one attribute in this block is (or was) sensitive,",
    "  # so its contents will not be displayed.",
    "}",
  ].join(`\n${pen.margin(place.depth)}`);
}

function sensitivityWarning(diff: DiffOf<"sensitive">, depth: number, pen: Pen): string {
  const { isBlock, inner, wasSensitive, isSensitive } = diff;
  if (wasSensitive === isSensitive || inner.edit === "create" || inner.edit === "delete") return "";
  const [first, second] = wasSensitive
    ? ["will no longer be marked as sensitive", ""]
    : ["will be marked as sensitive and will not", "display in UI output "];
  const start = `${"    ".repeat(depth)}  # `;
  const unchanged = !isBlock && inner.edit === "keep" ? " The value is unchanged." : "";
  return (
    `${start}${pen.paint.yellow("Warning")}: this ${isBlock ? "block" : "attribute value"} ${first}\n` +
    `${start}${second}after applying this change.${unchanged}\n`
  );
}
