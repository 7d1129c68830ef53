import type { Declaration, Evaluator, Relations } from "@yuba/evaluator";
import type { Slots } from "@yuba/lifecycle";
import type { Connections } from "./connections.js";
import type { Memory } from "./memory.js";
import type { PlanInputs, PlanOptions } from "./options.js";
import type { History } from "./prior/history.js";
import type { Moves } from "./prior/mover.js";
import type { Selection } from "./selection.js";

/** What stays the same through all the walks of one plan. */
export interface Planning {
  readonly inputs: PlanInputs;
  readonly options: PlanOptions;
  /** The action or the lists that are all that is wanted, beside what they refer to. */
  readonly focus?: readonly Declaration[];
  readonly relations: Relations;
  readonly slots: Slots;
  readonly memory: Memory;
}

/** "refresh" plans no changes; "before-destroy" plans them only to learn values. */
export type Purpose = "change" | "refresh" | "before-destroy" | "destroy";

/** What the steps of one walk may read. They write nothing here: each returns what it found. */
export interface Scope extends Planning {
  readonly purpose: Purpose;
  readonly moves: Moves;
  readonly history: History;
  readonly selection: Selection;
  readonly evaluator: Evaluator;
  readonly connections: Connections;
  /** Whether an instance's objects are to be read from their provider. */
  readonly refreshes: (name: string) => boolean;
  /** The blocks that say `create_before_destroy`, and all that inherit it from them. */
  readonly createFirst: ReadonlySet<Declaration>;
  /** The instances that `-replace` names. */
  readonly requested: ReadonlySet<string>;
  /** The instances that earlier rounds have changed. */
  readonly settled: ReadonlySet<string>;
}
