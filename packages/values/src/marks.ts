import { isLarge, recall } from "./recall.js";
import {
  NO_MARKS,
  isMapping,
  isSequence,
  mapping,
  remarked,
  sequence,
  type MappingValue,
  type Mark,
  type SequenceValue,
  type Value,
} from "./value.js";

function sameMark(a: Mark, b: Mark): boolean {
  return a === b || (typeof a === "object" && typeof b === "object" && a.by === b.by && a.message === b.message);
}

export function sameMarks(a: readonly Mark[], b: readonly Mark[]): boolean {
  return a === b || (a.length === b.length && a.every((one) => b.some((other) => sameMark(one, other))));
}

/** Both lists without repeats; the first list itself if the second adds nothing. */
export function mergeMarks(marks: readonly Mark[], more: readonly Mark[]): readonly Mark[] {
  let merged = marks;
  for (const one of more) if (!merged.some((other) => sameMark(one, other))) merged = [...merged, one];
  return merged;
}

/** Adds to a value's own marks. */
export function withMarks<V extends Value>(value: V, marks: readonly Mark[]): V {
  if (marks.length === 0) return value;
  const merged = mergeMarks(value.marks, marks);
  return merged === value.marks ? value : remarked(value, merged);
}

/** The same value with these marks added. */
export function mark<V extends Value>(value: V, ...marks: Mark[]): V {
  return withMarks(value, marks);
}

/** Takes off a value's own marks and leaves those of its elements. */
export function unmark<V extends Value>(value: V): V {
  if (value.marks.length === 0) return value;
  return isLarge(value) ? recall(unmark, [value], () => remarked(value, NO_MARKS)) : remarked(value, NO_MARKS);
}

const anyMark = (): boolean => true;

/** Takes every mark off a value and all that is in it. */
export function unmarkDeep<V extends Value>(value: V): V {
  return removeMarks(value, anyMark);
}

/** Takes off the marks that a predicate picks, at any depth. It must always pick the same ones. */
export function removeMarks<V extends Value>(value: V, predicate: (mark: Mark) => boolean): V {
  if (!value.containsMarks) return value;
  return isLarge(value) ? recall(predicate, [value], () => without(value, predicate)) : without(value, predicate);
}

function without<V extends Value>(original: V, predicate: (mark: Mark) => boolean): V {
  const value: Value = original;
  const kept = value.marks.filter((one) => !predicate(one));
  const marks = kept.length === 0 ? NO_MARKS : kept;
  if (!holdsMarks(value)) return remarked(original, marks);
  if (isSequence(value)) {
    return sequence(
      value.type,
      value.items.map((item) => removeMarks(item, predicate)),
      marks,
    ) as V;
  }
  const entries = new Map<string, Value>();
  value.entries.forEach((item, key) => entries.set(key, removeMarks(item, predicate)));
  return mapping(value.type, entries, marks) as V;
}

function holdsMarks(value: Value): value is SequenceValue | MappingValue {
  for (const child of childrenOf(value)) if (child.containsMarks) return true;
  return false;
}

export function childrenOf(value: Value): Iterable<Value> {
  return isSequence(value) ? value.items : isMapping(value) ? value.entries.values() : [];
}

/** Every mark on or in a value. */
export function deepMarks(value: Value): readonly Mark[] {
  if (!value.containsMarks) return NO_MARKS;
  return isLarge(value) ? recall(deepMarks, [value], () => gatherMarks(value)) : gatherMarks(value);
}

function gatherMarks(value: Value): readonly Mark[] {
  let marks = value.marks;
  for (const child of childrenOf(value)) if (child.containsMarks) marks = mergeMarks(marks, deepMarks(child));
  return marks;
}

/** Whether a mark is on the value itself; see `containsMark` for its elements. */
export function hasMark(value: Value, wanted: Mark): boolean {
  return value.marks.length > 0 && value.marks.some((one) => sameMark(one, wanted));
}

/** Whether a mark is on a value or on anything in it. */
export function containsMark(value: Value, wanted: Mark): boolean {
  return value.containsMarks && deepMarks(value).some((one) => sameMark(one, wanted));
}
