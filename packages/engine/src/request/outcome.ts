import { DiagnosticError, diagnosticsOf, distinct, hasErrors, type Diagnostic, type Result } from "@yuba/diagnostics";

/** How a request went. After an error there may still be a value: a plan that failed half way, or what an apply did do. */
export type Outcome<T> =
  | { readonly ok: true; readonly value: T; readonly diagnostics: readonly Diagnostic[] }
  | { readonly ok: false; readonly value?: T; readonly diagnostics: readonly Diagnostic[] };

/** Ends a request whose errors are already in its report. */
class Stopped extends Error {}

/** Gathers one request's diagnostics. */
export class Report {
  readonly diagnostics: Diagnostic[] = [];

  get failed(): boolean {
    return hasErrors(this.diagnostics);
  }

  add(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) this.diagnostics.push(diagnostic);
  }

  /** Ends the request if there is an error among them. */
  check(diagnostics: readonly Diagnostic[]): void {
    this.add(diagnostics);
    if (hasErrors(diagnostics)) throw new Stopped();
  }

  /** The value of a step that had no error. */
  take<T>({ value, diagnostics }: Result<T>): T {
    this.check(diagnostics);
    return value;
  }

  stop(diagnostic: Diagnostic): never {
    this.add([diagnostic]);
    throw new Stopped();
  }

  forget(matches: (diagnostic: Diagnostic) => boolean): void {
    this.add(this.diagnostics.splice(0).filter((diagnostic) => !matches(diagnostic)));
  }

  addThrown(thrown: unknown): void {
    if (!(thrown instanceof Stopped)) this.add(diagnosticsOf(thrown));
  }
}

/** Runs a request. Nothing that it throws gets out: it all becomes diagnostics. */
export async function outcomeOf<T>(work: (report: Report) => Promise<T>): Promise<Outcome<T>> {
  const report = new Report();
  let value: T | undefined;
  try {
    value = await work(report);
  } catch (thrown) {
    report.addThrown(thrown);
  }
  const diagnostics = distinct(report.diagnostics);
  return report.failed ? { ok: false, value, diagnostics } : { ok: true, value: value as T, diagnostics };
}

/** For methods that have no outcome to give diagnostics in. */
export async function orThrow<T>(work: (report: Report) => Promise<T>): Promise<T> {
  const outcome = await outcomeOf(work);
  if (outcome.ok) return outcome.value;
  throw new DiagnosticError(outcome.diagnostics);
}
