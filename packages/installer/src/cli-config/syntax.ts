import { DiagnosticError, error, type SourceFile, type SourceRange } from "@yuba/diagnostics";

export type Setting = string | number | boolean | null | readonly Setting[] | { readonly items: readonly Item[] };

/** `a "b" { … }` is read as `a = { b = { … } }`, which is also its form in JSON. */
export interface Item {
  readonly key: string;
  readonly value: Setting;
  readonly range: SourceRange;
}

/** Never shows the line, which may hold a token. */
export function refuse(detail: string, range: SourceRange): never {
  throw new DiagnosticError({ ...error("Invalid CLI configuration", detail, range), hideSource: true });
}

const BLANK = /(?:[\s\uFEFF]+|(?:#|\/\/).*|\/\*[^]*?\*\/)*/y;
const STRING = /"(?:[^"\\\n]|\\.)*"/y;
const HEREDOC = /<<-?(\w+)\r?\n([^]*?)^[ \t]*\1\r?$/my;
const WORD = /[\p{L}\p{N}_.+-]+/uy;
const DEEPEST = 50;

/** Reads version 1 of HCL, or JSON. Unlike the language of modules, it has quoted keys and no expressions. */
export function parseSettings(file: SourceFile): readonly Item[] {
  const { text } = file;
  let at = 0;
  const here = (start = at): SourceRange => ({ file, start, end: Math.min(text.length, Math.max(at, start + 1)) });

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  }

  function peek(): string | undefined {
    take(BLANK);
    return text[at];
  }

  function accept(mark: string): boolean {
    const found = peek() === mark;
    if (found) at++;
    return found;
  }

  function quoted(): string {
    const start = at;
    try {
      return JSON.parse(take(STRING)![0].replaceAll("\t", "\\t")) as string;
    } catch {
      return refuse("This string is not closed, or has an unknown escape. Write a backslash as two.", here(start));
    }
  }

  function value(depth: number): Setting {
    if (accept("{")) return { items: items("}", depth + 1) };
    if (depth > DEEPEST) refuse("The settings are nested too deeply.", here());
    if (accept("[")) {
      const elements: Setting[] = [];
      for (; !accept("]"); accept(",")) elements.push(value(depth + 1));
      return elements;
    }
    if (peek() === '"') return quoted();
    const heredoc = take(HEREDOC);
    if (heredoc) return heredoc[2]!;
    const start = at;
    const word = take(WORD)?.[0];
    if (word === "true" || word === "false" || word === "null") return word === "null" ? null : word === "true";
    if (word && Number.isFinite(Number(word))) return Number(word);
    return refuse("A value is expected here: a quoted string, a number, true, false, a list or a block.", here(start));
  }

  function item(depth: number): Item {
    if (depth > DEEPEST) refuse("The settings are nested too deeply.", here());
    const isQuoted = peek() === '"';
    const start = at;
    const key = isQuoted ? quoted() : take(WORD)?.[0];
    if (key === undefined) refuse('A name, "=" or a brace is missing here.', here());
    const range = here(start);
    const direct = accept("=") || accept(":") || peek() === "{";
    return { key, range, value: direct ? value(depth) : { items: [item(depth + 1)] } };
  }

  function items(closer: string | undefined, depth: number): Item[] {
    const found: Item[] = [];
    for (; peek() !== closer; accept(",")) found.push(item(depth));
    if (closer) at++;
    return found;
  }

  const all = accept("{") ? items("}", 0) : items(undefined, 0);
  if (peek() !== undefined) refuse("Nothing may follow the closing brace.", here());
  return all;
}

const isList = (value: Setting): value is readonly Setting[] => Array.isArray(value);

/** What a block holds. JSON may spread it over a list of objects. */
export function blockOf({ key, value, range }: Item): readonly Item[] {
  if (isList(value)) return value.flatMap((element) => blockOf({ key, value: element, range }));
  return typeof value === "object" && value ? value.items : refuse(`"${key}" must be a block.`, range);
}

export function stringOf({ key, value, range }: Item): string {
  return typeof value === "string" ? value : refuse(`"${key}" must be a string.`, range);
}

export function stringsOf(item: Item | undefined): string[] {
  if (!item) return [];
  if (isList(item.value) && item.value.every((element) => typeof element === "string")) return [...item.value];
  return refuse(`"${item.key}" must be a list of strings.`, item.range);
}

export function countOf({ key, value, range }: Item): number {
  const valid = typeof value === "number" && Number.isInteger(value) && value >= 0;
  return valid ? value : refuse(`"${key}" must be a whole number, zero or more.`, range);
}

export function plainOf(value: Setting): unknown {
  if (isList(value)) return value.map(plainOf);
  if (typeof value !== "object" || !value) return value;
  return Object.fromEntries(value.items.map((item) => [item.key, plainOf(item.value)]));
}
