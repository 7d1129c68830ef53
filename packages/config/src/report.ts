import { error, warning, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";

/** Gathers diagnostics, so that reading goes on after a mistake. One that is handed in twice is kept once. */
export class Report {
  readonly #all = new Set<Diagnostic>();
  #errors = 0;

  /** Compare it before and after a step to learn whether that step failed. */
  get errors(): number {
    return this.#errors;
  }

  get diagnostics(): readonly Diagnostic[] {
    return [...this.#all];
  }

  error(summary: string, detail: string, subject?: SourceRange): undefined {
    this.add([error(summary, detail, subject)]);
    return undefined;
  }

  warn(summary: string, detail: string, subject?: SourceRange): void {
    this.add([warning(summary, detail, subject)]);
  }

  add(diagnostics: Iterable<Diagnostic>): void {
    for (const diagnostic of diagnostics) {
      this.#all.add(diagnostic);
      if (diagnostic.severity === "error") this.#errors++;
    }
  }

  take<T>({ value, diagnostics }: Result<T>): T {
    this.add(diagnostics);
    return value;
  }

  /** The value only if nothing went wrong in getting it. */
  takeSound<T>(result: Result<T>): T | undefined {
    const before = this.#errors;
    const value = this.take(result);
    return this.#errors === before ? value : undefined;
  }

  result<T>(value: T): Result<T> {
    return { value, diagnostics: this.diagnostics };
  }
}
