import type { Cursor } from "./cursor.js";
import { nestingChange, type TokenKind } from "./token.js";

/**
 * Moves past the broken item whose first token is at `first`. It ends with the first line on which its brackets
 * balance. If they never do, it ends before the next line that looks like its sibling, or at its block's `}`.
 */
export function skipItem(cursor: Cursor, first: number): void {
  const { tokens } = cursor;
  const failed = cursor.index;
  const indentation = columnOf(cursor, first);
  let depth = 0;
  let braces = 0;
  let index = first;
  for (; tokens[index]!.kind !== "end"; index++) {
    const { kind } = tokens[index]!;
    if (kind === "newline" && index + 1 >= failed) {
      if (depth <= 0) break;
      if (startsItem(cursor, index + 1) && columnOf(cursor, index + 1) <= indentation) break;
    }
    if (kind === "}" && braces === 0 && index > first) break;
    if (kind === "{") braces++;
    else if (kind === "}") braces--;
    depth += nestingChange(kind);
  }
  cursor.index = index;
}

const AFTER_FIRST_NAME = new Set<TokenKind | undefined>(["=", "{", "open-quote"]);

function startsItem({ tokens }: Cursor, index: number): boolean {
  return tokens[index]!.kind === "name" && AFTER_FIRST_NAME.has(tokens[index + 1]?.kind);
}

/** The width of the space before a token, which for the first on a line is its indentation. */
function columnOf({ tokens }: Cursor, index: number): number {
  return tokens[index]!.start - (tokens[index - 1]?.end ?? 0);
}
