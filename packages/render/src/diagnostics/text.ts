import type { Diagnostic, SourceRange } from "@yuba/diagnostics";
import { DEFAULT_WIDTH, type RenderOptions } from "../options.js";
import { palette, printable, wrapText, type Palette } from "../text.js";
import { enclosingBlock } from "./enclosing.js";
import { sortedNotes } from "./json.js";
import { snippetOf } from "./snippet.js";

const LONGEST_NOTE = 400;
const LONGEST_DETAIL_LINE = 10_000;

/** In colour it has a rule down its left side; without, it is plain lines after an empty one, as scripts expect. */
export function renderDiagnostic(diagnostic: Diagnostic, { color, width = DEFAULT_WIDTH }: RenderOptions): string {
  const { severity, summary, detail, address, subject } = diagnostic;
  const paint = palette(color);
  const tint = severity === "error" ? paint.red : paint.yellow;
  const label = paint.bold(tint(severity === "error" ? "Error:" : "Warning:"));
  const place = [
    ...(address ? [`  with ${printable(address)},`] : []),
    ...(subject ? sourceLines(diagnostic, subject, paint) : []),
  ];
  const paragraphs = [
    `${label} ${tidy(summary).split("\n").map(paint.bold).join("\n")}`,
    place.join("\n"),
    wrapText(tidy(detail), color ? width - 2 : width),
  ];
  const text = paragraphs.filter((paragraph) => paragraph !== "").join("\n\n");
  if (!color) return `\n${text}\n`;
  const ruled = text.split("\n").map((line) => tint("│") + (line && ` ${line}`));
  return `${tint("╷")}\n${ruled.join("\n")}\n${tint("╵")}\n`;
}

function tidy(text: string): string {
  const lines = text.trimEnd().split(/\r?\n/);
  return lines.map((line) => printable(shorten(line, LONGEST_DETAIL_LINE))).join("\n");
}

function shorten(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest)}…` : text;
}

export function placeText({ file, start }: SourceRange): string {
  return `${printable(file.name)} line ${file.lineAt(start)}`;
}

function sourceLines(diagnostic: Diagnostic, subject: SourceRange, { underline, gray, bold }: Palette): string[] {
  if (diagnostic.hideSource)
    return [`  on ${placeText(subject)}:`, "  (the source is not shown, since it may hold a secret)"];
  const block = enclosingBlock(subject);
  const { startLine, lines } = snippetOf(subject, diagnostic.context);
  const numbered = lines.map((line, i) => {
    const marked = line.subject && underline(printable(line.subject));
    return `${String(startLine + i).padStart(4)}: ${printable(line.before)}${marked}${printable(line.after)}`;
  });
  const notes = sortedNotes(diagnostic).map(({ traversal, statement }) => {
    const [name, rest] = [traversal, statement].map((text) => printable(shorten(text, LONGEST_NOTE)));
    return `    ${gray("│")} ${bold(name!)} ${rest}`;
  });
  return [
    `  on ${placeText(subject)}${block ? `, in ${printable(block)}` : ""}:`,
    ...numbered,
    ...(notes.length > 0 ? [`    ${gray("├────────────────")}`, ...notes] : []),
  ];
}
