import { atOnce, type Steps } from "@yuba/dag";

/** Which members of a document stay as text. It passes through arrays; `*` stands for any other key. */
export type Shape = "text" | { readonly [key: string]: Shape };

/** A document is not what its format says. The message never quotes a value. */
export class FormatError extends Error {}

const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const [DEEPEST_SHAPE, ITEMS_PER_STEP] = [32, 16];
const NEEDS_DECODING = /[^ -[\]-\uffff]/;
const isSpace = (code: number): boolean => code === 0x20 || code === 0x0a || code === 0x0d || code === 0x09;

/** Like `JSON.parse`, but the members that hold users' values come back as compact text, with every digit kept. */
export function readJson(text: string, shape: Shape): unknown {
  return atOnce(readJsonInSteps(text, shape));
}

export function* readJsonInSteps(text: string, shape: Shape): Steps<unknown> {
  const reader = new Reader(text);
  const value = reader.opens(shape, 0) ? yield* reader.container(shape, 0) : reader.whole(shape);
  reader.end();
  return value;
}

type Members = Exclude<Shape, "text">;

class Reader {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Whether the next value has to be gone into, since a part of it may stay as text. */
  opens(shape: Shape | undefined, depth: number): shape is Members {
    const first = this.#peek();
    return typeof shape === "object" && depth < DEEPEST_SHAPE && (first === OPEN_OBJECT || first === OPEN_ARRAY);
  }

  container(shape: Members, depth: number): Steps<unknown> {
    return this.#peek() === OPEN_OBJECT ? this.#object(shape, depth + 1) : this.#array(shape, depth + 1);
  }

  whole(shape?: Shape): unknown {
    const first = this.#peek();
    const start = this.#at;
    const compact = this.#skip();
    if (first === QUOTE && shape !== "text" && !NEEDS_DECODING.test(compact)) return compact.slice(1, -1);
    let parsed: unknown;
    try {
      parsed = JSON.parse(this.#text.slice(start, this.#at));
    } catch {
      this.#fail(start);
    }
    return shape === "text" ? compact : parsed;
  }

  end(): void {
    if (!Number.isNaN(this.#peek())) this.#fail(this.#at);
  }

  *#object(shape: Members, depth: number): Steps<unknown> {
    const members: Record<string, unknown> = {};
    this.#at++;
    if (this.#take(CLOSE_OBJECT)) return members;
    do {
      if (this.#peek() !== QUOTE) this.#fail(this.#at);
      const key = this.whole() as string;
      this.#expect(COLON);
      const inner = Object.hasOwn(shape, key) ? shape[key] : shape["*"];
      const value = this.opens(inner, depth) ? yield* this.container(inner, depth) : this.whole(inner);
      if (key === "__proto__") Object.defineProperty(members, key, { value, enumerable: true, configurable: true });
      else members[key] = value;
    } while (this.#take(COMMA));
    this.#expect(CLOSE_OBJECT);
    return members;
  }

  *#array(shape: Members, depth: number): Steps<unknown> {
    const items: unknown[] = [];
    this.#at++;
    if (this.#take(CLOSE_ARRAY)) return items;
    do {
      items.push(this.opens(shape, depth) ? yield* this.container(shape, depth) : this.whole());
      if (items.length % ITEMS_PER_STEP === 0) yield;
    } while (this.#take(COMMA));
    this.#expect(CLOSE_ARRAY);
    return items;
  }

  /** Passes over one value without checking it, and gives its text without white space. */
  #skip(): string {
    const text = this.#text;
    let [at, from, depth, compact] = [this.#at, this.#at, 0, ""];
    while (at < text.length) {
      const code = text.charCodeAt(at);
      if (code === QUOTE) {
        at = this.#afterString(at);
        if (depth === 0) break;
      } else if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
        depth++;
        at++;
      } else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) {
        if (depth === 0) break;
        at++;
        if (--depth === 0) break;
      } else if (depth === 0 && (code === COMMA || isSpace(code))) break;
      else if (isSpace(code)) {
        compact += text.slice(from, at);
        while (isSpace(text.charCodeAt(at))) at++;
        from = at;
      } else at++;
    }
    this.#at = at;
    return compact + text.slice(from, at);
  }

  #afterString(start: number): number {
    const text = this.#text;
    for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
      let before = quote - 1;
      while (text.charCodeAt(before) === BACKSLASH) before--;
      if ((quote - before) % 2 === 1) return quote + 1;
    }
    return this.#fail(start);
  }

  #peek(): number {
    while (isSpace(this.#text.charCodeAt(this.#at))) this.#at++;
    return this.#text.charCodeAt(this.#at);
  }

  #take(code: number): boolean {
    if (this.#peek() !== code) return false;
    this.#at++;
    return true;
  }

  #expect(code: number): void {
    if (!this.#take(code)) this.#fail(this.#at);
  }

  #fail(at: number): never {
    const before = this.#text.slice(0, at);
    const [line, column] = [before.split("\n").length, at - before.lastIndexOf("\n")];
    throw new FormatError(`its JSON is invalid or cut short, from line ${line}, column ${column}`);
  }
}

const ESCAPED_BY_GO = /[<>&\u2028\u2029]/g;

/** JSON text with the further escapes that OpenTofu writes. */
export function escaped(json: string): string {
  return json.replace(ESCAPED_BY_GO, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function toJson(value: unknown): string {
  return escaped(JSON.stringify(value));
}
