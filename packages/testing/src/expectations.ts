import type { TestRun } from "@yuba/config";
import { error, warning, type Diagnostic } from "@yuba/diagnostics";

export const isFromCheck = ({ code }: Diagnostic): boolean => code === "assertion" || code === "assertion-unknown";

const expecting = ({ expectedFailures }: TestRun, { address = "" }: Diagnostic): TestRun["expectedFailures"] =>
  expectedFailures.filter((one) => address === one.address || address.startsWith(`${one.address}[`));

/** Drops the failures that a run expects, and faults it for each that is missing. A check's warning counts as an error. */
export function withExpectations(run: TestRun, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const unmet = new Set(run.expectedFailures);
  const unexpected = diagnostics.flatMap((diagnostic): Diagnostic[] => {
    const { code, severity } = diagnostic;
    if (!isFromCheck(diagnostic) && (code !== "condition" || severity !== "error")) return [diagnostic];
    const met = expecting(run, diagnostic);
    for (const expected of met) unmet.delete(expected);
    return met.length > 0 ? [] : [{ ...diagnostic, severity: "error" }];
  });
  const missing = Array.from(unmet, ({ address, range }) =>
    error(
      "Expected failure did not happen",
      `This run expects a condition of ${address} to fail, but none did.`,
      range,
    ),
  );
  return [...unexpected, ...missing];
}

/** For an apply run whose plan failed: says why the failure that it expects does not make it pass. */
export function failedTooEarly(run: TestRun, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const early = diagnostics.find((one) => one.code === "condition" && expecting(run, one).length > 0);
  const detail = `${early?.address} failed while planning, so nothing could be applied. To expect that, add "command = plan".`;
  return early ? [warning("Expected failure came too early", detail, run.range)] : [];
}
