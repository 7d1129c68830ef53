// How `create_before_destroy` spreads, and what the state records of it.
import type { Blueprint, Declaration, Relations, ResourceDeclaration } from "@yuba/evaluator";
import type { Recorded } from "@yuba/plans";
import { lingers, type Decision } from "../decision.js";
import type { Selection } from "../selection.js";

/** The blocks whose replacements create first. A block that the plan leaves out passes nothing on. */
export function createFirstBlocks(
  { resources }: Blueprint,
  relations: Relations,
  selection: Selection,
): ReadonlySet<Declaration> {
  const asking = [...resources.values()].filter(({ resource }) => resource.createBeforeDestroy);
  return new Set([...asking, ...relations.inheritCreateFirstFrom(asking.filter(selection.wants))]);
}

/**
 * It spreads along the configuration's dependencies, but an old object lingers with those that it was made with. Where
 * that leaves no order at all, it must spread along these too. Gives nothing if it can spread no further.
 */
export function spreadAlongState(decisions: readonly Decision[]): Decision[] | undefined {
  const outlived = new Set(decisions.filter(lingers).flatMap(({ dependencies = [] }) => dependencies));
  const goesEarly = (decision: Decision): boolean =>
    outlived.has(decision.declaration) && decision.action.startsWith("delete") && !lingers(decision);
  if (!decisions.some(goesEarly)) return undefined;
  return decisions.map((decision) => {
    if (!goesEarly(decision)) return decision;
    const action = decision.action === "delete" ? "delete" : "create-then-delete";
    return { ...decision, action, createBeforeDestroy: true };
  });
}

type Choice = Pick<Decision, "declaration" | "action" | "deposed">;

const UNRELATED: Recorded = { dependencies: [], createBeforeDestroy: false };

/**
 * Gives what the state is to record for each of a plan's choices that writes an object. As in OpenTofu, the mark is
 * passed on only by the blocks that the apply works on, and the dependencies leave out what only an import refers to.
 */
export function recordsFor(
  { resources }: Blueprint,
  whileApplying: Relations,
  all: readonly Choice[],
): (choice: Choice) => Recorded | undefined {
  const passingOn = new Set<ResourceDeclaration>();
  for (const { declaration, action, deposed } of all) {
    const block = deposed || action === "delete" ? undefined : resources.get(declaration);
    if (!block) continue;
    const { createBeforeDestroy, preconditions, postconditions } = block.resource;
    const atWork = action !== "no-op" || preconditions.length + postconditions.length > 0;
    if (action === "create-then-delete" || (createBeforeDestroy && atWork)) passingOn.add(block);
  }
  const heirs = whileApplying.inheritCreateFirstFrom([...passingOn]);

  const shared = new Map<string, Recorded>();
  return ({ declaration, action }) => {
    if (!action.includes("create") && action !== "update") return undefined;
    const block = resources.get(declaration);
    if (!block) return UNRELATED;
    const { resource } = block;
    const createBeforeDestroy = resource.createBeforeDestroy || action === "create-then-delete" || heirs.has(block);
    const key = `${declaration} ${createBeforeDestroy}`;
    if (!shared.has(key))
      shared.set(key, {
        dependencies: whileApplying.dependencies(block),
        createBeforeDestroy,
        skipDestroy: !resource.destroy,
      });
    return shared.get(key);
  };
}
