import { sameContent } from "./identical.js";
import { deepMarks, mergeMarks, unmarkDeep } from "./marks.js";
import { formatFloat, formatNumber } from "./number-text.js";
import { compareNumbers } from "./number.js";
import { compareStrings, quoteString } from "./text.js";
import { dynamicType, isPrimitiveType, setType, type Type } from "./type.js";
import { NO_MARKS, asElement, elementTypeOf, sequence, type SetValue, type Value } from "./value.js";

/**
 * The caller sees to it that the items share a type. `elementType` matters when there are none.
 * Items that hold an unknown are all kept, since they may yet turn out to differ.
 */
export function setValue(items: readonly Value[], elementType: Type = dynamicType): SetValue {
  const element = elementTypeOf(items, elementType);
  let marks = NO_MARKS;
  const [present, unknowns, nulls]: [Value[], Value[], Value[]] = [[], [], []];
  for (const marked of items) {
    if (marked.containsMarks) marks = mergeMarks(marks, deepMarks(marked));
    const item = asElement(unmarkDeep(marked), element);
    if (item.kind === "null") nulls[0] = item;
    else (item.kind === "unknown" ? unknowns : present).push(item);
  }
  const ordered = isPrimitiveType(element) ? orderPrimitives(present) : orderStructures(present);
  return sequence<SetValue>(setType(element), ordered.concat(unknowns, nulls), marks);
}

function orderPrimitives(items: Value[]): Value[] {
  items.sort((a, b) => {
    if (a.kind === "string" && b.kind === "string") return compareStrings(a.value, b.value);
    if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value);
    return Number(a.kind === "bool" && a.value) - Number(b.kind === "bool" && b.value);
  });
  return items.filter((item, i) => i === 0 || !sameContent(item, items[i - 1]!));
}

function orderStructures(items: Value[]): Value[] {
  if (items.length < 2) return items;
  const seen = new Set<string>();
  const keyed: { readonly key: string; readonly item: Value }[] = [];
  for (const item of items) {
    if (item.whollyKnown) {
      const key = valueKey(item);
      if (seen.has(key)) continue;
      seen.add(key);
    }
    keyed.push({ key: spell(item, false), item });
  }
  return keyed.sort((a, b) => compareStrings(a.key, b.key)).map(({ item }) => item);
}

/** Text that two wholly known values of one type share exactly when they are equal. Marks play no part. */
export function valueKey(value: Value): string {
  return spell(value, true);
}

/** OpenTofu orders a set of structures by this spelling, in which numbers have only ten digits. */
function spell(value: Value, exact: boolean): string {
  let text = "";
  switch (value.kind) {
    case "unknown":
      return "?";
    case "null":
      return "~";
    case "bool":
      return value.value ? "T" : "F";
    case "string":
      return quoteString(value.value);
    case "number":
      if (exact && value.value.small === 0) return "0";
      return exact || Math.abs(value.value.small) < 1e10
        ? formatNumber(value.value)
        : formatFloat(value.value, "g", 10);
    case "list":
    case "set":
    case "tuple":
      for (const item of value.items) text += `${spell(item, exact)};`;
      return value.kind === "tuple" ? `<${text}>` : `[${text}]`;
    case "map":
      for (const [key, item] of value.entries) text += `${quoteString(key)}:${spell(item, exact)};`;
      return `{${text}}`;
    case "object":
      for (const item of value.entries.values()) text += `${spell(item, exact)};`;
      return `<${text}>`;
  }
}
