import { asList, asPairs, evaluate, type Expression } from "@yuba/hcl";
import { identical, isMapping, isSequence, type Value } from "@yuba/values";

/** Of an object or a list that is written out, only the members whose values differ; otherwise the whole expression. */
export function changedParts(
  expression: Expression,
  before: Value | undefined,
  after: Value | undefined,
): Expression[] {
  if (!before || !after) return [expression];
  if (identical(before, after)) return [];
  // Which part of a secret has changed is secret too.
  if (before.marks.length + after.marks.length > 0) return [expression];
  if (isMapping(before) && isMapping(after)) {
    const parts = asPairs(expression)?.flatMap(({ key, value }) => {
      const name = evaluate(key).value;
      if (name.kind !== "string" || !after.entries.has(name.value)) return [key, value];
      return changedParts(value, before.entries.get(name.value), after.entries.get(name.value));
    });
    return parts ?? [expression];
  }
  const items = asList(expression);
  if (!items || !isSequence(before) || !isSequence(after) || after.type.kind === "set") return [expression];
  return items.flatMap((item, at) => changedParts(item, before.items[at], after.items[at]));
}
