import { DiagnosticError, errorOf } from "@yuba/diagnostics";

/** Why something failed, as a clause for a message. */
export function reasonOf(cause: unknown): string {
  const message = (cause as Partial<Error> | undefined)?.message;
  return (message ?? String(cause)).replace(/\.\s*$/, "");
}

export function errorCode(cause: unknown): string | undefined {
  return (cause as NodeJS.ErrnoException | undefined)?.code;
}

/** An error that already has diagnostics passes through; any other is put into words. */
export function explained(cause: unknown, summary: string, what: string): DiagnosticError {
  return cause instanceof DiagnosticError
    ? cause
    : new DiagnosticError(errorOf("storage-failed", summary, `${what}: ${reasonOf(cause)}.`));
}
