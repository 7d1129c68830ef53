import { formatAddress, formatDeclaration, formatResource } from "@yuba/addresses";
import { reachable, reversed, type Edges } from "@yuba/dag";
import { error } from "@yuba/diagnostics";
import type { Declaration, Desired, ImportTarget, Instance, Resolution, ResourceDeclaration } from "@yuba/evaluator";
import {
  Activity,
  planObject,
  sensitivePaths,
  type Conversation,
  type Outcome,
  type PlannedObject,
} from "@yuba/lifecycle";
import type { Action, ActionReason, ResourceChange } from "@yuba/plans";
import { blockType, markSensitive } from "@yuba/providers";
import { compareStrings, containsMark, identical, nullValue, unknownValue, valueAt } from "@yuba/values";
import { allowsDestroy } from "./deletes.js";
import { workFor } from "./graph/from-plan.js";
import { importPrior, importTargetOf } from "./imports.js";
import type { Pass } from "./pass.js";
import { annotate, loadPrior, type Place, type Prior } from "./prior.js";
import { remember } from "./remember.js";

/** Plans one instance of a managed resource that the configuration asks for. */
export async function planManaged(pass: Pass, instance: Instance): Promise<Resolution | undefined> {
  const desired = await instance.desire();
  if (!desired) return undefined;
  const reason = await pass.reasonToDefer(desired);
  if (reason) return pass.defer(instance, reason);
  const importing = await importTargetOf(pass, instance);
  const conversation = importing && (await pass.converseAbout(desired));
  if (!conversation) return undefined;
  return pass.planning.slots.run(desired.provider.source, instance.name, 0, async () => {
    const { address, name } = instance;
    const place = { address, name, provider: desired.provider };
    const loaded = await priorOf(pass, desired, place, conversation, importing.target);
    if (!desired.report(loaded.diagnostics)) return undefined;
    if (loaded.deferred) return pass.defer(instance, loaded.deferred);
    if (pass.options.purpose !== "refresh")
      return planChange(pass, desired, place, conversation, loaded.value, importing.target);
    const absent = pass.planning.options.adopt && unknownValue(blockType(desired.schema.block));
    const value = loaded.value ? markSensitive(loaded.value.live.value, desired.schema.block) : absent;
    return (await desired.check("precondition")) && (await desired.check("postcondition", value))
      ? { value }
      : undefined;
  });
}

async function priorOf(
  pass: Pass,
  desired: Desired,
  place: Place,
  conversation: Conversation,
  target: ImportTarget | undefined,
): Promise<Outcome<Prior>> {
  const { options } = pass.planning;
  const { declaration, name } = desired.instance;
  const stored = pass.instances.get(name)?.current;
  const loaded = target
    ? await importPrior(pass, place, conversation, target, desired)
    : stored
      ? await loadPrior(pass, place, conversation, stored)
      : { diagnostics: [] };
  if (!loaded.value || options.adopt) return loaded;

  // Until the object is changed it may depend on what it did before as well as on what it is going to.
  const old = loaded.value.stored;
  const dependencies =
    !target && pass.options.refreshes(name)
      ? union(pass.once(unreversedDependencies, declaration), old.dependencies)
      : old.dependencies;
  const createBeforeDestroy = createsBeforeDestroying(pass, declaration);
  if (dependencies.length !== old.dependencies.length || createBeforeDestroy !== old.createBeforeDestroy)
    pass.refreshChangedState = true;
  const skipDestroy = !declaration.resource.destroy || undefined;
  return { ...loaded, value: annotate(pass, place, loaded.value, { dependencies, createBeforeDestroy, skipDestroy }) };
}

/** Without those whose objects still depend on this block: recording both ways round would lose which was true. */
function unreversedDependencies(pass: Pass, declaration: ResourceDeclaration): readonly string[] {
  const all = pass.planning.relations.dependencies(declaration);
  const recorded = pass.once(recordedDependencies, pass);
  const own = recorded.dependencies.get(declaration.address);
  if (all.every((name) => own?.has(name))) return all;
  const dependents = reachable([declaration.address], recorded.dependents);
  return all.filter((name) => !dependents.has(name));
}

/** What the stored objects of each block depend on. */
function recordedDependencies({ options }: Pass): {
  dependencies: ReadonlyMap<string, ReadonlySet<string>>;
  dependents: Edges<string>;
} {
  const recorded = new Map<string, Set<string>>();
  for (const { address, current, deposed } of options.moves.instances.values()) {
    const name = formatDeclaration(address);
    const names = recorded.get(name) ?? recorded.set(name, new Set()).get(name)!;
    for (const object of [current, ...deposed.values()])
      object?.dependencies.forEach((dependency) => names.add(dependency));
  }
  return { dependencies: recorded, dependents: reversed(recorded.keys(), (name) => [...recorded.get(name)!]) };
}

function union(a: readonly string[], b: readonly string[]): readonly string[] {
  return a.length === b.length && a.every((name, at) => name === b[at])
    ? a
    : [...new Set([...a, ...b])].sort(compareStrings);
}

async function planChange(
  pass: Pass,
  desired: Desired,
  place: Place,
  conversation: Conversation,
  prior: Prior | undefined,
  target: ImportTarget | undefined,
): Promise<Resolution | undefined> {
  const { relations, inputs } = pass.planning;
  const { instance, schema, provider } = desired;
  const { address, name, declaration } = instance;
  const triggered = await isTriggered(pass, desired);
  const config = triggered !== undefined && (await desired.check("precondition")) && (await desired.config());
  if (!config) return undefined;

  const { ignoreChanges } = declaration.resource;
  const requested = pass.once(requestedReplacements, pass).has(name);
  const usable = prior?.stored.tainted ? undefined : prior?.live;
  const request = {
    prior: usable,
    config,
    replace: requested || triggered,
    ignoreChanges: ignoreChanges === "all" ? ignoreChanges : ignoreChanges.map(({ path }) => path),
  };
  const outcome = await remember(pass, name, [usable?.value, config, request.replace], () =>
    Activity.around(inputs.onProgress, { action: "plan", phase: "plan", address }, () =>
      planObject(conversation, request),
    ),
  );
  if (!desired.report(outcome.diagnostics)) return undefined;
  if (!outcome.value) return pass.defer(instance, outcome.deferred!);

  const planned = outcome.value;
  const action =
    prior && (planned.action === "replace" || planned.action === "create")
      ? replacement(pass, instance)
      : (planned.action as Action);
  const change: ResourceChange = {
    address,
    provider,
    action,
    reason: reasonFor(planned, { triggered, requested, tainted: prior?.stored.tainted }),
    before: prior ? markSensitive(prior.live.value, schema.block) : nullValue(blockType(schema.block)),
    after: planned.value,
    replacePaths: planned.replacePaths,
    private: planned.private,
    configuredSensitive: planned.action === "replace" ? sensitivePaths(config).map(({ path }) => path) : undefined,
    validated: config.whollyKnown && !containsMark(config, "ephemeral"),
    importing: target && { id: target.id, identity: target.identity },
  };
  pass.addChange(name, change);
  if (action.includes("delete") && !(await allowsDestroy(pass, declaration, address))) return undefined;
  const settled =
    prior && action === "no-op"
      ? annotate(pass, place, prior, { dependencies: relations.dependencies(declaration) })
      : prior;
  pass.work.push(workFor(pass, name, change, { desired, stored: settled?.stored }));
  return (await desired.check("postcondition", planned.value)) ? { value: planned.value } : undefined;
}

function requestedReplacements({ planning }: Pass): ReadonlySet<string> {
  return new Set(planning.options.replace?.map(formatAddress));
}

/** A block that the plan leaves out passes nothing on. */
function heirsOfCarefulBlocks({ planning, options: { selection } }: Pass): ReadonlySet<Declaration> {
  const blocks = [...planning.inputs.blueprint.resources.values()];
  return planning.relations.heirsOf(
    blocks.filter((block) => block.resource.createBeforeDestroy && selection.wants(block)),
  );
}

function createsBeforeDestroying(pass: Pass, declaration: ResourceDeclaration): boolean {
  return declaration.resource.createBeforeDestroy || pass.once(heirsOfCarefulBlocks, pass).has(declaration);
}

function replacement(pass: Pass, { declaration }: Instance): Action {
  if (!declaration.resource.destroy) return "forget-then-create";
  return createsBeforeDestroying(pass, declaration) ? "create-then-delete" : "delete-then-create";
}

function reasonFor(
  { action }: PlannedObject,
  why: { triggered?: boolean; requested: boolean; tainted?: boolean },
): ActionReason | undefined {
  if (why.triggered) return "replace_by_triggers";
  if (why.tainted) return "replace_because_tainted";
  if (action !== "replace") return undefined;
  return why.requested ? "replace_by_request" : "replace_because_cannot_update";
}

/** Whether `replace_triggered_by` fires. Nothing after a mistake. */
async function isTriggered(pass: Pass, desired: Desired): Promise<boolean | undefined> {
  if (desired.instance.declaration.resource.replaceTriggeredBy.length === 0) return false;
  const triggers = await desired.triggers();
  for (const { address, everyInstance, path, range } of triggers ?? []) {
    if (!everyInstance && (await pass.evaluator.find(address)) === "no-key") {
      return void pass.report([
        error("Invalid replace_triggered_by expression", `There is no instance ${formatAddress(address)}.`, range),
      ]);
    }
    if (!pass.disturbed.has(formatResource(address))) continue;
    if (everyInstance && path.length === 0) return true;
    const name = formatAddress(address);
    const change = pass.changes.get(name);
    // An object that had vanished and is made again is a new one, just as if it were replaced.
    const old =
      change?.action === "create" ? pass.vanished.get(name) : change?.action === "no-op" ? undefined : change?.before;
    if (!change || !old) continue;
    const [before, after] = [valueAt(old, path), valueAt(change.after, path)];
    if (path.length === 0 || (before && after ? !identical(before, after) : before !== after)) return true;
  }
  return triggers && false;
}
