import { formatModule } from "@yuba/addresses";
import type { Desired, Instance, Resolution, ResourceDeclaration } from "@yuba/evaluator";
import {
  Activity,
  openEphemeral,
  placeholderFor,
  readData,
  sensitivePaths,
  toStored,
  type Conversation,
} from "@yuba/lifecycle";
import type { ActionReason } from "@yuba/plans";
import { blockType, markSensitive } from "@yuba/providers";
import { mark, nullValue, unknownAsNull, type Value } from "@yuba/values";
import { workFor } from "./graph/from-plan.js";
import { settleResource } from "./orphans.js";
import type { Pass } from "./pass.js";
import { remember } from "./remember.js";

/** Reads a data source or opens an ephemeral resource now, or plans to when the plan is applied. */
export async function planRead(pass: Pass, instance: Instance): Promise<Resolution | undefined> {
  const desired = await instance.desire();
  if (!desired) return undefined;
  const deferral = await pass.reasonToDefer(desired);
  if (deferral) return pass.defer(instance, deferral);
  const conversation = await pass.converseAbout(desired);
  const config = conversation && (await desired.check("precondition")) && (await desired.config());
  if (!config) return undefined;

  const reason = !config.whollyKnown
    ? "read_because_config_unknown"
    : (await isHeldBack(pass, instance))
      ? "read_because_dependency_pending"
      : undefined;
  const now = instance.address.mode === "data" ? readNow : openNow;
  const resolution = reason
    ? postpone(pass, desired, config, reason)
    : await pass.planning.slots.run(desired.provider.source, instance.name, 0, () =>
        now(pass, desired, conversation, config),
      );
  if (!resolution || resolution.deferred) return resolution;
  return (await desired.check("postcondition", resolution.value)) ? resolution : undefined;
}

async function isHeldBack(pass: Pass, { declaration, address }: Instance): Promise<boolean> {
  if (pass.options.purpose === "refresh" || pass.options.purpose === "destroy") return false;
  const { elsewhere, here } = await pass.once(pendingUpstream, declaration);
  const held = elsewhere || here.has(formatModule(address.module));
  if (held) pass.once(noteAwaited, declaration);
  return held;
}

function noteAwaited({ planning, awaited }: Pass, declaration: ResourceDeclaration): void {
  for (const { address } of planning.relations.heldBackBy(declaration)) awaited.add(address);
}

/** A change in the same module counts only in the same instance of it; one in another module counts wherever it is. */
async function pendingUpstream(
  pass: Pass,
  declaration: ResourceDeclaration,
): Promise<{ elsewhere: boolean; here: ReadonlySet<string> }> {
  const upstream = pass.planning.relations.heldBackBy(declaration);
  await Promise.all(upstream.map((other) => pass.once(settleResource, other)));
  const modulesOf = ({ address }: ResourceDeclaration): string[] => [...(pass.pending.get(address) ?? [])];
  return {
    elsewhere: upstream.some((other) => other.module !== declaration.module && pass.pending.has(other.address)),
    here: new Set(upstream.filter((other) => other.module === declaration.module).flatMap(modulesOf)),
  };
}

function visible({ instance, schema }: Desired, value: Value): Value {
  const marked = markSensitive(value, schema.block);
  return instance.address.mode === "ephemeral" ? mark(marked, "ephemeral") : marked;
}

/** Notes the instance for the graph, and with `later` as something to do again or at last when applying. */
function note(pass: Pass, desired: Desired, later?: { after: Value; config: Value; reason: ActionReason }): void {
  if (pass.options.purpose === "refresh") return;
  const { instance, provider, schema } = desired;
  const { address, name } = instance;
  const before = nullValue(blockType(schema.block));
  const common = { address, provider, before, after: before, replacePaths: [] };
  const change =
    address.mode === "ephemeral"
      ? ({ ...common, action: "open" } as const)
      : later &&
        ({
          ...common,
          action: "read",
          after: later.after,
          reason: later.reason,
          configuredSensitive: sensitivePaths(later.config).map(({ path }) => path),
        } as const);
  if (change) pass.addChange(name, change);
  pass.work.push(workFor(pass, name, change ?? { ...common, action: "no-op" }, { desired }));
}

function postpone(pass: Pass, desired: Desired, config: Value, reason: ActionReason): Resolution {
  const { address, name } = desired.instance;
  pass.store(address, name, desired.provider, undefined);
  if (pass.options.purpose === "refresh") return {};
  if (address.mode === "ephemeral") {
    const why = config.whollyKnown ? "pending dependencies" : "unknown configuration";
    pass.planning.inputs.onProgress?.({
      type: "postponed",
      task: { action: "open", phase: "plan", address },
      reason: why,
    });
  }
  const value = visible(desired, placeholderFor(desired.schema, config));
  note(pass, desired, { after: value, config, reason });
  return { value };
}

async function readNow(
  pass: Pass,
  desired: Desired,
  conversation: Conversation,
  config: Value,
): Promise<Resolution | undefined> {
  const { instance, schema, provider } = desired;
  const { address, name, declaration } = instance;
  const outcome = await remember(pass, name, [config], () =>
    Activity.around(
      pass.planning.inputs.onProgress,
      { action: "read", phase: "plan", address },
      () => readData(conversation, config),
      ({ value }) => value && visible(desired, value),
    ),
  );
  if (!desired.reportRead(outcome.diagnostics)) return undefined;
  if (outcome.deferred) return pass.defer(instance, outcome.deferred);

  // Only in a check block does a read that failed get this far.
  const result = outcome.value ?? placeholderFor(schema, config);
  pass.store(
    address,
    name,
    provider,
    toStored({ value: result }, schema, { tainted: false, dependencies: [], createBeforeDestroy: false }),
  );
  if (declaration.resource.check === undefined) note(pass, desired);
  else note(pass, desired, { after: visible(desired, result), config, reason: "read_because_check_nested" });
  return { value: visible(desired, unknownAsNull(result)) };
}

async function openNow(
  pass: Pass,
  desired: Desired,
  conversation: Conversation,
  config: Value,
): Promise<Resolution | undefined> {
  const { onProgress } = pass.planning.inputs;
  const about = { phase: "plan", address: desired.instance.address } as const;
  const {
    value: lease,
    diagnostics,
    deferred,
  } = await openEphemeral(conversation, config, { ...about, listener: onProgress });
  desired.report(diagnostics);
  if (!lease) return deferred && pass.defer(desired.instance, deferred);
  pass.closers.push(async () => {
    const closed = await Activity.around(onProgress, { action: "close", ...about }, async () => ({
      diagnostics: await lease.close(),
    }));
    desired.report(closed.diagnostics);
  });
  note(pass, desired);
  return { value: visible(desired, lease.value) };
}
