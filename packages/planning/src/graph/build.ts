import { atOnce, mapInSteps, type Steps } from "@yuba/dag";
import { error, warningOf, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { Dependency } from "@yuba/evaluator";
import type { ExecutionGraph, Step } from "@yuba/execgraph";
import type { Decision, PlannedInvocation } from "../decision.js";
import { Assembly } from "./assembly.js";
import { STRENGTH, orderDeletes } from "./delete-order.js";
import { addInstance, type InstanceSteps } from "./instances.js";
import { addInvocation, addTriggered } from "./invocations.js";
import type { NamedWork } from "./named.js";

/** All that a graph is made from. */
export interface GraphInput {
  readonly instances: readonly Decision[];
  /** What each provider instance's configuration waits for. */
  readonly providers?: ReadonlyMap<string, Dependency>;
  readonly named?: readonly NamedWork[];
  /** The actions that no change triggers. */
  readonly invoked?: readonly PlannedInvocation[];
  /** Everything is being destroyed, so no order among deletes may be given up. */
  readonly destroying?: boolean;
}

/** Turns what planning decided into operations. It takes plain data, and evaluates nothing. */
export function buildGraph(input: GraphInput): Result<ExecutionGraph> {
  return atOnce(buildGraphInSteps(input));
}

export function* buildGraphInSteps({
  instances,
  providers = new Map(),
  named = [],
  invoked = [],
  destroying = false,
}: GraphInput): Steps<Result<ExecutionGraph>> {
  const assembly = new Assembly(providers);
  const { builder } = assembly;
  const included = instances.filter(({ skipped }) => !skipped);
  const steps = yield* mapInSteps(included, (decision) => addInstance(assembly, decision));
  for (const { kind, subject, after } of named) assembly.uses(after, builder.add(kind, subject));
  for (const instance of steps) addTriggered(assembly, instance);
  for (const invocation of invoked) addInvocation(assembly, invocation);
  yield;
  assembly.wire();
  yield;
  orderDeletes(builder, steps, destroying);
  orderLastReads(assembly, steps);
  yield;

  const built = yield* builder.finishInSteps();
  if ("cycles" in built) return { value: { operations: [] }, diagnostics: built.cycles.map(cycleError) };
  return { value: built.graph, diagnostics: built.gaveUp === STRENGTH.recorded ? [circularState] : [] };
}

const circularState = warningOf(
  "circular-state",
  "Objects are recorded as depending on each other",
  "An earlier apply stopped while it was reversing a dependency, so the state does not say which of these objects must be deleted first. If a provider refuses a delete, apply again.",
);

function orderLastReads({ builder }: Assembly, steps: readonly InstanceSteps[]): void {
  if (!steps.some(({ decision }) => decision.last)) return;
  const changed = builder.add("join", "");
  for (const { decision, change } of steps) {
    if (change && decision.last) builder.order(changed, change.first);
    else if (change && decision.action !== "read") builder.order(change.last, changed);
  }
}

const NAMED_IN_CYCLES = new Set(["create", "update", "delete", "read", "invoke", "openProvider", "openEphemeral"]);
const MOST_NAMED = 50;

function cycleError(cycle: readonly Step[]): Diagnostic {
  const names = cycle
    .filter(({ kind }) => NAMED_IN_CYCLES.has(kind))
    .map(({ kind, subject }) => `${subject} (${kind.replace(/[A-Z].*/, "")})`)
    .sort();
  const more = names.length > MOST_NAMED ? `, and ${names.length - MOST_NAMED} more` : "";
  const remedy = cycle.some(({ kind }) => kind === "invoke")
    ? "An action that runs before a change cannot refer to that object, or to anything that depends on it."
    : "Make the change in two steps, using -target for the first.";
  const detail = `Each of these operations would have to come before the others. ${remedy}`;
  return error(`Cycle: ${names.slice(0, MOST_NAMED).join(", ")}${more}`, detail);
}
