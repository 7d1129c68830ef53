import { sameMarks } from "./marks.js";
import { numbersEqual } from "./number-text.js";
import { typeEquals } from "./type.js";
import type { Bound, MappingValue, Refinement, SequenceValue, Value } from "./value.js";

/** Whether two values are the same in every respect: type, marks, and unknowns with their refinements. */
export function identical(a: Value, b: Value): boolean {
  return a === b || (typeEquals(a.type, b.type) && sameContent(a, b));
}

export function sameContent(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || !sameMarks(a.marks, b.marks)) return false;
  switch (a.kind) {
    case "null":
      return true;
    case "unknown":
      return sameRefinement(a.refinement, (b as typeof a).refinement);
    case "bool":
    case "string":
      return a.value === (b as typeof a).value;
    case "number":
      return numbersEqual(a.value, (b as typeof a).value);
    case "list":
    case "set":
    case "tuple": {
      const { items } = b as SequenceValue;
      return a.items.length === items.length && a.items.every((item, i) => sameContent(item, items[i]!));
    }
    case "map":
    case "object": {
      const { entries } = b as MappingValue;
      if (a.entries.size !== entries.size) return false;
      for (const [key, item] of a.entries) {
        const other = entries.get(key);
        if (!other || !sameContent(item, other)) return false;
      }
      return true;
    }
  }
}

function sameRefinement(a: Refinement, b: Refinement): boolean {
  return (
    !a.notNull === !b.notNull &&
    (a.prefix ?? "") === (b.prefix ?? "") &&
    (a.minLength ?? 0) === (b.minLength ?? 0) &&
    (a.maxLength ?? Infinity) === (b.maxLength ?? Infinity) &&
    sameBound(a.min, b.min) &&
    sameBound(a.max, b.max)
  );
}

function sameBound(a: Bound | undefined, b: Bound | undefined): boolean {
  return a && b ? a.inclusive === b.inclusive && numbersEqual(a.value, b.value) : a === b;
}
