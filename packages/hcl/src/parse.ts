import { error, SourceFile, type Result } from "@yuba/diagnostics";
import { emptyBody, type Body } from "./body/body.js";
import { decodeText } from "./decode.js";
import type { Expression, Traversal } from "./expression.js";
import { jsonBody } from "./json/body.js";
import { parseJson, parseJsonFile } from "./json/parser.js";
import { readFile } from "./syntax/bodies.js";
import { Cursor, type Source } from "./syntax/cursor.js";
import { expressionFrom, templateFrom, traversalFrom } from "./syntax/fragments.js";

/** How to read a text. */
export interface ParseOptions {
  /** For a file, the default is JSON when its name ends in `.json`. Otherwise it is native. */
  readonly syntax?: "native" | "json";
}

/** Parses a file. After an error the body holds whatever could still be read. */
export function parse(source: string | Uint8Array, filename: string, options: ParseOptions = {}): Result<Body> {
  const decoded = typeof source === "string" ? { value: source, diagnostics: [] } : decodeText(source, filename);
  const input = sourceOf(decoded.value, filename);
  if (decoded.diagnostics.length > 0) {
    return { value: emptyBody({ file: input.file, start: 0, end: 0 }), diagnostics: decoded.diagnostics };
  }
  if ((options.syntax ?? (filename.endsWith(".json") ? "json" : "native")) === "json") {
    const { value, diagnostics } = parseJsonFile(input.file);
    return { value: jsonBody(value), diagnostics };
  }
  // Such a file would be one line, so a comment would hide all the rest, and a plan would destroy what that declares.
  const carriageReturn = input.text.includes("\n") ? -1 : input.text.search(/\r./);
  if (carriageReturn >= 0) {
    const range = { file: input.file, start: carriageReturn, end: carriageReturn + 1 };
    const detail = `The lines of ${filename} end in a carriage return alone. Save it with LF or CRLF line endings.`;
    return { value: emptyBody(range), diagnostics: [error("Unsupported line endings", detail, range)] };
  }
  const cursor = new Cursor(input, "body");
  return { value: readFile(cursor), diagnostics: cursor.diagnostics };
}

/** Reads text that is one expression and nothing else. */
export function parseExpression(text: string, filename: string, options: ParseOptions = {}): Result<Expression> {
  const source = sourceOf(text, filename);
  if (options.syntax !== "json") return expressionFrom(source);
  const { value: node, diagnostics } = parseJson(source.file);
  return { value: { kind: "json", node, range: node.range }, diagnostics };
}

/** Parses text as the inside of a template, as `templatefile` does: no quotes, and no backslash escapes. */
export function parseTemplate(text: string, filename: string): Result<Expression> {
  return templateFrom(sourceOf(text, filename));
}

/** Parses an address such as `a.b["c"][0]`. */
export function parseTraversal(text: string, filename: string): Result<Traversal | undefined> {
  return traversalFrom(sourceOf(text, filename));
}

function sourceOf(given: string, filename: string): Source {
  const text = given.startsWith("\uFEFF") ? given.slice(1) : given;
  return { file: new SourceFile(filename, text), text };
}
