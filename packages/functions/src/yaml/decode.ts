import { objectValue, tupleValue, type Value } from "@yuba/values";
import { Builder, type Properties, type Scalar } from "./builder.js";
import { Cursor } from "./cursor.js";
import { STANDARD_TAGS } from "./resolve.js";
import { readBlockScalar, readPlain, readQuoted, startsPlain } from "./scalars.js";

// OpenTofu's dialect is libyaml's YAML 1.1. It differs from today's libraries in what it accepts as well as in what
// scalars mean, and reading straight into values is much faster than they are.

const NAME = /[&*][\w-]+(?=[ \t\n?:,\]}%@`]|$)/y;
const TAG = /!(?:<[\w;/?:@&=+$,.!~*'()[\]%-]+>|[\w;/?:@&=+$,.!~*'()[\]%-]*)(?=[ \t\n]|$)/y;
const UNPRINTABLE = /[^\t\n -~\u00a0-\ufffd]/;
const LONGEST_KEY = 1024;
const SCALAR_KEYS = "a key must be a string, a number or a bool";

export function decodeYaml(text: string): Value {
  return new Reader(text.replace(/^\ufeff/, "").replace(/\r\n?|\u0085/g, "\n")).document();
}

const empty = (properties: Properties = {}): Scalar => ({ text: "", style: "plain", properties });

/** Each `indent` is the column of the enclosing block collection, or -1 at the top. */
class Reader {
  readonly #cursor: Cursor;
  readonly #build: Builder;
  readonly #handles = new Map([
    ["!", "!"],
    ["!!", STANDARD_TAGS],
  ]);

  constructor(text: string) {
    this.#cursor = new Cursor(text);
    this.#build = new Builder(this.#cursor);
  }

  document(): Value {
    const cursor: Cursor = this.#cursor;
    const unprintable = cursor.text.search(UNPRINTABLE);
    if (unprintable >= 0) {
      cursor.at = unprintable;
      cursor.refuse("a control character must be written as an escape, in double quotes");
    }
    const declared = this.#directives();
    if (!this.#marker("---") && (declared || this.#atEnd())) cursor.refuse("there is no document");
    const value = this.#block(-1, false);
    while (this.#marker("..."));
    if (cursor.next !== "")
      cursor.refuse(cursor.seesDocumentMarker() ? "only one document is allowed" : "this belongs to nothing before it");
    return value;
  }

  #directives(): boolean {
    const cursor: Cursor = this.#cursor;
    let declared = false;
    for (cursor.skip(false); cursor.next === "%" && cursor.column === 0; cursor.skip(false)) {
      const line = cursor.take(/%(?:YAML[ \t]+1\.1|TAG[ \t]+!(?:[\w-]*!)?[ \t]+\S+)[ \t]*(?=[#\n])/y);
      const [name, handle, prefix] =
        line?.split(/[ \t]+/) ?? cursor.refuse("the only directives are %YAML 1.1 and %TAG");
      if (name === "%TAG") this.#handles.set(handle!, prefix!);
      declared = true;
    }
    return declared;
  }

  #marker(marker: string): boolean {
    const cursor = this.#cursor;
    cursor.skip(false);
    if (cursor.column !== 0 || !cursor.sees(marker)) return false;
    cursor.at += marker.length;
    cursor.fresh = false;
    return true;
  }

  #atEnd(): boolean {
    return this.#cursor.next === "" || this.#cursor.seesDocumentMarker();
  }

  #name(): string {
    this.#cursor.fresh = false;
    return (this.#cursor.take(NAME) ?? this.#cursor.refuse("an anchor's name has only letters, digits, _ and -")).slice(
      1,
    );
  }

  /** Reads an anchor or a tag, if one comes next and the node has none yet. */
  #property(properties: Properties): boolean {
    const cursor: Cursor = this.#cursor;
    if (cursor.next === "&" && !properties.anchor) return Boolean((properties.anchor = this.#name()));
    if (cursor.next !== "!" || properties.tag) return false;
    const tag = cursor.take(TAG) ?? cursor.refuse("a space must follow a tag");
    const [handle] = /^!(?:[\w-]*!)?/.exec(tag)!;
    const prefix = this.#handles.get(handle) ?? cursor.refuse("no %TAG directive declares this tag");
    properties.tag = tag.startsWith("!<") ? tag.slice(2, -1) : prefix + tag.slice(handle.length);
    cursor.fresh = false;
    return true;
  }

  #inlineScalar(properties: Properties, indent: number, inFlow: boolean): Scalar | undefined {
    const cursor = this.#cursor;
    if (cursor.next === '"' || cursor.next === "'") return { text: readQuoted(cursor), style: "quoted", properties };
    return startsPlain(cursor, inFlow)
      ? { text: readPlain(cursor, indent, inFlow), style: "plain", properties }
      : undefined;
  }

  /** Reads a key and its colon if they come next, on one line; otherwise reads nothing. */
  #simpleKey(indent: number, inFlow: boolean): Scalar | undefined {
    const cursor = this.#cursor;
    const { at, lineStart, fresh } = cursor;
    const properties: Properties = {};
    while (this.#property(properties)) cursor.take(/[ \t]*/y);
    const key = this.#inlineScalar(properties, indent, inFlow) ?? empty(properties);
    cursor.take(/[ \t]*/y);
    const colon = inFlow ? cursor.next === ":" : cursor.sees(":");
    if (colon && cursor.at > at && cursor.lineStart === lineStart && cursor.at - at <= LONGEST_KEY) {
      cursor.at++;
      cursor.fresh = false;
      return key;
    }
    [cursor.at, cursor.lineStart, cursor.fresh] = [at, lineStart, fresh];
    return undefined;
  }

  /** A node, with a scalar left as text, since it may be a key. `underKey` lets a sequence line up with its key. */
  #blockNode(indent: number, underKey: boolean): Value | Scalar {
    const cursor: Cursor = this.#cursor;
    const properties: Properties = {};
    do {
      cursor.skip(false);
      const { column, fresh, next } = cursor;
      if (this.#atEnd() || column < indent) return empty(properties);
      if (next === "|" || next === ">") return { text: readBlockScalar(cursor, indent), style: "block", properties };
      if (fresh && cursor.sees("-") && (column > indent || underKey)) {
        return this.#build.collection(properties, "seq", () => this.#blockSequence(column));
      }
      if (column === indent) return empty(properties);
      const key = fresh ? this.#simpleKey(indent, false) : undefined;
      if (key || (fresh && cursor.sees("?")))
        return this.#build.collection(properties, "map", () => this.#blockMapping(column, key));
    } while (this.#property(properties));
    return this.#inlineNode(properties, indent, false);
  }

  #valueOf(node: Value | Scalar): Value {
    return "kind" in node ? node : this.#build.scalar(node);
  }

  #keyOf(node: Value | Scalar): Scalar {
    return "kind" in node ? this.#cursor.refuse(SCALAR_KEYS) : node;
  }

  #block(indent: number, underKey: boolean): Value {
    return this.#valueOf(this.#blockNode(indent, underKey));
  }

  /** Whether the next thing belongs to the block collection at this column. */
  #continues(column: number): boolean {
    const cursor = this.#cursor;
    cursor.skip(false);
    if (this.#atEnd() || cursor.column < column) return false;
    if (cursor.column === column && cursor.fresh && cursor.next !== "\t") return true;
    if (cursor.next === ":")
      cursor.refuse("a key cannot be here; check the indentation, and quote a value that has a colon in it");
    return cursor.refuse(
      cursor.next === "\t" ? "indent with spaces, not tabs" : "this does not line up with the entries before it",
    );
  }

  #blockSequence(column: number): Value {
    const items: Value[] = [];
    do {
      this.#cursor.at++;
      items.push(this.#block(column, false));
    } while (this.#continues(column) && this.#cursor.sees("-"));
    return tupleValue(items);
  }

  #blockMapping(column: number, firstKey: Scalar | undefined): Value {
    const cursor: Cursor = this.#cursor;
    const entries = new Map<string, Value>();
    for (let key = firstKey; ; key = this.#simpleKey(column, false)) {
      let hasValue = true;
      if (!key) {
        if (!cursor.sees("?")) cursor.refuse("a key and a colon should be here");
        cursor.at++;
        key = this.#keyOf(this.#blockNode(column, true));
        hasValue = this.#continues(column) && cursor.sees(":");
        if (hasValue) cursor.at++;
      }
      this.#build.addEntry(entries, key, () => (hasValue ? this.#block(column, true) : this.#valueOf(empty())));
      if (!this.#continues(column)) return objectValue(entries);
    }
  }

  #inlineNode(properties: Properties, indent: number, inFlow: boolean): Value | Scalar {
    const cursor = this.#cursor;
    const bare = !properties.anchor && !properties.tag;
    if (cursor.next === "*" && bare) return this.#build.alias(this.#name());
    if (cursor.next === "[") return this.#build.collection(properties, "seq", () => this.#flowSequence(indent));
    if (cursor.next === "{") return this.#build.collection(properties, "map", () => this.#flowMapping(indent));
    const scalar = this.#inlineScalar(properties, indent, inFlow);
    if (scalar || !bare) return scalar ?? empty(properties);
    return cursor.refuse(
      cursor.next === "\t"
        ? "indent with spaces, not tabs"
        : "a value should be here; if this is one, put it in quotes",
    );
  }

  #flowNode(indent: number): Value | Scalar {
    const properties: Properties = {};
    do this.#cursor.skip(true);
    while (this.#property(properties));
    return this.#inlineNode(properties, indent, true);
  }

  #takeInFlow(indicator: string): boolean {
    const cursor = this.#cursor;
    cursor.skip(true);
    if (cursor.next !== indicator) return false;
    cursor.at++;
    cursor.fresh = false;
    return true;
  }

  #flowEntries(closing: string, readEntry: () => void): void {
    this.#cursor.at++;
    while (!this.#takeInFlow(closing)) {
      readEntry();
      if (!this.#takeInFlow(",") && this.#cursor.next !== closing)
        this.#cursor.refuse(`a comma or "${closing}" should be here`);
    }
  }

  /** Reads `key: value` or `? key` into the entries, if that is what comes next. */
  #flowPair(entries: Map<string, Value>, indent: number): boolean {
    const explicit = this.#takeInFlow("?");
    const key = explicit ? this.#keyOf(this.#flowNode(indent)) : this.#simpleKey(indent, true);
    if (!key) return false;
    const colon = !explicit || this.#takeInFlow(":");
    this.#cursor.skip(true);
    this.#build.addEntry(entries, key, () =>
      this.#valueOf(colon && !",]}".includes(this.#cursor.next) ? this.#flowNode(indent) : empty()),
    );
    return true;
  }

  #flowSequence(indent: number): Value {
    const items: Value[] = [];
    this.#flowEntries("]", () => {
      const pair = new Map<string, Value>();
      items.push(this.#flowPair(pair, indent) ? objectValue(pair) : this.#valueOf(this.#flowNode(indent)));
    });
    return tupleValue(items);
  }

  #flowMapping(indent: number): Value {
    const entries = new Map<string, Value>();
    this.#flowEntries("}", () => {
      if (!this.#flowPair(entries, indent))
        this.#build.addEntry(entries, this.#keyOf(this.#flowNode(indent)), () => this.#valueOf(empty()));
    });
    return objectValue(entries);
  }
}
