import type { BinaryOperator } from "../expression.js";

export type TokenKind =
  | BinaryOperator
  | "{"
  | "}"
  | "["
  | "]"
  | "("
  | ")"
  | "."
  | ","
  | "="
  | "!"
  | "?"
  | ":"
  | "::"
  | "..."
  | "=>"
  | "name"
  | "number"
  | "newline"
  | "comment"
  | "open-quote"
  | "close-quote"
  | "open-heredoc"
  | "close-heredoc"
  /** Literal text in a template, with its escapes still in it. */
  | "text"
  | "${"
  | "%{"
  /** The `}` or `~}` that ends an interpolation or a directive. */
  | "close-sequence"
  /** A character that has no place where it stands. */
  | "invalid"
  | "unclosed-quote"
  | "unclosed-comment"
  | "end";

export interface Token {
  readonly kind: TokenKind;
  readonly start: number;
  readonly end: number;
}

/** 1 for a token that opens a level of nesting, -1 for one that closes it. */
export function nestingChange(kind: TokenKind | undefined): number {
  if (kind === "{" || kind === "[" || kind === "(" || kind === "${" || kind === "%{") return 1;
  return kind === "}" || kind === "]" || kind === ")" || kind === "close-sequence" ? -1 : 0;
}

/** Unicode's White_Space, which is not quite JavaScript's `\s`. */
const SPACE = /\p{White_Space}/u;

export function trimStart(text: string): string {
  let start = 0;
  while (start < text.length && (text[start] === " " || SPACE.test(text[start]!))) start++;
  return text.slice(start);
}

export function trimEnd(text: string): string {
  let end = text.length;
  while (end > 0 && SPACE.test(text[end - 1]!)) end--;
  return text.slice(0, end);
}
