import {
  containsMark,
  decodeMsgpack,
  encodeJson,
  encodeMsgpack,
  hasMark,
  numberType,
  unmark,
  isMapping,
  isSequence,
  stringifyJson,
  typeToJson,
  type Value,
} from "@yuba/values";
import { memoryFiles, run } from "./scope.js";

/** What a plan shows of an expression, in the form in which OpenTofu's answers were recorded. */
export function answer({ source, files = {}, apply = false }) {
  const { value, failed } = run(source, { files: memoryFiles(files), impure: apply ? "call" : "unknown" });
  if (failed || containsMark(value, "ephemeral")) return "an error";
  const [unknown, sensitive] = [[], []];
  const show = (part: Value, path, hidden: boolean) => {
    const secret = !hidden && hasMark(part, "sensitive");
    if (secret) sensitive.push(path);
    if (part.kind === "unknown") unknown.push(path);
    if (isSequence(part)) return part.items.map((item, i) => show(item, [...path, i], hidden || secret));
    if (isMapping(part)) {
      return Object.fromEntries(
        [...part.entries.keys()]
          .sort()
          .map((key) => [key, show(part.entries.get(key), [...path, key], hidden || secret)]),
      );
    }
    // The numbers in a plan have been through its codec, which can shorten them.
    if (part.kind === "number")
      return encodeJson(decodeMsgpack(encodeMsgpack(unmark(part), numberType), numberType), numberType);
    return "value" in part ? (part.value ?? null) : null;
  };
  const shown = show(value, [], false);
  return { type: JSON.parse(stringifyJson(typeToJson(value.type))), value: shown, unknown, sensitive };
}

export function expected({ error, type, value, unknown = [], sensitive = [] }) {
  return error ? "an error" : { type, value, unknown, sensitive };
}
