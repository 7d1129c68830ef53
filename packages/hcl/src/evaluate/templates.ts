import {
  isMapping,
  isSequence,
  mergeMarks,
  refine,
  safePrefix,
  stringType,
  stringValue,
  unknownValue,
  withMarks,
  type Mark,
  type Value,
} from "@yuba/values";
import type { Expression } from "../expression.js";
import { valueOf } from "./evaluate.js";
import type { Evaluation } from "./evaluation.js";
import { aType } from "./wording.js";

const INVALID = "Invalid template value";
const NO_MARKS: readonly Mark[] = [];
/** How much of an unknown string's start OpenTofu keeps, in bytes. */
const LONGEST_PREFIX = 128;

export function evaluateTemplate(run: Evaluation, parts: readonly Expression[]): Value {
  const first = parts[0];
  if (parts.length === 1 && first?.kind === "literal" && first.value.kind === "string") return first.value;
  const before = run.failures.length;
  let text = "";
  let known = true;
  let marks = NO_MARKS;
  for (const part of parts) {
    const value = valueOf(run, part);
    marks = mergeMarks(marks, value.marks);
    if (value.kind === "unknown") known = false;
    else if (value.kind === "null")
      run.fail(
        INVALID,
        "This value is null, which a template cannot hold. Give it a default, such as an empty string.",
        part.range,
        part,
      );
    else if (isSequence(value) || isMapping(value))
      run.fail(
        INVALID,
        `A template holds only text, and this is ${aType(value.type)}. Turn it into text with join() or jsonencode().`,
        part.range,
        part,
      );
    else {
      const string = run.convert(value, stringType, INVALID, "This part of the template", part);
      if (known && string?.kind === "string") text += string.value;
    }
  }
  if (known) return withMarks(stringValue(text), marks);
  const prefix = run.failures.length > before ? "" : safePrefix(firstBytes(text));
  return withMarks(refine(unknownValue(stringType), { notNull: true, prefix }), marks);
}

function firstBytes(text: string): string {
  if (text.length * 3 <= LONGEST_PREFIX) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(LONGEST_PREFIX)).read);
}

/** Each element of the loop's result is a template's, so it is a string or unknown. */
export function evaluateJoin(run: Evaluation, loop: Expression): Value {
  const strings = valueOf(run, loop);
  if (!isSequence(strings)) return unknownValue(stringType);
  let text = "";
  let { marks } = strings;
  for (const item of strings.items) {
    if (item.kind !== "string") return withMarks(unknownValue(stringType), strings.marks);
    text += item.value;
    marks = mergeMarks(marks, item.marks);
  }
  return withMarks(stringValue(text), marks);
}
