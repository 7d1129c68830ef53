import {
  DiagnosticError,
  errorOf,
  hasErrors,
  type Diagnostic,
  type DiagnosticCode,
  type Result,
  type SourceRange,
} from "@yuba/diagnostics";

/** Any line of an encryption block may hold a passphrase, so only its place is shown. */
export function concealed(diagnostic: Diagnostic): Diagnostic {
  return { ...diagnostic, values: undefined, hideSource: true };
}

export function fail(
  summary: string,
  detail: string,
  subject?: SourceRange,
  code: DiagnosticCode = "invalid-input",
): never {
  throw new DiagnosticError(concealed(errorOf(code, summary, detail, subject)));
}

export function orFail<T>({ value, diagnostics }: Result<T>): T {
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics.map(concealed));
  return value;
}
