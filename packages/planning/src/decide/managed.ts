import type { Desired, ImportTarget } from "@yuba/evaluator";
import { Activity, planObject, sensitivePaths } from "@yuba/lifecycle";
import type { Conversation, Outcome, PlannedObject } from "@yuba/lifecycle";
import { blockType, markSensitive } from "@yuba/providers";
import { containsMark, nullValue, unknownValue, type Value } from "@yuba/values";
import { deletes } from "../decision.js";
import { importPrior, importTargetOf } from "../prior/imports.js";
import { loadPrior, withNotes, type Prior } from "../prior/objects.js";
import type { Scope } from "../scope.js";
import { chooseAction } from "./action.js";
import { decisionFor, defer, placeOf, type Finding } from "./finding.js";
import { checkPreventDestroy } from "./removal.js";
import { isTriggered, type Disturbances } from "./triggers.js";

/** One instance on its way to a decision. */
interface Subject {
  readonly desired: Desired;
  readonly conversation: Conversation;
  readonly target: ImportTarget | undefined;
}

/** Decides about one instance of a managed resource that the configuration asks for. */
export async function decideManaged(scope: Scope, disturbances: Disturbances, desired: Desired): Promise<Finding> {
  const place = placeOf(desired);
  const importing = await importTargetOf(scope, desired.instance);
  const conversation = importing && (await scope.connections.converse(place, desired.schema, await desired.meta()));
  if (!conversation) return {};
  const subject = { desired, conversation, target: importing.target };
  const finding = await scope.slots.run(place.provider.source, place.name, 0, async (): Promise<Finding> => {
    const { value: prior, diagnostics, deferred } = await priorOf(scope, subject);
    if (!desired.report(diagnostics)) return {};
    if (deferred) return defer(desired, deferred);
    const rest =
      scope.purpose === "refresh"
        ? judgeAsItIs(scope, desired, prior)
        : decideChange(scope, disturbances, subject, prior);
    return { prior, ...(await rest) };
  });
  return finding ?? {};
}

/** The object as it is now, with the notes that its block gives it. */
async function priorOf(scope: Scope, { desired, conversation, target }: Subject): Promise<Outcome<Prior>> {
  const { declaration, name } = desired.instance;
  const stored = scope.moves.instances.get(name)?.current;
  const loaded = target
    ? await importPrior(scope, placeOf(desired), conversation, target, desired)
    : stored && (await loadPrior(scope, placeOf(desired), conversation, stored));
  const prior = loaded?.value;
  if (!prior?.object || scope.options.adopt) return loaded ?? { diagnostics: [] };

  const old = prior.object.stored;
  const dependencies =
    target || prior.unread ? old.dependencies : scope.history.refreshedDependencies(declaration, old);
  const createBeforeDestroy = scope.createFirst.has(declaration);
  const changed =
    prior.changed || dependencies.length !== old.dependencies.length || createBeforeDestroy !== old.createBeforeDestroy;
  const skipDestroy = !declaration.resource.destroy || undefined;
  return { ...loaded!, value: withNotes({ ...prior, changed }, { dependencies, createBeforeDestroy, skipDestroy }) };
}

async function judgeAsItIs({ options }: Scope, desired: Desired, prior: Prior | undefined): Promise<Finding> {
  const { block } = desired.schema;
  const absent = options.adopt && unknownValue(blockType(block));
  const value = prior?.object ? markSensitive(prior.object.live.value, block) : absent;
  const holds = (await desired.check("precondition")) && (await desired.check("postcondition", value));
  return holds ? { resolution: { value } } : {};
}

async function decideChange(
  scope: Scope,
  disturbances: Disturbances,
  subject: Subject,
  prior: Prior | undefined,
): Promise<Finding> {
  const { desired, target } = subject;
  const { address, name, declaration } = desired.instance;
  const { block } = desired.schema;
  const { value: fires, diagnostics } = await isTriggered(scope.evaluator, disturbances, desired);
  const config = fires !== undefined && (await desired.check("precondition")) && (await desired.config());
  if (!config) return { diagnostics };

  const { live, stored } = prior?.object ?? {};
  const before = live ? markSensitive(live.value, block) : nullValue(blockType(block));
  const settled = live !== undefined && scope.settled.has(name);
  const [triggered, requested] = [fires && !settled, scope.requested.has(name)];
  const outcome: Outcome<PlannedObject> = settled
    ? { value: { action: "no-op", value: before, replacePaths: [] }, diagnostics: [] }
    : await askProvider(scope, subject, prior, config, requested || triggered);
  if (!desired.report(outcome.diagnostics)) return {};
  const planned = outcome.value;
  if (!planned) return defer(desired, outcome.deferred!);

  const { action, reason } = chooseAction({
    planned: planned.action,
    tainted: stored?.tainted,
    triggered,
    requested,
    createFirst: scope.createFirst.has(declaration),
    forgets: !declaration.resource.destroy,
  });
  const details = {
    reason,
    before,
    after: planned.value,
    replacePaths: planned.replacePaths,
    private: planned.private,
    configuredSensitive: planned.action === "replace" ? sensitivePaths(config).map(({ path }) => path) : undefined,
    validated: config.whollyKnown && !containsMark(config, "ephemeral"),
    importing: target && { id: target.id, identity: target.identity },
  };
  const decision = decisionFor(scope, placeOf(desired), action, details, { desired, stored });
  const objections = deletes(decision) ? await checkPreventDestroy(scope, declaration, address) : [];
  if (objections?.length !== 0) return { decision, diagnostics: objections };
  const holds = await desired.check("postcondition", planned.value);
  return {
    decision,
    resolution: holds ? { value: planned.value } : undefined,
    // An object that needs no change already depends on just what its block does.
    ...(prior &&
      action === "no-op" && {
        prior: withNotes(prior, { dependencies: scope.history.configuredDependencies(declaration) }),
      }),
  };
}

function askProvider(
  { memory, inputs }: Scope,
  { desired, conversation }: Subject,
  prior: Prior | undefined,
  config: Value,
  replace: boolean,
): Promise<Outcome<PlannedObject>> {
  const { address, name, declaration } = desired.instance;
  const { ignoreChanges: ignored } = declaration.resource;
  const ignoreChanges = ignored === "all" ? ignored : ignored.map(({ path }) => path);
  const usable = prior?.object?.stored.tainted ? undefined : prior?.object?.live;
  return memory.recall(name, [usable?.value, config, replace], () =>
    Activity.around(inputs.onProgress, { action: "plan", phase: "plan", address }, () =>
      planObject(conversation, { prior: usable, config, replace, ignoreChanges }),
    ),
  );
}
