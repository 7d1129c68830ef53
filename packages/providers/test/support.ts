import { locate } from "@yuba/diagnostics";
import { createScope, evaluate, parse, parseExpression } from "@yuba/hcl";
import {
  encodeJson,
  formatPath,
  listType,
  mark,
  markedPaths,
  numberValue,
  stringType,
  stringValue,
} from "@yuba/values";
import { tupleValue, unknownAsNull, unknownValue, unmarkDeep, withoutOptional } from "@yuba/values";

export const scope = createScope({
  variables: {
    secret: mark(stringValue("hunter2"), "sensitive"),
    secrets: mark(tupleValue([numberValue(1)]), "sensitive"),
    later: unknownValue(listType(stringType)),
  },
});

export function body(text, filename = "main.tf") {
  const { value, diagnostics } = parse(text, filename, { syntax: filename.endsWith(".json") ? "json" : "native" });
  expect(diagnostics).toEqual([]);
  return value;
}

export const value = (text) => evaluate(parseExpression(text, "value").value, scope).value;

export function plain(marked) {
  const bare = unknownAsNull(unmarkDeep(marked));
  return JSON.parse(encodeJson(bare, withoutOptional(bare.type)));
}

export const marksOf = (marked) => markedPaths(marked).map(({ path }) => formatPath(path));

/** `line: summary` for each. */
export const lines = (diagnostics) =>
  diagnostics.map(({ summary, subject }) => `${locate(subject).start.line}: ${summary}`);
