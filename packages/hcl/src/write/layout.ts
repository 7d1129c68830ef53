import { nestingChange, type Token, type TokenKind } from "../syntax/token.js";

/** A token on its way out, with the number of spaces to put before it. */
export interface Word {
  readonly kind: TokenKind;
  readonly text: string;
  spaces: number;
}

export function wordsOf(text: string, tokens: readonly Token[]): Word[] {
  return tokens.map(({ kind, start, end }, index) => ({
    kind,
    text: text.slice(start, end),
    spaces: start - (tokens[index - 1]?.end ?? 0),
  }));
}

export function endsLine({ kind, text }: Word): boolean {
  return kind === "newline" || (kind === "comment" && text.endsWith("\n"));
}

/** A line's three columns. The last two line up with those of the lines around it. */
interface Line {
  readonly lead: readonly Word[];
  /** From the `=` on, when the value's brackets close on this line. */
  readonly value: readonly Word[];
  readonly comment: Word | undefined;
}

/** Sets the spaces between words and joins them. Lines are never split or joined. */
export function layOut(words: readonly Word[]): string {
  const lines = splitLines(words);
  indent(lines);
  for (const { lead, value } of lines) {
    space(lead);
    space(value);
  }
  align(
    lines,
    ({ value }) => value[0],
    ({ lead }) => widthOf(lead),
  );
  align(
    lines,
    ({ comment }) => comment,
    ({ lead, value }) => widthOf(lead) + widthOf(value),
  );
  return words.map(({ spaces, text }) => " ".repeat(spaces) + text).join("");
}

function splitLines(words: readonly Word[]): Line[] {
  const lines: Line[] = [];
  let line: Word[] = [];
  for (const word of words) {
    if (word.kind !== "end") line.push(word);
    if (word.kind !== "end" && !endsLine(word)) continue;
    const comment = line.length > 1 && line.at(-1)!.kind === "comment" ? line.pop() : undefined;
    const equals = line.findIndex(({ kind }, index) => index > 0 && kind === "=");
    const value = equals > 0 && netNesting(line.slice(equals)) === 0 ? line.splice(equals) : [];
    if (line.length > 0) lines.push({ lead: line, value, comment });
    line = [];
  }
  return lines;
}

function netNesting(words: readonly Word[]): number {
  return words.reduce((sum, { kind }) => sum + nestingChange(kind), 0);
}

/** However many brackets a line leaves open, they indent by one step, which lasts until all of them close. */
function indent(lines: readonly Line[]): void {
  const open: number[] = [];
  for (const { lead } of lines) {
    const heredoc = lead.findIndex(({ kind }) => kind === "open-heredoc");
    const change = netNesting(heredoc < 0 ? lead : lead.slice(0, heredoc));
    for (let closing = -change; closing > 0 && open.length > 0;) {
      const opened = open.pop()!;
      if (opened > closing) open.push(opened - closing);
      closing -= opened;
    }
    lead[0]!.spaces = lead[0]!.kind === "newline" ? 0 : 2 * open.length;
    if (change > 0) open.push(change);
  }
}

function space(words: readonly Word[]): void {
  for (let i = 1; i < words.length; i++)
    words[i]!.spaces = isSpaced(words[i - 2]?.kind, words[i - 1]!, words[i]!.kind) ? 1 : 0;
}

const NOTHING_BEFORE = new Set<TokenKind>(["newline", ".", ",", "...", "text", "close-quote", "close-heredoc"]);
const NOTHING_AFTER = new Set<TokenKind>([".", "text", "open-quote", "open-heredoc", "!"]);
const BEFORE_NEGATION = new Set<TokenKind | undefined>([
  undefined,
  ...([
    "(",
    "{",
    "[",
    "=",
    ":",
    ",",
    "?",
    "+",
    "-",
    "*",
    "/",
    "%",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "&&",
    "||",
    "!",
  ] as const),
]);

function isSpaced(earlier: TokenKind | undefined, { kind: left, text }: Word, right: TokenKind): boolean {
  if (NOTHING_BEFORE.has(right) || NOTHING_AFTER.has(left)) return false;
  if (left === "name" ? right === "(" || right === "::" : left === "::" && right === "name") return false;
  if (left === "," || (left === "name" && text === "in" && earlier === "name")) return true;
  if (right === "[" && (left === "name" || left === "number" || nestingChange(left) < 0)) return false;
  if (left === "-") return !BEFORE_NEGATION.has(earlier);
  if (left === "{" || right === "}") return left !== "{" || right !== "}";
  if (((left === "${" || left === "%{") && right === "{") || (left === "}" && right === "close-sequence")) return true;
  if (left === "close-sequence" && (right === "${" || right === "%{")) return false;
  return nestingChange(left) <= 0 && nestingChange(right) >= 0;
}

/** In each run of lines that have a column, starts it one space after the widest of what comes before it. */
function align(
  lines: readonly Line[],
  firstWord: (line: Line) => Word | undefined,
  widthBefore: (line: Line) => number,
): void {
  let run: { word: Word; width: number }[] = [];
  const finishRun = (): void => {
    const widest = run.reduce((most, { width }) => Math.max(most, width), 0);
    for (const { word, width } of run) word.spaces = widest - width + 1;
    run = [];
  };
  for (const line of lines) {
    const word = firstWord(line);
    if (word) run.push({ word, width: widthBefore(line) });
    else if (run.length > 0) finishRun();
  }
  finishRun();
}

function widthOf(words: readonly Word[]): number {
  return words.reduce((sum, { spaces, text }) => sum + spaces + countCharacters(text), 0);
}

/** Segmenting is quadratic in V8, so long text is cut first, between two characters that can never join. */
const SAFE_CUTS = /(?<=[ -~])(?=[ -~])/;

function countCharacters(text: string): number {
  if (!/\r|[\u0300-\uffff]/.test(text)) return text.length;
  const segmenter = new Intl.Segmenter();
  return text
    .split(SAFE_CUTS)
    .reduce((sum, part) => sum + (part.length === 1 ? 1 : Array.from(segmenter.segment(part)).length), 0);
}
