import { nestingChange, type Token } from "../syntax/token.js";
import { hasSpaceBefore, type Word } from "./spacing.js";

/** Without the token that marks the end. */
export function wordsOf(text: string, tokens: readonly Token[]): Word[] {
  return tokens.slice(0, -1).map(({ kind, start, end }) => ({ kind, text: text.slice(start, end) }));
}

export function endsLine({ kind, text }: Word): boolean {
  return kind === "newline" || (kind === "comment" && text.endsWith("\n"));
}

/** A line as text, in up to three columns: its start, what follows from `=` on, and a comment. */
type Row = [start: Cell, value: Cell | undefined, comment: Cell | undefined];

interface Cell {
  text: string;
  width: number;
}

/** Joins words with the spaces that `tofu fmt` gives them. Lines are never split or joined. */
export function layOut(words: readonly Word[]): string {
  const rows: Row[] = [];
  const indentation = new Indentation();
  let start = 0;
  words.forEach((word, index) => {
    if (!endsLine(word) && index < words.length - 1) return;
    rows.push(rowOf(words.slice(start, index + 1), indentation));
    start = index + 1;
  });
  for (const column of [1, 2]) absorb(rows, column);
  return rows.map(([{ text }]) => text).join("");
}

function rowOf(line: readonly Word[], indentation: Indentation): Row {
  const end = line.length > 1 && line.at(-1)!.kind === "comment" ? line.length - 1 : line.length;
  const equals = line.findIndex(({ kind }) => kind === "=");
  // A value whose brackets stay open is not lined up with its neighbours.
  const split = equals > 0 && depthGained(line.slice(equals)) === 0 ? equals : end;
  const heredoc = line.findIndex(({ kind }) => kind === "open-heredoc");
  const margin = indentation.next(depthGained(line.slice(0, heredoc < 0 ? split : Math.min(heredoc, split))));
  const cell = (from: number, to: number, text = ""): Cell => {
    let width = text.length;
    for (let index = from; index < to; index++) {
      const gap = index > from && hasSpaceBefore(line, index) ? " " : "";
      text += gap + line[index]!.text;
      width += gap.length + countCharacters(line[index]!.text);
    }
    return { text, width };
  };
  return [
    cell(0, split, line[0]!.kind === "newline" ? "" : margin),
    split < end ? cell(split, end) : undefined,
    end < line.length ? cell(end, line.length) : undefined,
  ];
}

function depthGained(words: readonly Word[]): number {
  return words.reduce((sum, { kind }) => sum + nestingChange(kind), 0);
}

/** However many brackets a line leaves open, they indent by one step, which lasts until all of them close. */
class Indentation {
  #depth = 0;
  /** The depth of brackets at which each step began. */
  readonly #steps: number[] = [];

  /** The margin of the next line. */
  next(gained: number): string {
    const before = this.#depth;
    this.#depth = Math.max(0, before + gained);
    while ((this.#steps.at(-1) ?? -1) >= this.#depth) this.#steps.pop();
    const margin = "  ".repeat(this.#steps.length);
    if (gained > 0) this.#steps.push(before);
    return margin;
  }
}

/** Moves a column onto the end of the first, so that it starts at one place in neighbouring rows that have it. */
function absorb(rows: readonly Row[], column: number): void {
  for (let top = 0; top < rows.length; top++) {
    let [bottom, stop] = [top, 0];
    for (; rows[bottom]?.[column]; bottom++) stop = Math.max(stop, rows[bottom]![0].width + 1);
    for (; top < bottom; top++) {
      const [first, cell] = [rows[top]![0], rows[top]![column]!];
      first.text += " ".repeat(stop - first.width) + cell.text;
      first.width = stop + cell.width;
    }
  }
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
