import { posix } from "node:path";
import { diagnosticsOf, distinct, hasErrors, SourceFile, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import type { Outcome } from "@yuba/engine";

/** Ends a request whose errors are already in its report. */
class Stopped extends Error {}

/** Gathers the diagnostics of one request, in all its roots. */
export class Report {
  diagnostics: Diagnostic[] = [];

  get failed(): boolean {
    return hasErrors(this.diagnostics);
  }

  add(diagnostics: readonly Diagnostic[], root?: string): void {
    for (const one of diagnostics) this.diagnostics.push(root === undefined ? one : inRoot(root, one));
  }

  stopIfFailed(): void {
    if (this.failed) throw new Stopped();
  }

  /** The value of one root's request, which must have succeeded. */
  need<T>(root: string, outcome: Outcome<T>): T {
    this.add(outcome.diagnostics, root);
    if (!outcome.ok) throw new Stopped();
    return outcome.value;
  }

  /** Adds what `work` throws, and then gives nothing. */
  async attempt<T>(work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (thrown) {
      if (!(thrown instanceof Stopped)) this.add(diagnosticsOf(thrown));
      return undefined;
    }
  }
}

export async function outcomeOf<T>(work: (report: Report) => Promise<T | undefined>): Promise<Outcome<T>> {
  const report = new Report();
  const value = await report.attempt(() => work(report));
  const diagnostics = distinct(report.diagnostics);
  return report.failed ? { ok: false, value, diagnostics } : { ok: true, value: value as T, diagnostics };
}

/** A root's file, as seen from the working directory. A name in angle brackets is no file's. */
export const pathFrom = (root: string, file: string): string =>
  /^[</]|^\w:/.test(file) ? file : posix.join(root, file);

function inRoot(root: string, diagnostic: Diagnostic): Diagnostic {
  const { subject, context, detail } = diagnostic;
  const file = subject && new SourceFile(pathFrom(root, subject.file.name), subject.file.text);
  const moved = (range: SourceRange | undefined): SourceRange | undefined => range && file && { ...range, file };
  // A path under the root's folder names the root already; a shared module's does not.
  const named = file?.name.startsWith(`${root}/`) ? detail : `In root "${root}":${detail && ` ${detail}`}`;
  return { ...diagnostic, root, detail: named, ...(file && { subject: moved(subject), context: moved(context) }) };
}

export const listOf = (lines: readonly string[]): string => `\n  ${lines.join("\n  ")}\n\n`;
