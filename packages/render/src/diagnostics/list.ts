import type { Diagnostic } from "@yuba/diagnostics";
import { compareStrings } from "@yuba/values";
import type { RenderOptions } from "../options.js";
import { palette, printable } from "../text.js";
import { placeText, renderDiagnostic } from "./text.js";

/** How a list of diagnostics is shortened. */
export interface DiagnosticsOptions extends Partial<RenderOptions> {
  /** When there is no error, give only each warning's summary and place. */
  readonly compactWarnings?: boolean | undefined;
  /** Of the warnings in source files that share a summary, show the first and count the rest. On by default. */
  readonly consolidateWarnings?: boolean | undefined;
  /** The same for errors. Off by default. */
  readonly consolidateErrors?: boolean | undefined;
}

interface Group {
  readonly first: Diagnostic;
  others: number;
}

/** Warnings first, so that errors are what is left on the screen, and each kind in the order of the source. */
export function renderDiagnostics(diagnostics: readonly Diagnostic[], options: DiagnosticsOptions = {}): string {
  const { color = false, width, compactWarnings, consolidateWarnings = true, consolidateErrors = false } = options;
  const groups = consolidate([...diagnostics].sort(compare), {
    warning: consolidateWarnings,
    error: consolidateErrors,
  });
  if (compactWarnings && groups.length > 0 && diagnostics.every(({ severity }) => severity === "warning")) {
    return compactText(groups, color);
  }
  return groups.map((group) => renderDiagnostic(withCount(group), { color, width })).join("");
}

function compare(a: Diagnostic, b: Diagnostic): number {
  if (a.severity !== b.severity) return a.severity === "warning" ? -1 : 1;
  if (!a.subject || !b.subject) return Number(Boolean(a.subject)) - Number(Boolean(b.subject));
  const [x, y] = [a.subject.file.name, b.subject.file.name];
  if (x === y) return a.subject.start - b.subject.start || a.subject.end - b.subject.end;
  return x.split("/").length - y.split("/").length || compareStrings(x, y);
}

function consolidate(diagnostics: readonly Diagnostic[], wanted: Record<Diagnostic["severity"], boolean>): Group[] {
  const groups = new Map<string | Diagnostic, Group>();
  for (const diagnostic of diagnostics) {
    const { severity, summary, detail, subject, code } = diagnostic;
    // These share one summary whatever they are about, so the detail tells them apart.
    const topic = /^assertion|\bdeprecated\b/i.test(`${code} ${summary}`) ? detail : "";
    const key = wanted[severity] && subject ? `${severity} ${summary}\n${topic}` : diagnostic;
    const group = groups.get(key);
    if (group) group.others++;
    else groups.set(key, { first: diagnostic, others: 0 });
  }
  return [...groups.values()];
}

function withCount({ first, others }: Group): Diagnostic {
  if (others === 0) return first;
  const more = others === 1 ? `one more similar ${first.severity}` : `${others} more similar ${first.severity}s`;
  return { ...first, detail: `${first.detail}\n\n(and ${more} elsewhere)`.trimStart() };
}

function compactText(groups: readonly Group[], color: boolean): string {
  const { bold, yellow } = palette(color);
  const lines = groups.map(({ first: { summary, subject }, others }) => {
    const place = subject ? `  on ${placeText(subject)}${others > 0 ? ` (and ${others} more)` : ""}\n` : "";
    return `- ${printable(summary)}\n${place}`;
  });
  return `\n${bold(yellow("Warnings:"))}\n\n${lines.join("")}\nRun again without -compact-warnings to read them in full.\n`;
}
