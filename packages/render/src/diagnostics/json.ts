import { locate, type Diagnostic, type Location, type SourceRange, type ValueNote } from "@yuba/diagnostics";
import { compareStrings } from "@yuba/values";
import { byteLength } from "../text.js";
import { enclosingBlock } from "./enclosing.js";
import { snippetOf } from "./snippet.js";

interface SnippetJson {
  readonly context: string | null;
  readonly code: string;
  readonly start_line: number;
  /** In bytes of UTF-8, from the start of `code`. */
  readonly highlight_start_offset: number;
  readonly highlight_end_offset: number;
  readonly values: readonly ValueNote[];
}

/** A diagnostic as `validate -json` and the `-json` message stream hold it. */
export interface DiagnosticJson {
  readonly severity: Diagnostic["severity"];
  readonly summary: string;
  readonly detail: string;
  readonly address?: string;
  readonly range?: Location;
  readonly snippet?: SnippetJson;
}

/** A diagnostic as plain data, with its source lines. */
export function diagnosticToJson(diagnostic: Diagnostic): DiagnosticJson {
  const { severity, summary, detail, address, subject, hideSource } = diagnostic;
  return {
    severity,
    summary,
    detail,
    ...(address && { address }),
    ...(subject && { range: rangeJson(subject) }),
    ...(subject && !hideSource && { snippet: snippetJson(diagnostic, subject) }),
  };
}

/** An editor cannot underline an empty range, so it is given one character. */
function rangeJson(subject: SourceRange): Location {
  const location = locate(subject);
  if (subject.end > subject.start) return location;
  const { line, column, byte } = location.start;
  return { ...location, end: { line, column: column + 1, byte: byte + 1 } };
}

function snippetJson(diagnostic: Diagnostic, subject: SourceRange): SnippetJson {
  const { startLine, lines, subjectLines } = snippetOf(subject, diagnostic.context);
  const texts = lines.map((line) => line.before + line.subject + line.after);
  const offset = (line: number, within: string): number => byteLength([...texts.slice(0, line), within].join("\n"));
  const [first, last] = subjectLines;
  return {
    context: enclosingBlock(subject) ?? null,
    code: texts.join("\n"),
    start_line: startLine,
    highlight_start_offset: offset(first, lines[first]!.before),
    highlight_end_offset: offset(last, lines[last]!.before + lines[last]!.subject),
    values: sortedNotes(diagnostic),
  };
}

export function sortedNotes({ values = [] }: Diagnostic): ValueNote[] {
  return [...values].sort((a, b) => compareStrings(a.traversal, b.traversal));
}
