import type { Result } from "@yuba/diagnostics";
import { Relations } from "@yuba/evaluator";
import type { Decision } from "../decision.js";
import type { Scope } from "../scope.js";
import { recordsFor } from "./create-first.js";
import { waitsByBlock, type Waits } from "./order.js";
import { keepForExcluded, keepToTargets } from "./targets.js";

export interface Settled {
  readonly decisions: readonly Decision[];
  /** Empty when the order goes by instance. */
  readonly waits: Waits;
}

/** Adds to each decision what depends on all the others: when it may start, and what the state is to record. */
export function settle(scope: Scope, found: readonly Decision[]): Result<Settled> {
  const { inputs, options, relations, selection, purpose } = scope;
  const { blueprint } = inputs;
  const byBlock = waitsByBlock(blueprint, relations, found);
  const waits: Waits = options.order === "instance" ? new Map() : byBlock;
  const { value: kept, diagnostics } =
    purpose !== "change" || !selection.partial
      ? { value: found, diagnostics: [] }
      : selection.excluding
        ? keepForExcluded(scope, found)
        : keepToTargets(scope, byBlock, found);
  const imports = blueprint.declarations.some(({ kind }) => kind === "import");
  const recordOf = recordsFor(blueprint, imports ? new Relations(blueprint, "apply") : relations, found);
  const decisions = kept.map((decision): Decision => {
    const { block, details } = decision;
    const recorded = recordOf(decision);
    return {
      ...decision,
      details: recorded ? { ...details!, recorded } : details,
      blockAfter: block && waits.get(block),
    };
  });
  return { value: { decisions, waits }, diagnostics };
}
