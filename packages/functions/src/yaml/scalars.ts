import type { Cursor } from "./cursor.js";

const BLANKS = /[ \t]*/y;
const BLOCK_WORD = /(?:[^ \t\n:]+|:(?![ \t\n]|$))+/y;
const FLOW_WORD = /(?:[^ \t\n:,?[\]{}]+|:(?![ \t\n]|$))+/y;

/** Moves past white space, and gives what it reads as: one line break is a space, and more lose their first. */
function folded(cursor: Cursor, indent: number): string {
  const blanks = cursor.take(BLANKS)!;
  let breaks = 0;
  for (; cursor.takeLineBreak(); breaks++) {
    while (cursor.next === " ") cursor.at++;
    if (cursor.next === "\t" && cursor.column < indent) cursor.refuse("indent with spaces, not tabs");
    cursor.take(BLANKS);
  }
  return breaks === 0 ? blanks : breaks === 1 ? " " : "\n".repeat(breaks - 1);
}

export function startsPlain(cursor: Cursor, inFlow: boolean): boolean {
  const { next } = cursor;
  if (cursor.seesDocumentMarker()) return false;
  if (next === "-" || (!inFlow && (next === "?" || next === ":"))) return !cursor.sees(next);
  return !" \t\n?:,[]{}#&*!|>'\"%@`".includes(next);
}

/** `indent` is that of the enclosing block; later lines go on with the text only if they are indented more. */
export function readPlain(cursor: Cursor, indent: number, inFlow: boolean): string {
  let [text, gap, line] = ["", "", cursor.lineStart];
  while (cursor.next !== "#" && !cursor.seesDocumentMarker()) {
    const word = cursor.take(inFlow ? FLOW_WORD : BLOCK_WORD);
    if (word === undefined) break;
    text += gap + word;
    line = cursor.lineStart;
    gap = folded(cursor, indent + 1);
    if (gap === "" || (!inFlow && cursor.column <= indent)) break;
  }
  cursor.fresh = line !== cursor.lineStart;
  return text;
}

export const ESCAPES: ReadonlyMap<string, string> = new Map(
  Array.from('0abtnvfre"\\N_LP', (letter, i) => [letter, '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029'[i]!]),
);

function readEscape(cursor: Cursor): string {
  cursor.at++;
  if (cursor.next === "\n") return folded(cursor, 0).replace(" ", "");
  const escape =
    cursor.take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0abtnvfre"\\N_LP' \t]/y) ??
    cursor.refuse("there is no such escape");
  if (escape.length === 1) return ESCAPES.get(escape) ?? escape;
  const code = parseInt(escape.slice(1), 16);
  return code > 0x10ffff || (code >= 0xd800 && code < 0xe000)
    ? cursor.refuse("the escape is not a character")
    : String.fromCodePoint(code);
}

export function readQuoted(cursor: Cursor): string {
  const [quote, start] = [cursor.next, cursor.at++];
  const word = quote === "'" ? /[^ \t\n']+/y : /[^ \t\n"\\]+/y;
  let text = "";
  while (cursor.next !== "" && !cursor.seesDocumentMarker()) {
    if (cursor.next === quote) {
      cursor.at++;
      cursor.fresh = false;
      if (quote === '"' || cursor.next !== "'") return text;
      text += cursor.take(/'/y);
    } else {
      text += cursor.take(word) ?? (cursor.next === "\\" ? readEscape(cursor) : folded(cursor, 0));
    }
  }
  cursor.at = start;
  return cursor.refuse("this quote is never closed");
}

/** Text under `|` or `>`. */
export function readBlockScalar(cursor: Cursor, parentIndent: number): string {
  const header = cursor.take(/[|>](?:[+-][1-9]?|[1-9][+-]?)?/y)!;
  cursor.take(/[ \t]*(?:#[^\n]*)?/y);
  if (cursor.next !== "" && !cursor.takeLineBreak())
    cursor.refuse("the text of a block scalar starts on the next line");
  const given = /\d/.exec(header)?.[0];
  let indent = given ? Math.max(parentIndent, 0) + Number(given) : Infinity;
  let widest = 0;
  const skipBlankLines = (): number => {
    for (let count = 0; ; count++) {
      while (cursor.next === " " && cursor.column < indent) cursor.at++;
      widest = Math.max(widest, cursor.column);
      if (cursor.next === "\t" && cursor.column < indent) cursor.refuse("indent with spaces, not tabs");
      if (!cursor.takeLineBreak()) return count;
    }
  };

  let blankLines = skipBlankLines();
  if (!given) indent = Math.max(widest, parentIndent + 1, 1);
  let [text, ending, foldable] = ["", "", false];
  while (cursor.column === indent && cursor.next !== "") {
    const line = cursor.take(/[^\n]*/y)!;
    const flush = header.startsWith(">") && !/^[ \t]/.test(line);
    text += (foldable && flush ? (blankLines === 0 ? " " : "") : ending) + "\n".repeat(blankLines) + line;
    [foldable, ending] = [flush, cursor.takeLineBreak() ? "\n" : ""];
    blankLines = skipBlankLines();
  }
  cursor.fresh = true;
  return header.includes("-") ? text : text + ending + "\n".repeat(header.includes("+") ? blankLines : 0);
}
