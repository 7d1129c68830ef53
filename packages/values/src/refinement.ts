import { withMarks } from "./marks.js";
import { numbersEqual } from "./number-text.js";
import { compareNumbers, toNum } from "./number.js";
import { setValue } from "./set.js";
import { normalize } from "./text.js";
import { conforms, isCollectionType, numberType, type Type } from "./type.js";
import {
  isMapping,
  isSequence,
  listValue,
  mapValue,
  numberValue,
  unknownValue,
  type Bound,
  type Refinement,
  type UnknownValue,
  type Value,
} from "./value.js";

/** A list of unknowns is only worth spelling out up to here. */
const LONGEST_COLLAPSED_LIST = 1 << 20;

/**
 * Adds to what is known about an unknown, dropping whatever does not apply to its type. Where that leaves one
 * possibility, the result is known: a number between 2 and 2, or a list of three unknown elements.
 */
export function refine(value: Value, more: Refinement): Value {
  const { type } = value;
  if (value.kind !== "unknown" || type.kind === "dynamic") return value;
  const old = value.refinement;
  const merged: { -readonly [Key in keyof Refinement]: Refinement[Key] } = {};
  if (old.notNull || more.notNull) merged.notNull = true;
  if (type.kind === "string") {
    const [a, b] = [old.prefix ?? "", more.prefix ?? ""];
    if (a || b) merged.prefix = b.length > a.length ? b : a;
  } else if (type.kind === "number") {
    const [min, max] = [tighter(old.min, more.min, 1), tighter(old.max, more.max, -1)];
    if (min) merged.min = min;
    if (max) merged.max = max;
  } else if (isCollectionType(type)) {
    const minLength = Math.max(old.minLength ?? 0, more.minLength ?? 0);
    const maxLength = Math.min(old.maxLength ?? Infinity, more.maxLength ?? Infinity);
    if (minLength > 0) merged.minLength = minLength;
    if (maxLength < Infinity) merged.maxLength = maxLength;
  }
  return withMarks(onlyPossibility(type, merged) ?? unknownValue(type, merged), value.marks);
}

function tighter(old: Bound | undefined, next: Bound | undefined, inward: 1 | -1): Bound | undefined {
  if (!next || next.value.small === -inward * Infinity) return old;
  if (!old) return next;
  const order = compareNumbers(next.value, old.value) * inward;
  return order > 0 || (order === 0 && old.inclusive) ? next : old;
}

function onlyPossibility(type: Type, { notNull, min, max, minLength = 0, maxLength }: Refinement): Value | undefined {
  if (!notNull) return undefined;
  if (min?.inclusive && max?.inclusive && numbersEqual(min.value, max.value)) return numberValue(min.value);
  if (minLength !== maxLength || !isCollectionType(type) || minLength > LONGEST_COLLAPSED_LIST) return undefined;
  if (type.kind === "map") return minLength === 0 ? mapValue([], type.element) : undefined;
  if (type.kind === "set" && minLength > 1) return undefined;
  const items = new Array<Value>(minLength).fill(unknownValue(type.element));
  return (type.kind === "list" ? listValue : setValue)(items, type.element);
}

/** The least and the most elements that a collection or structure, known or not, may turn out to have. */
export function lengthRange(value: Value): readonly [min: number, max: number] {
  const { type } = value;
  if (type.kind === "tuple") return [type.elements.length, type.elements.length];
  if (type.kind === "object") return [type.attributes.size, type.attributes.size];
  if (isMapping(value)) return [value.entries.size, value.entries.size];
  if (isSequence(value))
    return [value.kind === "set" && !value.whollyKnown ? 1 : value.items.length, value.items.length];
  if (value.kind !== "unknown") return [0, 0];
  return [value.refinement.minLength ?? 0, value.refinement.maxLength ?? Infinity];
}

/** The number of elements, with the value's own marks. Unknowns in a set may merge, so its length can be unknown. */
export function lengthOf(value: Value): Value {
  const [min, max] = lengthRange(value);
  if (min === max) return withMarks(numberValue(min), value.marks);
  const bound = (length: number): Bound => ({
    value: toNum(length < Infinity ? length : 2n ** 63n - 1n),
    inclusive: true,
  });
  return withMarks(unknownValue(numberType, { notNull: true, min: bound(min), max: bound(max) }), value.marks);
}

/** False if an unknown can never turn out to be this value. */
export function admits({ type, refinement }: UnknownValue, value: Value): boolean {
  if (value.kind === "null") return !refinement.notNull;
  if (value.type.kind === "dynamic") return true;
  if (!conforms(value.type, type)) return false;
  if (value.kind === "string") return value.value.startsWith(refinement.prefix ?? "");
  if (value.kind === "number") {
    const within = (bound: Bound | undefined, inward: number): boolean =>
      !bound ||
      (numbersEqual(value.value, bound.value) ? bound.inclusive : compareNumbers(value.value, bound.value) === inward);
    return within(refinement.min, 1) && within(refinement.max, -1);
  }
  if (!isCollectionType(value.type)) return true;
  const [min, max] = lengthRange(value);
  return max >= (refinement.minLength ?? 0) && min <= (refinement.maxLength ?? Infinity);
}

const DELIMITER = /^[-_:;/\\,.(){}[\]|?!~ \t@#$%^&*+"']$/;
/** Enough context to find where the last character starts. */
const TAIL = 128;

/** The part of a string's known start that no continuation can change, say by adding an accent to its last letter. */
export function safePrefix(text: string): string {
  const prefix = normalize(text);
  const tail = prefix.slice(-TAIL);
  let last = tail.endsWith("\r\n") ? "\r\n" : tail.slice(-1);
  if (/[\u0300-\uffff]/.test(tail)) last = Array.from(new Intl.Segmenter().segment(tail)).at(-1)!.segment;
  return DELIMITER.test(last) ? prefix : prefix.slice(0, prefix.length - last.length);
}
