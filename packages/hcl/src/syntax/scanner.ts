import { identifierEnd, isDigit } from "./identifier.js";
import { trimEnd, trimStart, type Token, type TokenKind } from "./token.js";

export interface ScanOptions {
  /** The text is a template's content, with no quotes around it. */
  readonly template?: boolean;
  /** Without it, a comment that ends its line becomes a newline, and any other vanishes. */
  readonly comments?: boolean;
}

/** Splits native syntax into tokens, the last of which is `end`. It never fails: bad input becomes tokens too. */
export function scan(text: string, options: ScanOptions = {}): Token[] {
  return new Scanner(text, options).run();
}

type Mode =
  | { readonly kind: "code"; braces: number }
  | { readonly kind: "quoted" | "bare" }
  | { readonly kind: "heredoc"; readonly marker: string };

const QUOTED: Mode = { kind: "quoted" };
const TAB = 9;
const LF = 10;
const CR = 13;
const SPACE = 32;
const QUOTE = 34;
const DOLLAR = 36;
const PERCENT = 37;
const DOT = 46;
const BACKSLASH = 92;
const BRACE = 123;

/** By character code, the tokens of one character. */
const SINGLES: (TokenKind | undefined)[] = new Array<undefined>(128).fill(undefined);
for (const kind of ["[", "]", "(", ")", ".", ",", "*", "/", "%", "+", "-", "=", "<", ">", "!", "?", ":"] as const) {
  SINGLES[kind.charCodeAt(0)] = kind;
}
const PAIRS: readonly TokenKind[] = ["==", "!=", "<=", ">=", "&&", "||", "::", "=>"];
/** The second character of every token that starts with one of `SINGLES` and is longer. */
const CONTINUES = new Uint8Array(128);
for (const character of "=>:</*.") CONTINUES[character.charCodeAt(0)] = 1;

class Scanner {
  private readonly tokens: Token[] = [];
  private readonly outer: Mode[] = [];
  private readonly comments: boolean;
  private mode: Mode;
  private at: number;

  constructor(
    private readonly text: string,
    { template = false, comments = false }: ScanOptions,
  ) {
    this.mode = template ? { kind: "bare" } : { kind: "code", braces: 0 };
    this.comments = comments;
    this.at = text.startsWith("\uFEFF") ? 1 : 0;
  }

  run(): Token[] {
    while (this.at < this.text.length) {
      const { mode } = this;
      if (mode.kind === "code") this.code(mode);
      else if (mode.kind === "quoted") this.quoted();
      else this.line(mode.kind === "heredoc" ? mode.marker : undefined);
    }
    if (this.mode.kind === "quoted") this.emit("unclosed-quote", this.at);
    this.emit("end", this.at);
    return this.tokens;
  }

  private emit(kind: TokenKind, end: number): void {
    this.tokens.push({ kind, start: this.at, end });
    this.at = end;
  }

  private enter(kind: TokenKind, end: number, mode: Mode): void {
    this.emit(kind, end);
    this.outer.push(this.mode);
    this.mode = mode;
  }

  private leave(kind: TokenKind, end: number): void {
    this.emit(kind, end);
    this.mode = this.outer.pop()!;
  }

  private code(mode: { braces: number }): void {
    const { text } = this;
    let { at } = this;
    let code = text.charCodeAt(at);
    while (code === SPACE || code === TAB) code = text.charCodeAt(++at);
    this.at = at;
    if (at >= text.length) return;
    if (code === LF) return this.emit("newline", at + 1);
    const single = code < 128 ? SINGLES[code] : undefined;
    if (single && CONTINUES[text.charCodeAt(at + 1) & 127] === 0) return this.emit(single, at + 1);
    const nameEnd = identifierEnd(text, at);
    if (nameEnd > at) return this.emit("name", nameEnd);
    if (code === QUOTE) return this.enter("open-quote", at + 1, QUOTED);
    if (isDigit(code)) return this.emit("number", numberEnd(text, at));
    this.punctuation(mode, single);
  }

  private punctuation(mode: { braces: number }, single: TokenKind | undefined): void {
    const { text, at } = this;
    const closesSequence = mode.braces === 0 && this.outer.length > 0;
    switch (text[at]) {
      case "{":
        mode.braces++;
        return this.emit("{", at + 1);
      case "}":
        if (closesSequence) return this.leave("close-sequence", at + 1);
        mode.braces--;
        return this.emit("}", at + 1);
      case "~":
        if (closesSequence && text[at + 1] === "}") return this.leave("close-sequence", at + 2);
        break;
      case "\r":
        if (text[at + 1] === "\n") return this.emit("newline", at + 2);
        break;
      case "#":
        return this.lineComment();
      case "/":
        if (text[at + 1] === "/") return this.lineComment();
        if (text[at + 1] === "*") return this.blockComment();
        break;
      case ".":
        if (text.startsWith("...", at)) return this.emit("...", at + 3);
        break;
      case "<":
        if (text[at + 1] === "<" && this.openHeredoc()) return;
    }
    const pair = PAIRS.find((kind) => text.startsWith(kind, at));
    if (pair) this.emit(pair, at + 2);
    else this.emit(single ?? "invalid", at + (text.codePointAt(at)! > 0xffff ? 2 : 1));
  }

  private lineComment(): void {
    const end = this.text.indexOf("\n", this.at) + 1;
    this.emit(this.comments ? "comment" : "newline", end || this.text.length);
  }

  private blockComment(): void {
    const close = this.text.indexOf("*/", this.at + 2);
    if (close < 0) {
      this.emit("unclosed-comment", this.at + 2);
      this.at = this.text.length;
    } else if (this.comments) this.emit("comment", close + 2);
    else this.at = close + 2;
  }

  private openHeredoc(): boolean {
    const { text, at } = this;
    const start = at + (text[at + 2] === "-" ? 3 : 2);
    const end = identifierEnd(text, start);
    const ending = newlineLength(text, end);
    if (end === start || ending === 0) return false;
    this.enter("open-heredoc", end + ending, { kind: "heredoc", marker: text.slice(start, end) });
    return true;
  }

  /** Takes a `${` or `%{`, or the text that starts with a `$` or `%` and opens nothing. */
  private sigil(code: number): void {
    const { text, at } = this;
    const next = text.charCodeAt(at + 1);
    if (next === BRACE) {
      this.enter(code === DOLLAR ? "${" : "%{", at + (text[at + 2] === "~" ? 3 : 2), { kind: "code", braces: 0 });
    } else if (next === code && text.charCodeAt(at + 2) === BRACE) this.emit("text", at + 3);
    // Where a token ends decides how much `~` strips, and HCL keeps a line's last byte with the sigil before it.
    else if (this.mode !== QUOTED && next < 128 && next !== LF && newlineLength(text, at + 2) > 0)
      this.emit("text", at + 2);
    else this.emit("text", at + 1);
  }

  private quoted(): void {
    const { text } = this;
    let { at } = this;
    let code = text.charCodeAt(at);
    if (code === QUOTE) return this.leave("close-quote", at + 1);
    if (code === LF || code === CR) return this.leave("unclosed-quote", at);
    if (code === DOLLAR || code === PERCENT) return this.sigil(code);
    while (at < text.length && code !== QUOTE && !endsText(code)) {
      if (code === BACKSLASH && at + 1 < text.length && text[at + 1] !== "\n" && text[at + 1] !== "\r") at++;
      code = text.charCodeAt(++at);
    }
    this.emit("text", at);
  }

  /** Text of a heredoc or a bare template, at most up to the end of the line. */
  private line(marker: string | undefined): void {
    const { text, at: start } = this;
    const first = text.charCodeAt(start);
    if (first === DOLLAR || first === PERCENT) return this.sigil(first);
    let end = start;
    while (end < text.length && !endsText(text.charCodeAt(end))) end++;
    const ending = newlineLength(text, end);
    const wholeLine = text.charCodeAt(start - 1) === LF && (ending > 0 || end === text.length);
    if (marker !== undefined && wholeLine && trimEnd(trimStart(text.slice(start, end))) === marker) {
      this.leave("close-heredoc", end);
    } else if (end + ending > start) this.emit("text", end + ending);
    // A carriage return with no line feed. After one, HCL reads the rest of a bare template as plain text.
    else if (marker === undefined) this.emit("text", text.length);
    else this.emit("invalid", start + 1);
  }
}

function endsText(code: number): boolean {
  return code <= PERCENT && (code === DOLLAR || code === PERCENT || code === LF || code === CR);
}

function newlineLength(text: string, at: number): number {
  const code = text.charCodeAt(at);
  return code === LF ? 1 : code === CR && text.charCodeAt(at + 1) === LF ? 2 : 0;
}

/** Takes every dot and exponent that a digit follows, so that `1.2.3` is one bad number. */
function numberEnd(text: string, start: number): number {
  let end = start;
  for (let at = start; ; at++) {
    const code = text.charCodeAt(at);
    if (isDigit(code)) end = at + 1;
    else if (code === 0x65 || code === 0x45) {
      if (text[at + 1] === "+" || text[at + 1] === "-") at++;
      if (!isDigit(text.charCodeAt(at + 1))) return end;
    } else if (code !== DOT) return end;
  }
}
