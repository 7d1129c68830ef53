import { error, type Diagnostic, type SourceFile, type SourceRange } from "@yuba/diagnostics";
import { scan } from "./scanner.js";
import { describeCharacter } from "./slips.js";
import type { Token, TokenKind } from "./token.js";

/** How deep brackets, blocks, templates and conditionals may nest. Deeper would overflow the stack of any walk. */
export const MAX_NESTING = 500;

/** After this many errors a text is probably not HCL at all, and the rest of it is not read. */
export const MAX_ERRORS = 100;

/** Text to parse. A JSON string's decoded text is not a slice of its file, so it brings its own offsets. */
export interface Source {
  readonly file: SourceFile;
  readonly text: string;
  readonly fileOffset?: (offset: number) => number;
}

/** Thrown, once the error is recorded, to reach the nearest place where parsing can go on. It needs no stack trace. */
export const ABANDON = Symbol("abandon");

export function tooDeep(subject: SourceRange): Diagnostic {
  const detail = `This is nested more than ${MAX_NESTING} levels deep. Split it into smaller parts.`;
  return error("Nesting too deep", detail, subject);
}

/** A position in the tokens of one text, and the errors met so far. */
export class Cursor {
  readonly diagnostics: Diagnostic[] = [];
  readonly tokens: readonly Token[];
  index = 0;
  depth = 0;
  /** Whether a newline is a token, as in a body or an object, or mere space, as inside brackets. */
  newlines: boolean;
  /** Where the token last taken ends. */
  lastEnd = 0;

  constructor(
    readonly source: Source,
    grammar: "body" | "expression" | "template",
  ) {
    this.tokens = scan(source.text, { template: grammar === "template" });
    this.newlines = grammar === "body";
  }

  peek(): Token {
    let token = this.tokens[this.index]!;
    if (!this.newlines) while (token.kind === "newline") token = this.tokens[++this.index]!;
    return token;
  }

  take(): Token {
    const token = this.peek();
    if (token.kind !== "end") this.index++;
    this.lastEnd = token.end;
    return token;
  }

  accept(kind: TokenKind): boolean {
    if (this.peek().kind !== kind) return false;
    this.take();
    return true;
  }

  acceptKeyword(keyword: string): boolean {
    const token = this.peek();
    if (token.kind !== "name" || this.text(token) !== keyword) return false;
    this.take();
    return true;
  }

  expect(kind: TokenKind, summary: string, detail: string): Token {
    return this.peek().kind === kind ? this.take() : this.fail(summary, detail);
  }

  /** Takes a closing bracket. At the end of the text, the error points at the opening one. */
  close(kind: TokenKind, open: Token, summary: string, detail: string): void {
    if (this.accept(kind)) return;
    if (this.peek().kind !== "end") this.fail(summary, detail);
    this.failAt(
      open,
      "Unclosed bracket",
      `The text ends before this "${this.text(open)}" is closed. Add its closing bracket.`,
    );
  }

  /** Sets what newlines mean, and returns the setting to restore. */
  setNewlines(newlines: boolean): boolean {
    const outer = this.newlines;
    this.newlines = newlines;
    return outer;
  }

  descend(): void {
    if (++this.depth <= MAX_NESTING) return;
    this.diagnostics.push(tooDeep(this.rangeOf(this.peek())));
    throw ABANDON;
  }

  text({ start, end }: Token): string {
    return this.source.text.slice(start, end);
  }

  range(start: number, end: number = this.lastEnd): SourceRange {
    const { file, fileOffset } = this.source;
    return fileOffset ? { file, start: fileOffset(start), end: fileOffset(end) } : { file, start, end };
  }

  rangeOf({ start, end }: Token): SourceRange {
    return this.range(start, end);
  }

  /** Fails at the next token. If that token is wrong anywhere, its own story is the more useful one. */
  fail(summary: string, detail: string): never {
    const token = this.peek();
    if (token.kind === "invalid") ({ summary, detail } = describeCharacter(this.text(token)));
    else if (token.kind === "unclosed-comment") [summary, detail] = ["Unclosed comment", 'No "*/" ends this comment.'];
    this.failAt(token, summary, detail);
  }

  failAt(token: Token, summary: string, detail: string): never {
    this.diagnostics.push(error(summary, detail, this.rangeOf(token)));
    throw ABANDON;
  }

  /** Runs a parse that may be abandoned. */
  attempt<T>(parse: (cursor: Cursor) => T): T | undefined {
    const { depth, newlines } = this;
    try {
      return parse(this);
    } catch (thrown) {
      if (thrown !== ABANDON) throw thrown;
      this.depth = depth;
      this.newlines = newlines;
      return undefined;
    }
  }
}
