// How often each kind of plan walks the configuration, and to what purpose.
import { reachable } from "@yuba/dag";
import { hasErrors } from "@yuba/diagnostics";
import type { Dependency } from "@yuba/evaluator";
import type { State } from "@yuba/state";
import { decideOutputs } from "../decide/outputs.js";
import { completionOf } from "../decision.js";
import { overlay } from "../prior/objects.js";
import type { Planning } from "../scope.js";
import { startFrom, type Start } from "./start.js";
import { Walk, type Walked } from "./walk.js";

/** The walk that decides the plan, and the outputs that it starts from; none if an earlier walk failed. */
export interface LastWalk {
  readonly walked: Walked;
  readonly outputs?: State["outputs"];
}

export async function walkInMode(planning: Planning, start: Start): Promise<LastWalk> {
  const { mode = "normal", refresh = true, adopt } = planning.options;
  const { outputs } = planning.inputs.state;
  if (refresh === "changed") return { walked: await walkUntilRefreshed(planning, start), outputs };
  if (mode === "destroy") return walkToDestroy(planning, start, refresh);
  const purpose = mode === "normal" && !adopt ? "change" : "refresh";
  return { walked: await new Walk(planning, start, purpose, () => refresh && !adopt).run(), outputs };
}

/** A destroy first refreshes through a normal plan, which gives the providers the values that configure them. */
async function walkToDestroy(planning: Planning, start: Start, refresh: boolean): Promise<LastWalk> {
  const { instances, outputs } = planning.inputs.state;
  const destroy = (from: Start): Promise<Walked> => new Walk(planning, from, "destroy", () => false).run();
  if (!refresh || instances.size + outputs.size === 0) return { walked: await destroy(start), outputs };

  const first = await new Walk(planning, start, "before-destroy", () => true).run();
  if (hasErrors(first.diagnostics)) return { walked: first };
  for (const { object } of first.priors) if (object) planning.memory.upgraded.set(object.stored, object.live);
  return {
    walked: await destroy(startFrom(planning, overlay(start.moves.instances, first.priors), false)),
    outputs: decideOutputs(first.scope, first.named, outputs).refreshed,
  };
}

/**
 * Plans with nothing refreshed, then again with whatever would change refreshed, and what that depends on. Drift
 * may bring further changes, so it goes on until a walk finds no more to refresh. No provider is asked anything twice.
 */
async function walkUntilRefreshed(planning: Planning, start: Start): Promise<Walked> {
  const refreshed = new Set<string>();
  for (;;) {
    const walked = await new Walk(planning, start, "change", (name) => refreshed.has(name)).run();
    if (planning.options.signal?.aborted) return walked;
    const afterOf = new Map(walked.decisions.flatMap(({ address, after }) => (after ? [[address, [after]]] : [])));
    const changed = walked.decisions.filter(({ action }) => action !== "no-op" && action !== "open");
    const involved = reachable<Dependency>(changed.map(completionOf), (node) =>
      node.kind === "join" ? node.members : (afterOf.get(node.address) ?? []),
    );
    const size = refreshed.size;
    for (const node of involved)
      if (node.kind === "instance" && start.moves.instances.has(node.address)) refreshed.add(node.address);
    if (refreshed.size === size) return walked;
  }
}
