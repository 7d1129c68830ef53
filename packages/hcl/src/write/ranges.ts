import { error, type Result, type SourceRange } from "@yuba/diagnostics";
import { parse } from "../parse.js";

/** Source to put in place of a range. An empty range inserts, and empty text removes. */
export interface RangeEdit {
  readonly range: SourceRange;
  readonly text: string;
}

/** Makes edits, given in any order, to the text that their ranges were parsed from. On an error it comes back as it was. */
export function replaceRanges(text: string, edits: readonly RangeEdit[]): Result<string> {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const source = text.slice(mark.length);
  const refuse = (detail: string, range: SourceRange): Result<string> => ({
    value: text,
    diagnostics: [error("Invalid edit", detail, range)],
  });
  const file = edits[0]?.range.file;
  if (!file) return { value: text, diagnostics: [] };
  if (file.text !== source) return refuse("The range is of another text. Parse this one again.", edits[0]!.range);

  let [edited, done] = ["", 0];
  for (const edit of edits.toSorted((a, b) => a.range.start - b.range.start || a.range.end - b.range.end)) {
    const { range } = edit;
    if (range.file !== file) return refuse("All ranges must come from one parse of one file.", range);
    if (range.start < done || range.end < range.start || range.end > source.length)
      return refuse("The range overlaps another, or is not within the text.", range);
    edited += source.slice(done, range.start) + edit.text;
    done = range.end;
  }
  edited += source.slice(done);
  const { diagnostics } = parse(edited, file.name);
  return { value: diagnostics.length > 0 ? text : mark + edited, diagnostics };
}
