import { reachable } from "@yuba/dag";
import { warning, type Result } from "@yuba/diagnostics";
import { NOTHING, type Blueprint, type Declaration, type Dependency } from "@yuba/evaluator";
import { deletes, isAtWork, lingers, type Decision } from "../decision.js";
import type { Scope } from "../scope.js";
import type { Waits } from "./order.js";

/** A string stands for a group of nodes. A replacement that creates first has a second node, for its delete. */
type Node = Decision | Dependency | string | { readonly oldObjectOf: Decision };

/**
 * `-target` plans every instance of the blocks that a target depends on, but OpenTofu applies only what a target waits
 * for. The rest is marked as skipped, and an old object that nothing needs gone stays deposed, since what was not
 * targeted may still use it. A delete is never made without the create that follows it.
 */
export function keepToTargets(
  { selection, inputs }: Scope,
  waits: Waits,
  decisions: readonly Decision[],
): Result<readonly Decision[]> {
  const groups = new Map<string, Node[]>();
  const group = (name: string): Node[] => groups.get(name) ?? groups.set(name, []).get(name)!;
  const oldObjects = new Map<Decision, Node>();
  for (const decision of decisions) {
    const { action, address, deposed, declaration, dependencies = [] } = decision;
    if (!deposed) group(address).push(decision);
    if (lingers(decision)) oldObjects.set(decision, { oldObjectOf: decision });
    else if (deletes(decision)) group(`early deletes in ${declaration}`).push(decision);
    for (const used of action === "no-op" ? [] : dependencies) {
      group(`changes that use ${used}`).push(decision);
      if (lingers(decision)) group(`late deletes that use ${used}`).push(oldObjects.get(decision)!);
      else if (deletes(decision)) group(`early deletes that use ${used}`).push(decision);
    }
  }
  const edges = (node: Node): readonly Node[] => {
    if (typeof node === "string") return groups.get(node) ?? [];
    if ("kind" in node) return node.kind === "join" ? node.members : [node.address];
    if ("oldObjectOf" in node) {
      const { declaration } = node.oldObjectOf;
      return [node.oldObjectOf, `changes that use ${declaration}`, `late deletes that use ${declaration}`];
    }
    const { action, after, block, declaration, details, dependencies = [], invocations = [] } = node;
    const owner = block ?? inputs.blueprint.provider(details!.provider)!;
    const references = [after ?? NOTHING, waits.get(owner) ?? NOTHING];
    if (action === "no-op") return references;
    return [
      ...references,
      ...invocations.map((invocation) => invocation.after),
      ...(action === "delete" ? [] : dependencies.map((used) => `early deletes in ${used}`)),
      `early deletes that use ${declaration}`,
      ...(deletes(node) && !lingers(node) ? [`late deletes that use ${declaration}`] : []),
    ];
  };
  const atWork = decisions.filter(isAtWork);
  const targets = atWork.filter(({ details }) => selection.names(details!.address));
  const involved = involvedInApply(inputs.blueprint, atWork);
  const blocks = [...selection.touched].flatMap((block) => (involved.has(block) ? waits.get(block)! : []));
  const reached = reachable<Node>([...targets.map((target) => oldObjects.get(target) ?? target), ...blocks], edges);
  const kept = decisions.map((decision) => {
    if (decision.action === "no-op" || decision.action === "open") return decision;
    if (!reached.has(decision)) return { ...decision, skipped: true };
    const stays = decision.action === "create-then-delete" && !reached.has(oldObjects.get(decision)!);
    return stays ? { ...decision, leavesDeposed: true } : decision;
  });
  return withWarning(decisions, kept, "No target waits for these", "To change them now, target them too.");
}

/**
 * When `-exclude` takes some instances of a block and others change, OpenTofu deletes no old object that was to outlive
 * those changes. The instances that were left out may still use it.
 */
export function keepForExcluded({ selection }: Scope, decisions: readonly Decision[]): Result<readonly Decision[]> {
  const siblings = decisions.filter(({ block, action }) => block && selection.touched.has(block) && action !== "no-op");
  const used = new Set(siblings.flatMap(({ dependencies = [] }) => dependencies));
  const kept = decisions.map((decision) => {
    if (!lingers(decision) || !used.has(decision.declaration)) return decision;
    return decision.action === "delete" ? { ...decision, skipped: true } : { ...decision, leavesDeposed: true };
  });
  return withWarning(decisions, kept, "An excluded instance may use these", "The next whole apply deletes them.");
}

/** The declarations that OpenTofu's apply looks at. A block with no work on it counts only if something else needs it. */
export function involvedInApply(
  { root, declarations }: Blueprint,
  work: readonly Decision[],
): ReadonlySet<Declaration> {
  return reachable<Declaration>(
    [
      ...work.flatMap(({ block }) => block ?? []),
      ...[...root.outputs.values()].flatMap(({ needs }) => needs.filter(({ kind }) => kind !== "resource")),
      ...declarations.filter(({ kind }) => kind === "check"),
    ],
    ({ needs }) => needs,
  );
}

const MOST_NAMED = 20;

function withWarning(
  planned: readonly Decision[],
  kept: readonly Decision[],
  reason: string,
  remedy: string,
): Result<readonly Decision[]> {
  const names = kept
    .filter((decision, at) => decision !== planned[at])
    .map(({ address, skipped }) => `  ${address}${skipped ? "" : " (its old object, which stays deposed)"}`);
  if (names.length === 0) return { value: kept, diagnostics: [] };
  const more = names.length > MOST_NAMED ? `\n  and ${names.length - MOST_NAMED} more` : "";
  const detail = `${reason}, so applying this plan leaves them as they are:\n${names.slice(0, MOST_NAMED).join("\n")}${more}\n\n${remedy}`;
  return { value: kept, diagnostics: [warning("Some planned changes will not be made", detail)] };
}
