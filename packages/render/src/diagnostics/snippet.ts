import type { SourceRange } from "@yuba/diagnostics";

const MOST_LINES = 40;
const LONGEST_LINE = 400;
/** How much of a line that is cut is kept before the subject. */
const LEAD = 80;

export interface SnippetLine {
  readonly before: string;
  readonly subject: string;
  readonly after: string;
}

export interface Snippet {
  readonly startLine: number;
  readonly lines: readonly SnippetLine[];
  /** Which of the lines the subject starts and ends on. */
  readonly subjectLines: readonly [first: number, last: number];
}

/** The source lines around a subject, cut to a size that a person can read. */
export function snippetOf(subject: SourceRange, context: SourceRange | undefined): Snippet {
  const { file } = subject;
  const [start, end] = [subject.start, Math.max(subject.end, subject.start + 1)];
  const around = context?.file === file ? context : subject;
  const subjectLine = file.lineAt(start);
  const startLine = Math.max(file.lineAt(Math.min(start, around.start)), subjectLine - MOST_LINES / 2);
  const lineOfEnd = (offset: number): number => file.lineAt(Math.max(start, offset - 1));
  const endLine = Math.min(lineOfEnd(Math.max(end, around.end)), startLine + MOST_LINES - 1);
  const lines: SnippetLine[] = [];
  for (let line = startLine; line <= endLine; line++) {
    const text = file.line(line);
    const column = (offset: number): number => Math.min(Math.max(offset - file.lineStart(line), 0), text.length);
    lines.push(cut(text, line < subjectLine ? 0 : column(start), line < subjectLine ? 0 : column(end)));
  }
  return { startLine, lines, subjectLines: [subjectLine - startLine, Math.min(lineOfEnd(end), endLine) - startLine] };
}

function cut(text: string, start: number, end: number): SnippetLine {
  const from = text.length > LONGEST_LINE ? Math.max(start - LEAD, 0) : 0;
  const to = Math.min(from + LONGEST_LINE, text.length);
  return {
    before: (from > 0 ? "…" : "") + text.slice(from, start),
    subject: text.slice(start, Math.min(end, to)),
    after: text.slice(Math.min(end, to), to) + (to < text.length ? "…" : ""),
  };
}
