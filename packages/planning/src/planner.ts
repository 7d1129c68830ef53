import { distinct, errorOf, type Result } from "@yuba/diagnostics";
import type { Plan } from "@yuba/plans";
import { assemblePlan } from "./assemble.js";
import { declarationOf } from "./decide/invocations.js";
import { walkInMode } from "./modes/modes.js";
import { checkRequest } from "./modes/request.js";
import { planningOf, startFrom } from "./modes/start.js";
import type { PlanInputs, PlanOptions } from "./options.js";
import { checkMovesAreSelected } from "./prior/move-checks.js";

export const INTERRUPTED = errorOf("interrupted", "Planning was interrupted", "Nothing has been changed.");

/**
 * Decides what must be done to a state to bring it to a configuration that has been validated. After an error
 * there may still be a plan, marked `errored`, of as much as was decided.
 */
export async function createPlan(inputs: PlanInputs, options: PlanOptions = {}): Promise<Result<Plan | undefined>> {
  const refused = checkRequest(inputs, options);
  if (refused.length > 0) return { value: undefined, diagnostics: refused };
  const { invoke } = options;
  const planning = invoke
    ? planningOf(inputs, { ...options, mode: "refresh-only" }, [declarationOf(inputs.blueprint, invoke)!])
    : planningOf(inputs, options);
  const start = startFrom(planning, inputs.state.instances, !options.adopt);
  const halfMoves = invoke ? [] : checkMovesAreSelected(start.moves, start.selection);
  if (halfMoves.length > 0) return { value: undefined, diagnostics: [...start.diagnostics, ...halfMoves] };
  const stop = (): void => void inputs.providers.stop();
  options.signal?.addEventListener("abort", stop);
  try {
    const { walked, outputs } = await walkInMode(planning, start);
    if (options.signal?.aborted) return { value: undefined, diagnostics: [INTERRUPTED] };
    if (!outputs || walked.misled) return { value: undefined, diagnostics: distinct(walked.diagnostics) };
    return await assemblePlan(walked, outputs);
  } finally {
    options.signal?.removeEventListener("abort", stop);
  }
}
