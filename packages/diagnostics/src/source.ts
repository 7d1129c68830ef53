/** A named text. Ranges point at it, so a diagnostic can show its source line with nothing else at hand. */
export class SourceFile {
  readonly name: string;
  readonly #text: string;
  #lineStarts: number[] | undefined;

  constructor(name: string, text: string) {
    this.name = name;
    this.#text = text;
  }

  /** Not an own property, so that logging or serialising a range never prints the whole file. */
  get text(): string {
    return this.#text;
  }

  /** The line, counted from 1, that holds an offset. */
  lineAt(offset: number): number {
    const starts = this.#starts();
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return low + 1;
  }

  /** The offset at which a line starts; the end of the text for a line past the last. */
  lineStart(line: number): number {
    return this.#starts()[line - 1] ?? this.#text.length;
  }

  /** A line's text, without its line ending. */
  line(line: number): string {
    return this.#text.slice(this.lineStart(line), this.lineStart(line + 1)).replace(/\r?\n$/, "");
  }

  #starts(): number[] {
    if (this.#lineStarts) return this.#lineStarts;
    const starts = [0];
    for (let at = this.#text.indexOf("\n"); at >= 0; at = this.#text.indexOf("\n", at + 1)) starts.push(at + 1);
    return (this.#lineStarts = starts);
  }
}

/** A half-open span of a file's text, as JavaScript string offsets. `locate` gives lines and columns. */
export interface SourceRange {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** Lines and columns count from 1. A column is a character as a reader sees one; `byte` counts UTF-8 from 0. */
export interface Position {
  readonly line: number;
  readonly column: number;
  readonly byte: number;
}

/** A range as people and editors count it. */
export interface Location {
  readonly filename: string;
  readonly start: Position;
  readonly end: Position;
}

/** The lines, columns and bytes of a range. */
export function locate({ file, start, end }: SourceRange): Location {
  return { filename: file.name, start: positionAt(file, start), end: positionAt(file, end) };
}

/** `main.tf:3,5-9`, or `main.tf:3,5-4,2` across lines. */
export function formatRange(range: SourceRange): string {
  const { filename, start, end } = locate(range);
  return `${filename}:${start.line},${start.column}-${start.line === end.line ? "" : `${end.line},`}${end.column}`;
}

/** The source that a range covers. */
export function rangeText({ file, start, end }: SourceRange): string {
  return file.text.slice(start, end);
}

/** From the start of one range to the end of a later one in the same file. */
export function spanning(first: SourceRange, last: SourceRange): SourceRange {
  return { file: first.file, start: first.start, end: last.end };
}

function positionAt(file: SourceFile, offset: number): Position {
  const line = file.lineAt(offset);
  const column = countCharacters(file.text.slice(file.lineStart(line), offset)) + 1;
  return { line, column, byte: new TextEncoder().encode(file.text.slice(0, offset)).length };
}

/** Segmenting is quadratic in V8, so a huge line is counted by code point instead. */
const LONGEST_SEGMENTED_LINE = 4096;

function countCharacters(text: string): number {
  if (!/[\u0300-\uffff]/.test(text)) return text.length;
  return Array.from<unknown>(text.length > LONGEST_SEGMENTED_LINE ? text : new Intl.Segmenter().segment(text)).length;
}
