import { hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { Relations } from "@yuba/evaluator";
import { Slots } from "@yuba/lifecycle";
import type { State } from "@yuba/state";
import { Memory } from "../memory.js";
import type { PlanInputs, PlanOptions } from "../options.js";
import { History } from "../prior/history.js";
import { orderedStatements, type Statement } from "../prior/move-statements.js";
import { applyMoves } from "../prior/moves.js";
import { createFirstBlocks } from "../reconcile/create-first.js";
import type { Planning, Scope } from "../scope.js";
import { Selection } from "../selection.js";

/** What a walk starts from: a state with its moves made, and the part of it that the plan takes. */
export interface Start extends Pick<Scope, "moves" | "history" | "selection" | "createFirst"> {
  readonly statements: readonly Statement[];
  readonly diagnostics: readonly Diagnostic[];
}

export function planningOf(inputs: PlanInputs, options: PlanOptions, focus?: Planning["focus"]): Planning {
  return {
    inputs,
    options,
    focus,
    relations: new Relations(inputs.blueprint),
    slots: new Slots(options),
    memory: new Memory(options.refresh === "changed"),
  };
}

export function startFrom(
  { inputs, options, relations, focus }: Planning,
  instances: State["instances"],
  withMoves: boolean,
): Start {
  const { blueprint } = inputs;
  const ordered = withMoves ? orderedStatements(blueprint.root) : { value: [], diagnostics: [] };
  const { value: moves, diagnostics } =
    withMoves && instances.size > 0 && !hasErrors(ordered.diagnostics)
      ? applyMoves(blueprint, ordered.value, instances)
      : { value: { instances, origins: new Map() }, diagnostics: [] };
  const selection = new Selection(blueprint, relations, options, moves.instances.values(), focus);
  return {
    moves,
    history: new History(inputs, relations, moves),
    selection,
    createFirst: createFirstBlocks(blueprint, relations, selection),
    statements: ordered.value,
    diagnostics: [...ordered.diagnostics, ...diagnostics],
  };
}
