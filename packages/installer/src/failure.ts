import {
  DiagnosticError,
  diagnosticsOf,
  errorOf,
  type Diagnostic,
  type DiagnosticCode,
  type SourceRange,
} from "@yuba/diagnostics";

export function failAs(code: DiagnosticCode, summary: string, detail: string, subject?: SourceRange): never {
  throw new DiagnosticError(errorOf(code, summary, detail, subject));
}

/** Something could not be found, fetched or verified. */
export function fail(summary: string, detail: string, subject?: SourceRange): never {
  return failAs("install-failed", summary, detail, subject);
}

/** Puts a failed request under the words after which other tools run `init` again. */
export function failedRequestAs(summary: string): (thrown: unknown) => never {
  return (thrown) => {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    throw new DiagnosticError(
      thrown.diagnostics.map((one) => (one.summary === "Request failed" ? { ...one, summary } : one)),
    );
  };
}

export function codeOf(thrown: unknown): string | undefined {
  return (Object(thrown) as { code?: string }).code;
}

export function messageOf(thrown: unknown): string {
  const { message, code } = Object(thrown) as { message?: string; code?: string };
  return (message || code || String(thrown)).replace(/\.$/, "");
}

/** The diagnostics for a failed piece of work, led by what it was about. */
export function explain(thrown: unknown, about: string, subject?: SourceRange, signal?: AbortSignal): Diagnostic[] {
  if (signal?.aborted) return [errorOf("interrupted", "Installation interrupted", "Nothing was left half installed.")];
  return diagnosticsOf(thrown).map((diagnostic) => ({
    ...(subject && { subject }),
    ...diagnostic,
    detail: `${about}: ${diagnostic.detail}`,
  }));
}

/** Text that may quote addresses, without their passwords, tokens and keys. */
export function withoutSecrets(text: string): string {
  return text
    .replace(/(:\/\/)(?!git@)[^/\s]*@/g, "$1***@")
    .replace(/([?&](?!(?:ref|rev|tag|digest|depth|archive|region|version|checksum)=)[^=&\s]+=)[^&\s'"]*/g, "$1***");
}
