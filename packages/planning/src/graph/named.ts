// The operations that work on no object: outputs and checks.
import { reachable } from "@yuba/dag";
import { join, NOTHING, type Declaration, type Dependency, type NamedValue } from "@yuba/evaluator";
import type { OutputChange } from "@yuba/plans";
import { compareStrings } from "@yuba/values";
import { completionOf, type Decision } from "../decision.js";
import type { Settled } from "../reconcile/settle.js";
import { involvedInApply } from "../reconcile/targets.js";
import type { Scope } from "../scope.js";

/** An output to record or remove, or a check to judge again. */
export interface NamedWork {
  readonly kind: "check" | "output" | "removeOutput";
  readonly subject: string;
  readonly after?: Dependency;
}

export function namedWork(
  scope: Scope,
  { decisions, waits }: Settled,
  evaluated: readonly NamedValue[],
  outputs: readonly OutputChange[],
): NamedWork[] {
  const changes = decisions.filter(({ block, action, skipped }) => block && action !== "no-op" && !skipped);
  const behind = leftBehind(scope, decisions, changes);
  const used = usedWhileApplying(changes, evaluated);
  const work = evaluated.flatMap(({ declaration, address, value, after: own }): NamedWork | [] => {
    if (own.deferred || behind.has(declaration)) return [];
    // It would be stored as null, in place of a value that this plan was not asked to touch.
    if (scope.purpose === "refresh" && scope.selection.partial && !value.whollyKnown) return [];
    const after = (): Dependency => join([own, waits.get(declaration) ?? NOTHING]);
    if (declaration.kind === "output") {
      if (!declaration.module.parent) return { kind: "output", subject: declaration.output.name, after: after() };
      if (declaration.output.preconditions.length === 0 || !used.has(declaration)) return [];
    }
    return scope.purpose === "change" ? { kind: "check", subject: address, after: after() } : [];
  });
  const removed = outputs.filter(({ action }) => action === "delete");
  const unplanned = unplannedOutputs(scope, changes).filter((declaration) => !behind.has(declaration));
  const afterAll = unplanned.length > 0 ? join(changes.map(completionOf)) : NOTHING;
  return [
    ...work,
    ...removed.map(({ name }): NamedWork => ({ kind: "removeOutput", subject: name })),
    ...unplanned.map(({ output }): NamedWork => ({ kind: "output", subject: output.name, after: afterAll })),
  ].sort((a, b) => compareStrings(a.subject, b.subject));
}

/** What uses a change that `-target` skips. It passes no further than a block that is changed, whose own needs are met. */
function leftBehind({ inputs }: Scope, decisions: readonly Decision[], changes: readonly Decision[]): Set<Declaration> {
  const behind = new Set<Declaration>(decisions.flatMap(({ skipped, block }) => (skipped && block) || []));
  const changed = new Set<Declaration | undefined>(changes.map(({ block }) => block));
  for (const declaration of inputs.blueprint.declarations)
    if (!changed.has(declaration) && declaration.needs.some((need) => behind.has(need))) behind.add(declaration);
  return behind;
}

const isResource = ({ kind }: Declaration): boolean => kind === "resource";

/** A module's output is judged again, in every instance, only if something that the apply evaluates refers to it. */
function usedWhileApplying(changes: readonly Decision[], evaluated: readonly NamedValue[]): ReadonlySet<Declaration> {
  const start = new Set<Declaration>(changes.map(({ block }) => block!));
  for (const { declaration } of evaluated)
    if (declaration.kind !== "output" || !declaration.module.parent) start.add(declaration);
  return reachable(start, (declaration) =>
    isResource(declaration) && !start.has(declaration) ? [] : declaration.needs,
  );
}

/**
 * A partial plan leaves out an output that uses anything left out. As in OpenTofu, the apply still brings it up to date
 * when it names those resources directly, and no local, module or check refers to them.
 */
function unplannedOutputs(
  { selection, purpose, inputs, relations }: Scope,
  changes: readonly Decision[],
): Extract<Declaration, { kind: "output" }>[] {
  if (!selection.partial || purpose !== "change") return [];
  const involved = involvedInApply(inputs.blueprint, changes);
  return [...inputs.blueprint.root.outputs.values()].filter((declaration) => {
    if (selection.wants(declaration)) return false;
    const used = declaration.needs
      .filter((need) => involved.has(need))
      .flatMap((need) => [need, ...relations.upstream(need)].filter(isResource));
    return used.length > 0 && used.every(selection.wants);
  });
}
