import { identical } from "./identical.js";
import { childrenOf, deepMarks, unmarkDeep, withMarks } from "./marks.js";
import { admits } from "./refinement.js";
import { boolType, conforms, hasDynamic, typeEquals } from "./type.js";
import { boolValue, isMapping, isSequence, unknownValue, type UnknownValue, type Value } from "./value.js";

const UNKNOWN_BOOL = unknownValue(boolType, { notNull: true });

export function truthValue(truth: boolean | undefined): Value {
  return truth === undefined ? UNKNOWN_BOOL : boolValue(truth);
}

/** The language's `==`. It converts nothing, may be unknown, and has every mark that is on or in its operands. */
export function equals(a: Value, b: Value): Value {
  if (!a.containsMarks && !b.containsMarks) return truthValue(isEqual(a, b));
  // Unlike in OpenTofu, testing a value for null is not made secret by a password inside it.
  if (a.kind === "null" || b.kind === "null") return withMarks(withMarks(truthValue(isEqual(a, b)), a.marks), b.marks);
  return withMarks(withMarks(truthValue(isEqual(unmarkDeep(a), unmarkDeep(b))), deepMarks(a)), deepMarks(b));
}

/** For unmarked values. Nothing means that it cannot be told yet. */
export function isEqual(a: Value, b: Value): boolean | undefined {
  if (a.kind === "unknown") return b.kind === "unknown" || mayBecome(a, b) ? undefined : false;
  if (b.kind === "unknown") return mayBecome(b, a) ? undefined : false;
  if (a.kind === "null" || b.kind === "null") return a.kind === b.kind;
  if (a.whollyKnown && b.whollyKnown) return identical(a, b);
  if (!hasFinalType(a) || !hasFinalType(b))
    return conforms(a.type, b.type) || conforms(b.type, a.type) ? undefined : false;
  if (!typeEquals(a.type, b.type)) return false;
  if (a.kind === "set" && b.kind === "set") {
    return a.items.concat(b.items).some((item) => item.kind === "unknown") ? undefined : false;
  }
  if (isSequence(a) && isSequence(b)) {
    if (a.items.length !== b.items.length) return false;
    for (const [i, item] of a.items.entries()) {
      const equal = isEqual(item, b.items[i]!);
      if (!equal) return equal;
    }
    return true;
  }
  if (!isMapping(a) || !isMapping(b) || a.entries.size !== b.entries.size) return false;
  // OpenTofu takes keys in random order and stops at the first that is unequal or unknown, so either answer is its own.
  let result: true | undefined = true;
  for (const [key, item] of a.entries) {
    const other = b.entries.get(key);
    const equal = other ? isEqual(item, other) : false;
    if (equal === false) return false;
    result &&= equal;
  }
  return result;
}

function mayBecome(unknown: UnknownValue, known: Value): boolean {
  if (!admits(unknown, known)) return false;
  return known.kind === "null" || hasDynamic(unknown.type) || typeEquals(unknown.type, known.type);
}

function hasFinalType(value: Value): boolean {
  if (value.whollyKnown) return true;
  if (value.kind === "unknown") return !hasDynamic(value.type);
  for (const child of childrenOf(value)) if (!hasFinalType(child)) return false;
  return true;
}
