import type { DiagnosticCode } from "./codes.js";
import { formatRange, type SourceRange } from "./source.js";

/** What one reference held when an expression failed: `var.port` `is "http"`. It never quotes a secret. */
export interface ValueNote {
  readonly traversal: string;
  readonly statement: string;
}

/** An error or a warning, as data. */
export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  /** What is wrong and what to do next. */
  readonly detail: string;
  /** The tightest range that is at fault. */
  readonly subject?: SourceRange;
  /** A wider range to show around the subject. */
  readonly context?: SourceRange;
  /** The resource instance or other object that was being worked on. */
  readonly address?: string;
  /** In a run of many root modules, the one that it is about. */
  readonly root?: string;
  readonly values?: readonly ValueNote[];
  /** What kind of fault it is, for a program to act on. */
  readonly code: DiagnosticCode;
  /** The source lines hold a secret, so only their place may be shown. */
  readonly hideSource?: boolean;
}

/** A best-effort value beside whatever went wrong, so that one run reports every mistake. */
export interface Result<T> {
  readonly value: T;
  readonly diagnostics: readonly Diagnostic[];
}

/** An error of the kind that `code` names. */
export function errorOf(code: DiagnosticCode, summary: string, detail: string, subject?: SourceRange): Diagnostic {
  return { severity: "error", code, summary, detail, ...(subject && { subject }) };
}

/** A warning of the kind that `code` names. */
export function warningOf(code: DiagnosticCode, summary: string, detail: string, subject?: SourceRange): Diagnostic {
  return { ...errorOf(code, summary, detail, subject), severity: "warning" };
}

/** A mistake in what the user wrote or gave. */
export function error(summary: string, detail: string, subject?: SourceRange): Diagnostic {
  return errorOf("invalid-input", summary, detail, subject);
}

/** A warning that only a person needs to read. */
export function warning(summary: string, detail: string, subject?: SourceRange): Diagnostic {
  return warningOf("notice", summary, detail, subject);
}

/** Whether any of these is an error, and not just a warning. */
export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

/** Without repeats, as when one mistake is met in validating and again in planning, or once for each instance. */
export function distinct(diagnostics: Iterable<Diagnostic>): Diagnostic[] {
  const seen = new Map<string, Diagnostic>();
  for (const diagnostic of diagnostics) {
    const { severity, summary, detail, subject, values, address } = diagnostic;
    const place = subject && [subject.file.name, subject.start, subject.end];
    const key = JSON.stringify([severity, summary, detail, place, values, severity === "error" && address]);
    if (!seen.has(key)) seen.set(key, diagnostic);
  }
  return [...seen.values()];
}

/** The diagnostics for anything thrown. What is not a `DiagnosticError` is reported as a bug, without its stack. */
export function diagnosticsOf(thrown: unknown): readonly Diagnostic[] {
  if (thrown instanceof DiagnosticError) return thrown.diagnostics;
  const { message = String(thrown), syscall } = Object(thrown) as { message?: string; syscall?: string };
  if (syscall) return [errorOf("system", "The operating system refused a request", `${message}.`)];
  return [errorOf("internal", "Internal error", `This is a bug in Yuba; please report it: ${message}.`)];
}

/** Carries diagnostics out of work that has no partial result, such as reading a state or starting a provider. */
export class DiagnosticError extends Error {
  override readonly name: string = "DiagnosticError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: Diagnostic | readonly Diagnostic[]) {
    const all = "severity" in diagnostics ? [diagnostics] : diagnostics;
    super(all.map(oneLine).join("\n"));
    this.diagnostics = all;
  }
}

function oneLine({ summary, detail, subject }: Diagnostic): string {
  return [subject && formatRange(subject), summary, detail].filter(Boolean).join(": ");
}
