import { formatDeclaration } from "@yuba/addresses";
import { warningOf, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { DeferredChange } from "@yuba/plans";
import type { State } from "@yuba/state";
import { deferralOf, type Decision } from "../decision.js";
import type { Scope } from "../scope.js";

export interface Decided {
  readonly decisions: readonly Decision[];
  readonly deferred: readonly DeferredChange[];
}

const CHANGES_NOTHING: ReadonlySet<string> = new Set(["no-op", "read", "open"]);

/** An object whose change is deferred still uses what it did, so what can outlast this plan does. */
export function holdBackDeletes(scope: Scope, prior: State["instances"], found: Decided): Result<Decided> {
  if (found.deferred.length === 0) return { value: found, diagnostics: [] };
  const users = undecidedUsers(scope, prior, found.decisions);
  const waits = ({ action, declaration }: Decision): boolean => action === "delete" && users.has(declaration);
  const held = found.decisions.filter(waits);
  const decisions = found.decisions
    .filter((decision) => !waits(decision))
    .map((decision) => (users.has(decision.declaration) ? { ...decision, leavesDeposed: true } : decision));
  const deferred = [...found.deferred, ...held.map(({ details }) => deferralOf(details!, "deferred_prereq"))];
  const stalled = decisions.every(({ action }) => CHANGES_NOTHING.has(action));
  return { value: { decisions, deferred }, diagnostics: stalled ? nameKnot(scope, decisions, held, users) : [] };
}

/** For each block, an object that depends on it and that this plan takes in but has not decided about. */
function undecidedUsers(
  { selection, inputs }: Scope,
  prior: State["instances"],
  decisions: readonly Decision[],
): ReadonlyMap<string, string> {
  const decided = new Set(decisions.flatMap(({ address, deposed }) => (deposed ? [] : address)));
  const users = new Map<string, string>();
  for (const [name, { address, current }] of prior) {
    const declaration = inputs.blueprint.resources.get(formatDeclaration(address));
    if (decided.has(name) || !(declaration ? selection.takes(declaration, address) : selection.names(address)))
      continue;
    for (const dependency of current?.dependencies ?? []) users.set(dependency, name);
  }
  return users;
}

/** With nothing else left to do, a read that waits for a delete which itself waits will do so in every later plan. */
function nameKnot(
  { relations }: Scope,
  decisions: readonly Decision[],
  held: readonly Decision[],
  users: ReadonlyMap<string, string>,
): Diagnostic[] {
  const doomed = new Map(held.map(({ declaration, address }) => [declaration, address]));
  for (const block of new Set(decisions.flatMap(({ heldBack, block }) => (heldBack ? block! : [])))) {
    const awaited = relations.heldBackBy(block).find(({ address }) => doomed.has(address));
    if (!awaited) continue;
    const [object, user] = [doomed.get(awaited.address), users.get(awaited.address)];
    const detail = `${block.address} is read only after ${object} is deleted. That must wait for ${user}, which depends on it, and which is deferred until more is known.\n\nMake the change in two steps: first move or remove what uses ${object}, and then remove it.`;
    return [warningOf("no-progress", "Deferred changes wait for each other", detail, block.range)];
  }
  return [];
}
