import { compareStrings, formatFloat, isMapping, objectValue, stringValue, tupleValue, type Value } from "@yuba/values";
import { buf as crc32 } from "crc-32";
import { isLaterArgument } from "./later-arguments.js";

const ESCAPES: Readonly<Record<string, string>> = {
  '"': '\\"',
  "\\": "\\\\",
  "\x07": "\\a",
  "\b": "\\b",
  "\f": "\\f",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  "\v": "\\v",
};

/**
 * What OpenTofu compares to tell whether `init` is needed again. `config` is the backend block alone, decoded by its
 * schema with null for all that it leaves out: `-backend-config` has no part in it.
 */
export function backendHash(type: string, config: Value): number {
  const hashed = isMapping(config)
    ? objectValue([...config.entries].filter(([name, { kind }]) => kind !== "null" || !isLaterArgument(type, name)))
    : config;
  return crc32(Buffer.from(spell(tupleValue([stringValue(type), hashed])))) >>> 0;
}

function spell(value: Value): string {
  const each = (parts: readonly string[]): string => parts.map((part) => `${part};`).join("");
  switch (value.kind) {
    case "unknown":
      return "?";
    case "null":
      return "~";
    case "bool":
      return value.value ? "T" : "F";
    case "number":
      return formatFloat(value.value, "g", 10);
    case "string":
      return quote(value.value);
    case "list":
    case "set":
      return `[${each(value.items.map(spell))}]`;
    case "tuple":
      return `<${each(value.items.map(spell))}>`;
    case "map":
    case "object": {
      const entries = [...value.entries].sort(([a], [b]) => compareStrings(a, b));
      if (value.kind === "object") return `<${each(entries.map(([, item]) => spell(item)))}>`;
      return `{${each(entries.map(([key, item]) => `${quote(key)}:${spell(item)}`))}}`;
    }
  }
}

/** As Go's `%q` does it. */
function quote(text: string): string {
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const code = character.codePointAt(0)!;
    const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(width, "0")}`;
  });
  return `"${escaped}"`;
}
