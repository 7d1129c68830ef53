import { formatNumber, isMapping, isSequence, type Value } from "@yuba/values";
import type { Traversal } from "../expression.js";
import { isIdentifier } from "../syntax/identifier.js";
import { scan } from "../syntax/scanner.js";
import { layOut, wordsOf } from "./layout.js";

const NEEDS_ESCAPE = /["\\]|[$%](?=\{)|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const ESCAPES: Readonly<Record<string, string>> = {
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  '"': '\\"',
  "\\": "\\\\",
  $: "$$",
  "%": "%%",
};

/** Text as a quoted string of HCL, in which nothing is a template sequence. */
export function quoteString(text: string): string {
  return `"${text.replace(NEEDS_ESCAPE, (character) => ESCAPES[character] ?? escapeCodePoint(character.codePointAt(0)!))}"`;
}

function escapeCodePoint(code: number): string {
  return code > 0xffff ? `\\U${code.toString(16).padStart(8, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
}

/** A value as formatted source. Marks are ignored, and an unknown value, which has no source, is a caller's bug. */
export function formatValue(value: Value): string {
  const text = unformatted(value);
  return isSequence(value) || isMapping(value) ? layOut(wordsOf(text, scan(text))) : text;
}

function unformatted(value: Value): string {
  switch (value.kind) {
    case "unknown":
      throw new Error("an unknown value cannot be written as HCL");
    case "null":
      return "null";
    case "bool":
      return String(value.value);
    case "number":
      return formatNumber(value.value);
    case "string":
      return quoteString(value.value);
    case "list":
    case "set":
    case "tuple":
      return `[${value.items.map(unformatted).join(",")}]`;
    case "map":
    case "object": {
      // A bare `for` as the first key would start a for expression.
      const keyOf = (key: string, index: number): string =>
        isIdentifier(key) && (index > 0 || key !== "for") ? key : quoteString(key);
      const lines = Array.from(value.entries, ([key, item], index) => `${keyOf(key, index)} = ${unformatted(item)}\n`);
      return lines.length === 0 ? "{}" : `{\n${lines.join("")}}`;
    }
  }
}

/** A traversal as source, such as `a.b["c"]`. */
export function formatTraversal({ root, steps }: Pick<Traversal, "root" | "steps">): string {
  let text = root;
  for (const step of steps) {
    if (step.kind === "attribute") text += `.${step.name}`;
    else text += `[${step.key.whollyKnown && !step.key.containsMarks ? formatValue(step.key) : "..."}]`;
  }
  return text;
}
