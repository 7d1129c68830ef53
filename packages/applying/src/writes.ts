import { formatDeclaration, formatResource } from "@yuba/addresses";
import { hasErrors } from "@yuba/diagnostics";
import type { Site } from "@yuba/execgraph";
import {
  applyObject,
  checkFinalPlan,
  deleteObject,
  identifierOf,
  planObject,
  toStored,
  type Activity,
} from "@yuba/lifecycle";
import { locateDiagnostics, type Provider } from "@yuba/providers";
import type { Intent } from "@yuba/state";
import type { Entry } from "./ledger.js";
import type { Addressed, FinalPlan, ObjectResult } from "./results.js";
import type { Run } from "./run.js";
import { lateDeferral, withConfig } from "./with-config.js";

/** Plans again now that every value is known, and holds the answer to the plan that was approved. */
export async function finalPlan(
  run: Run,
  site: Site,
  operands: Addressed & { readonly prior?: ObjectResult },
): Promise<FinalPlan | undefined> {
  const { desired, prior } = operands;
  const change = run.changeAt(site);
  return withConfig(run, site, operands, async (conversation, config) => {
    const { ignoreChanges: ignored } = desired.instance.declaration.resource;
    const ignoreChanges = ignored === "all" ? ignored : ignored.map(({ path }) => path);
    const {
      value: planned,
      diagnostics,
      deferred,
    } = await planObject(conversation, { prior: prior?.live, config, ignoreChanges, validated: change.validated });
    if (!desired.report(deferred ? [lateDeferral(site)] : diagnostics) || !planned) return undefined;
    const consistent = desired.report(
      checkFinalPlan(conversation, { action: prior ? "update" : "create", value: change.after }, planned),
    );
    return consistent ? { change, desired, conversation, config, prior, planned } : undefined;
  });
}

/** Announces a change, notes the intent and makes it, all within one slot. The wait for the journal's sync holds none. */
async function attempt<T>(
  run: Run,
  site: Site,
  source: string,
  intent: Intent,
  begin: () => Activity,
  work: () => Promise<T>,
): Promise<{ activity: Activity; outcome: T } | undefined> {
  return run.slots.run(source, site.subject, site.index, async () => {
    await run.safely(run.ledger.intend(intent));
    const makesRoom = intent.action === "delete" && run.changeAt(site).action !== "delete";
    if (!makesRoom) run.attempted.add(formatResource(intent.address));
    const activity = begin();
    return { activity, outcome: await work() };
  });
}

/** Records a result. It is announced as complete only by the caller, and so only once it is safe. */
async function record(run: Run, entry: Entry, intent: Intent | undefined, activity: Activity): Promise<void> {
  try {
    await run.safely(run.ledger.write(entry, intent));
  } catch (thrown) {
    activity.end(false);
    throw thrown;
  }
}

/** Creates or updates an object. `replaced` becomes deposed in the same record that adds its successor, if there is one. */
export async function writeObject(
  run: Run,
  site: Site,
  plan: FinalPlan,
  replaced?: ObjectResult,
): Promise<ObjectResult | undefined> {
  const { change, desired, conversation, config, prior, planned } = plan;
  const { address, name, declaration } = desired.instance;
  if (prior && planned.action === "no-op") {
    run.values.set(name, prior.live.value);
    return prior;
  }
  const action = prior ? "update" : "create";
  const id = identifierOf(prior?.live.value);
  const intent: Intent = { address, action, id: id?.value };
  const done = await attempt(
    run,
    site,
    change.provider.source,
    intent,
    () => run.begin({ action, address, id }),
    () => applyObject(conversation, { prior: prior?.live, config, planned }),
  );
  if (!done) return undefined;

  const {
    activity,
    outcome: { value: live, diagnostics, unanswered },
  } = done;
  const succeeded = desired.report(diagnostics);
  const provisions = !prior && declaration.resource.provisioners.some(({ when }) => when === "create");
  const stored =
    live &&
    toStored(live, desired.schema, {
      tainted: !prior && (!succeeded || provisions),
      ...change.recorded!,
      // After a failed update the object may still use whatever it did before.
      ...(!succeeded && prior?.stored && { dependencies: prior.stored.dependencies }),
    });
  const objects: Entry["objects"] = !stored
    ? []
    : replaced
      ? [
          [undefined, stored],
          [replaced.deposed, replaced.stored],
        ]
      : [[undefined, stored]];
  await record(run, { address, name, provider: change.provider, objects }, unanswered ? undefined : intent, activity);
  if (!live || !succeeded) {
    activity.end(false);
    await desired.check("postcondition", (live ?? prior?.live)?.value);
    return undefined;
  }
  run.values.set(name, live.value);
  if (!provisions) activity.end(true, live.value);
  return { change, live, stored, activity: provisions ? activity : undefined };
}

export async function removeObject(run: Run, site: Site, provider: Provider, object: ObjectResult): Promise<boolean> {
  const { change, live, stored, deposed } = object;
  const {
    address,
    provider: { source },
  } = change;
  const name = site.subject;
  const meta = await run.evaluator.deletionOf(address).meta(source);
  if (!meta) return false;
  const conversation = run.converse(site, provider, meta.value);
  const id = identifierOf(live.value);
  const intent: Intent = { address, action: "delete", deposed, id: id?.value };
  const plannedPrivate = change.action === "create-then-delete" ? undefined : change.private;
  const begin = (): Activity => object.activity ?? run.begin({ action: "delete", address, deposed, id });
  const done = await attempt(run, site, source, intent, begin, () => deleteObject(conversation, live, plannedPrivate));
  if (!done) return false;

  const {
    activity,
    outcome: { value: remains, diagnostics },
  } = done;
  run.report(
    locateDiagnostics(diagnostics, run.inputs.blueprint.resources.get(formatDeclaration(address))?.resource.body, name),
  );
  const gone = !hasErrors(diagnostics);
  const left = remains ? { ...stored, ...toStored(remains, conversation.schema, stored!) } : stored;
  await record(run, { address, name, objects: [[deposed, gone ? undefined : left]] }, intent, activity);
  activity.end(gone);
  return gone;
}
