import { error, type Diagnostic, type Result, type SourceFile, type SourceRange } from "@yuba/diagnostics";
import { KEYWORD_VALUES, numberFromText } from "../constants.js";
import type { JsonNode, JsonProperty } from "../expression.js";
import { ABANDON, MAX_NESTING, tooDeep } from "../syntax/cursor.js";
import { describeCharacter } from "../syntax/slips.js";

/** Parses JSON, keeping ranges, exact numbers and repeated keys. After an error the tree holds what came before it. */
export function parseJson(file: SourceFile): Result<JsonNode> {
  return new JsonParser(file).run();
}

export function parseJsonFile(file: SourceFile): Result<JsonNode> {
  const { value, diagnostics } = parseJson(file);
  if (value.kind === "object" || value.kind === "array") return { value, diagnostics };
  const problem = error("Invalid JSON", "The file must hold an object, or an array of objects.", value.range);
  return {
    value: { kind: "object", properties: [], range: value.range },
    diagnostics: diagnostics.length > 0 ? diagnostics : [problem],
  };
}

const WORD = /[\w+.-]+/y;
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const LONE_SURROGATE = /\p{Surrogate}/gu;

class JsonParser {
  private readonly diagnostics: Diagnostic[] = [];
  private readonly text: string;
  private at = 0;

  constructor(private readonly file: SourceFile) {
    this.text = file.text;
  }

  run(): Result<JsonNode> {
    const value = this.value(1);
    if (this.diagnostics.length === 0 && this.next() !== undefined) {
      this.report("The JSON value ends before this. Remove the rest, or look for a missing bracket above.");
    }
    return { value, diagnostics: this.diagnostics };
  }

  private range(start: number, end: number = this.at): SourceRange {
    return { file: this.file, start, end };
  }

  /** Skips space and returns the character after it. */
  private next(): string | undefined {
    const { text } = this;
    let code = text.charCodeAt(this.at);
    while (code === 32 || code === 10 || code === 13 || code === 9) code = text.charCodeAt(++this.at);
    return text[this.at];
  }

  private accept(character: string): boolean {
    if (this.next() !== character) return false;
    this.at++;
    return true;
  }

  private report(expected: string): void {
    const code = this.text.codePointAt(this.at);
    const found = code === undefined ? "" : String.fromCodePoint(code);
    let slip = { summary: "Invalid JSON", detail: expected };
    if (found === "") slip.detail = `The text ends too soon. ${expected}`;
    else if (found === "/" || found === "#")
      slip.detail = 'JSON has no comments. In a body, a property named "//" can hold one.';
    else if (found === "'" || found === "\0" || found > "\x7f") slip = describeCharacter(found);
    this.diagnostics.push(error(slip.summary, slip.detail, this.range(this.at, this.at + found.length)));
  }

  private fail(expected: string): never {
    this.report(expected);
    throw ABANDON;
  }

  private value(depth: number): JsonNode {
    const first = this.next();
    const start = this.at;
    const properties: JsonProperty[] | undefined = first === "{" ? [] : undefined;
    const items: JsonNode[] | undefined = first === "[" ? [] : undefined;
    try {
      if (!properties && !items)
        return first === '"' ? { kind: "string", text: this.string(), range: this.range(start) } : this.constant();
      if (depth > MAX_NESTING) {
        this.diagnostics.push(tooDeep(this.range(start, start + 1)));
        throw ABANDON;
      }
      this.at++;
      const closer = properties ? "}" : "]";
      if (!this.accept(closer)) {
        do {
          if (properties) properties.push(this.property(depth));
          else items!.push(this.value(depth + 1));
        } while (this.diagnostics.length === 0 && this.continues(closer));
      }
    } catch (thrown) {
      if (thrown !== ABANDON) throw thrown;
    }
    const range = this.range(start);
    return properties
      ? { kind: "object", properties, range }
      : items
        ? { kind: "array", items, range }
        : { kind: "invalid", range };
  }

  private continues(closer: string): boolean {
    if (this.accept(closer)) return false;
    if (!this.accept(",")) this.fail(`Expected a comma or "${closer}".`);
    const comma = this.at - 1;
    if (this.next() !== closer) return true;
    this.at = comma;
    this.fail(`JSON allows no comma before "${closer}". Remove it.`);
  }

  private property(depth: number): JsonProperty {
    if (this.next() !== '"') this.fail("Expected a property's name in double quotes.");
    const start = this.at;
    const name = this.string();
    const nameRange = this.range(start);
    if (!this.accept(":")) this.fail('Expected ":" after the property\'s name.');
    return { name, nameRange, value: this.value(depth + 1) };
  }

  private constant(): JsonNode {
    const start = (WORD.lastIndex = this.at);
    const word = WORD.exec(this.text)?.[0] ?? "";
    const value = NUMBER.test(word) ? numberFromText(word) : KEYWORD_VALUES.get(word);
    if (!value) this.fail("Expected a string in double quotes, a number, true, false, null, an array or an object.");
    this.at += word.length;
    return { kind: "constant", value, range: this.range(start) };
  }

  private string(): string {
    const { text, at: start } = this;
    let escaped = false;
    let at = start + 1;
    for (let code; (code = text.charCodeAt(at)) !== 34;) {
      if (code >= 32 && code !== 92) {
        at++;
        continue;
      }
      this.at = ESCAPE.lastIndex = at;
      if (code !== 92)
        this.fail("Expected the string's closing quote. Inside a string, write a line break as \\n and a tab as \\t.");
      if (!ESCAPE.test(text)) this.fail("This is not one of JSON's escapes. For a backslash, write two.");
      at = ESCAPE.lastIndex;
      escaped = true;
    }
    this.at = at + 1;
    if (!escaped) return text.slice(start + 1, at);
    return (JSON.parse(text.slice(start, at + 1)) as string).replace(LONE_SURROGATE, "\uFFFD");
  }
}
