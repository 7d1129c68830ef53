import type { Result } from "@yuba/diagnostics";
import type { Expression, JsonNode, JsonProperty } from "../expression.js";
import type { Source } from "../syntax/cursor.js";
import { templateFrom } from "../syntax/fragments.js";

export type JsonString = Extract<JsonNode, { kind: "string" }>;

export function jsonExpression(node: JsonNode): Expression {
  return { kind: "json", node, range: node.range };
}

const keys = new WeakMap<JsonProperty, JsonString>();

/** A property's name as a string node, which is a template like any other. */
export function keyOf(property: JsonProperty): JsonString {
  const key: JsonString = keys.get(property) ?? { kind: "string", text: property.name, range: property.nameRange };
  keys.set(property, key);
  return key;
}

export function hasSequences(text: string): boolean {
  return text.includes("${") || text.includes("%{");
}

const templates = new WeakMap<JsonString, Result<Expression>>();

export function templateOf(node: JsonString): Result<Expression> {
  let template = templates.get(node);
  if (!template) templates.set(node, (template = templateFrom(sourceOfString(node))));
  return template;
}

/** The string's decoded text, with offsets that lead back through its escapes to the file. */
export function sourceOfString({ text, range: { file, start, end } }: JsonString): Source {
  if (end - start - 2 === text.length) return { file, text, fileOffset: (offset) => start + 1 + offset };
  const offsets: number[] = [];
  for (let at = start + 1; at < end;) {
    offsets.push(at);
    at += file.text[at] !== "\\" ? 1 : file.text[at + 1] === "u" ? 6 : 2;
  }
  return { file, text, fileOffset: (offset) => offsets[offset] ?? end };
}
