import { CodecError, MAX_DEPTH } from "./error.js";

/** A number as it was written, since a double would lose digits. */
export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** JSON data that keeps every digit and the order of keys. */
export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject;
/** A JSON object, with its members in the order written. */
export type JsonObject = Map<string, Json>;

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const PLAIN = /[ !#-[\]-\uffff]*/y;
const LONE_SURROGATE = /\p{Surrogate}/gu;
const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/** Reads JSON without losing a digit or the order of keys. Of two equal keys the later one wins. */
export function parseJson(text: string): Json {
  return new JsonParser(text).document();
}

export class JsonParser {
  readonly #text: string;
  readonly #onRepeat: ((earlier: Json, later: Json) => void) | undefined;
  #at = 0;

  constructor(text: string, onRepeatedKey?: (earlier: Json, later: Json) => void) {
    this.#text = text;
    this.#onRepeat = onRepeatedKey;
  }

  /** `stopAtCloser` ignores everything from a stray `]` or `}` after the value. */
  document(stopAtCloser = false): Json {
    const json = this.#value(0);
    const next = this.#peek();
    if (!Number.isNaN(next) && !(stopAtCloser && (next === CLOSE_ARRAY || next === CLOSE_OBJECT)))
      this.#expected("the end of the JSON");
    return json;
  }

  #expected(what: string): never {
    const reason = this.#at < this.#text.length ? `expected ${what}` : `the JSON ends where ${what} should be`;
    throw new CodecError(reason, [], this.#at);
  }

  /** The next character that is not white space; NaN at the end. */
  #peek(): number {
    const text = this.#text;
    for (let at = this.#at; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09) continue;
      this.#at = at;
      return code;
    }
    this.#at = text.length;
    return NaN;
  }

  #take(code: number): boolean {
    if (this.#peek() !== code) return false;
    this.#at++;
    return true;
  }

  #value(depth: number): Json {
    const code = this.#peek();
    if (code === QUOTE) return this.#string();
    if (code === OPEN_OBJECT || code === OPEN_ARRAY) {
      if (depth >= MAX_DEPTH) throw new CodecError(`the JSON is nested more than ${MAX_DEPTH} deep`, [], this.#at);
      this.#at++;
      return code === OPEN_OBJECT ? this.#object(depth + 1) : this.#array(depth + 1);
    }
    const word = code === 0x6e ? "null" : code === 0x74 ? "true" : code === 0x66 ? "false" : undefined;
    if (word && this.#text.startsWith(word, this.#at)) {
      this.#at += word.length;
      return word === "null" ? null : word === "true";
    }
    const start = (NUMBER.lastIndex = this.#at);
    if (!NUMBER.test(this.#text)) this.#expected("a value");
    this.#at = NUMBER.lastIndex;
    return new JsonNumber(this.#text.slice(start, this.#at));
  }

  #array(depth: number): Json[] {
    const items: Json[] = [];
    if (this.#take(CLOSE_ARRAY)) return items;
    do items.push(this.#value(depth));
    while (this.#take(COMMA));
    if (!this.#take(CLOSE_ARRAY)) this.#expected('a comma or "]"');
    return items;
  }

  #object(depth: number): JsonObject {
    const members: JsonObject = new Map();
    if (this.#take(CLOSE_OBJECT)) return members;
    do {
      if (this.#peek() !== QUOTE) this.#expected("a name in double quotes");
      const name = this.#string();
      if (!this.#take(COLON)) this.#expected("a colon");
      const value = this.#value(depth);
      if (this.#onRepeat && members.has(name)) this.#onRepeat(members.get(name)!, value);
      members.set(name, value);
    } while (this.#take(COMMA));
    if (!this.#take(CLOSE_OBJECT)) this.#expected('a comma or "}"');
    return members;
  }

  #string(): string {
    const text = this.#text;
    const start = this.#at;
    let escaped = false;
    PLAIN.lastIndex = start + 1;
    PLAIN.test(text);
    let at = PLAIN.lastIndex;
    for (let code = text.charCodeAt(at); code !== QUOTE; code = text.charCodeAt(++at)) {
      if (code === BACKSLASH) {
        escaped = true;
        at++;
      } else if (!(code >= 0x20)) {
        this.#at = Math.min(at, text.length);
        this.#expected("a closing quote");
      }
    }
    this.#at = at + 1;
    if (!escaped) return text.slice(start + 1, at);
    try {
      return (JSON.parse(text.slice(start, at + 1)) as string).replace(LONE_SURROGATE, "\ufffd");
    } catch {
      throw new CodecError("a string has an invalid escape", [], start);
    }
  }
}
