import {
  mergeMarks,
  objectValue,
  stringType,
  stringValue,
  tupleValue,
  withMarks,
  type Mark,
  type Value,
} from "@yuba/values";
import { asPairs } from "../analysis/static.js";
import { UNKNOWN } from "../constants.js";
import type { ExpressionOf, JsonNode, Pair } from "../expression.js";
import { hasSequences, jsonExpression, templateOf } from "../json/strings.js";
import { quoteString } from "../write/literals.js";
import { valueOf } from "./evaluate.js";
import type { Evaluation } from "./evaluation.js";

const INVALID = "Invalid object key";

/** Of two equal keys, native syntax keeps the later; in JSON they are an error. */
export function evaluateObject(run: Evaluation, pairs: readonly Pair[], unique: boolean): Value {
  const entries = new Map<string, Value>();
  let marks: readonly Mark[] = [];
  let known = true;
  for (const { key: source, value: valueSource } of pairs) {
    if (source.kind === "key" && source.traversal.steps.length === 0) {
      entries.set(source.traversal.root, valueOf(run, valueSource));
      continue;
    }
    const before = run.failures.length;
    const given = valueOf(run, source);
    if (given.kind === "null") run.fail(INVALID, "The key is null.", source.range, source);
    const key = run.failures.length > before ? undefined : run.convert(given, stringType, INVALID, "The key", source);
    const value = valueOf(run, valueSource);
    if (key?.kind !== "string") known = false;
    else if (unique && entries.has(key.value)) {
      run.fail(
        "Duplicate object key",
        `This object already has ${run.mayShow(key) ? `the key ${quoteString(key.value)}` : "this key"}.`,
        source.range,
      );
    } else {
      marks = mergeMarks(marks, key.marks);
      entries.set(key.value, value);
    }
  }
  return known ? withMarks(objectValue(entries), marks) : UNKNOWN;
}

export function evaluateKey(run: Evaluation, { traversal, range }: ExpressionOf<"key">): Value {
  if (traversal.steps.length === 0) return stringValue(traversal.root);
  return run.fail(
    "Ambiguous object key",
    "If this is a reference, put it in parentheses. If it is a name, put it in quotes.",
    range,
  );
}

export function evaluateJsonNode(run: Evaluation, node: JsonNode): Value {
  switch (node.kind) {
    case "constant":
      return node.value;
    case "invalid":
      return UNKNOWN;
    case "array":
      return tupleValue(node.items.map((item) => evaluateJsonNode(run, item)));
    case "object":
      return evaluateObject(run, asPairs(jsonExpression(node))!, true);
    case "string": {
      if (!run.scope || !hasSequences(node.text)) return stringValue(node.text);
      const { value, diagnostics } = templateOf(node);
      for (const diagnostic of diagnostics) run.add(diagnostic, diagnostic.detail);
      return diagnostics.length > 0 ? UNKNOWN : valueOf(run, value);
    }
  }
}
