import { CodecError } from "./error.js";
import { JsonNumber } from "./json-parse.js";

const PLAIN = /^[ !#-%'-;=?-[\]-\u2027]*$/;
const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;

/** Go also escapes what could end a script element in a web page. */
export function quote(text: string): string {
  if (PLAIN.test(text)) return `"${text}"`;
  return JSON.stringify(text.replace(/\p{Surrogate}/gu, "\ufffd")).replace(
    ESCAPED_BY_GO,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * Writes JSON as Go does, with members in the order given. It takes `Json`, and plain objects and numbers too;
 * a member that is undefined is left out. `indent` is a number of spaces, or the text of one level.
 */
export function stringifyJson(json: unknown, indent: number | string = ""): string {
  const step = typeof indent === "number" ? " ".repeat(indent) : indent;
  const colon = step ? ": " : ":";
  const names = new Map<string, string>();
  const margins = [step ? "\n" : ""];

  const write = (value: unknown, depth: number): string => {
    if (typeof value === "string") return quote(value);
    if (value === null || value === undefined) return "null";
    if (typeof value === "boolean" || typeof value === "bigint") return String(value);
    if (typeof value === "number" && Number.isFinite(value)) return String(value);
    if (typeof value !== "object") throw new CodecError(`JSON cannot hold this ${typeof value}`);
    if (value instanceof JsonNumber) return value.text;
    const outer = margins[depth]!;
    const inner = (margins[depth + 1] ??= outer + step);
    const parts: string[] = [];
    if (Array.isArray(value)) {
      for (const item of value) parts.push(write(item, depth + 1));
      return parts.length === 0 ? "[]" : `[${inner}${parts.join(`,${inner}`)}${outer}]`;
    }
    const add = (member: unknown, name: string): void => {
      if (member === undefined) return;
      let label = names.get(name);
      if (label === undefined) names.set(name, (label = quote(name) + colon));
      parts.push(label + write(member, depth + 1));
    };
    if (value instanceof Map) (value as Map<string, unknown>).forEach(add);
    else for (const name of Object.keys(value)) add((value as Record<string, unknown>)[name], name);
    return parts.length === 0 ? "{}" : `{${inner}${parts.join(`,${inner}`)}${outer}}`;
  };
  return write(json, 0);
}
