import { DiagnosticError, error, hasErrors, type Result } from "@yuba/diagnostics";
import type { Snapshot } from "@yuba/state";
import type { Invocation } from "../invocation.js";

/** Shows a result's diagnostics, and ends the command if one is an error. */
export function take<T>(cli: Invocation, { value, diagnostics }: Result<T>): T {
  return cli.need({ ok: !hasErrors(diagnostics), value, diagnostics });
}

export function existingState(snapshot: Snapshot | undefined): Snapshot {
  if (snapshot) return snapshot;
  throw new DiagnosticError(
    error(
      "No state",
      "Nothing has been applied here yet. Check the directory and the workspace, or name a file with -state.",
    ),
  );
}
