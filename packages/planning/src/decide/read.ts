import { BUILTIN_PROVIDER } from "@yuba/addresses";
import type { Desired, Instance } from "@yuba/evaluator";
import { Activity, openEphemeral, placeholderFor, readData, sensitivePaths, toStored } from "@yuba/lifecycle";
import type { Conversation } from "@yuba/lifecycle";
import type { ActionReason } from "@yuba/plans";
import { blockType, markSensitive } from "@yuba/providers";
import { identical, mark, nullValue, unknownAsNull, unmarkDeep, valueAt, walk, type Value } from "@yuba/values";
import type { Decision } from "../decision.js";
import { valueAsStored } from "../prior/objects.js";
import type { Scope } from "../scope.js";
import { decisionFor, defer, placeOf, type Finding } from "./finding.js";

/** Whether a change is pending on something that an instance may be read only after. */
export type HeldBack = (instance: Instance, config: Value) => Promise<boolean>;

/** Reads a data source or opens an ephemeral resource now, or decides to when the plan is applied. */
export async function decideRead(scope: Scope, isHeldBack: HeldBack, desired: Desired): Promise<Finding> {
  const { instance, provider, schema } = desired;
  const conversation = await scope.connections.converse(placeOf(desired), schema, await desired.meta());
  const config = conversation && (await desired.check("precondition")) && (await desired.config());
  if (!config) return {};

  const now = instance.address.mode === "data" ? readNow : openNow;
  const finding = !config.whollyKnown
    ? (asReadEarlier(scope, desired) ?? postpone(scope, desired, config, "read_because_config_unknown"))
    : (await isHeldBack(instance, config))
      ? postpone(scope, desired, config, "read_because_dependency_pending")
      : await scope.slots.run(provider.source, instance.name, 0, () => now(scope, desired, conversation, config));
  if (!finding?.resolution || finding.deferred) return finding ?? {};
  return (await desired.check("postcondition", finding.resolution.value))
    ? finding
    : { ...finding, resolution: undefined };
}

/**
 * Whether a data source's arguments differ from those of its last read. If they come from a provisional result, what
 * they name may not exist yet. A remote state is always read, since that is how its own changes are foreseen.
 */
export function asksSomethingNew(scope: Scope, instance: Instance, config: Value): boolean {
  if (instance.address.mode !== "data" || instance.declaration.resource.providerSource === BUILTIN_PROVIDER)
    return false;
  const stored = valueAsStored(scope, instance);
  const before = stored && unmarkDeep(stored);
  let differs = false;
  walk(unmarkDeep(config), (value, path) => {
    if (value.kind !== "string" && value.kind !== "number" && value.kind !== "bool") return;
    const old = before && valueAt(before, path);
    differs ||= !old || !identical(old, value);
  });
  return differs;
}

/** With `later`, it is something to do again or at last when applying. An ephemeral resource always is. */
function decide(
  scope: Scope,
  desired: Desired,
  later?: { readonly after: Value; readonly config: Value; readonly reason: ActionReason },
): Decision | undefined {
  if (scope.purpose === "refresh") return undefined;
  const place = placeOf(desired);
  const before = nullValue(blockType(desired.schema.block));
  const blank = { before, after: before, replacePaths: [] };
  if (place.address.mode === "ephemeral") return decisionFor(scope, place, "open", blank, { desired });
  if (!later) return decisionFor(scope, place, "no-op", undefined, { desired });
  const { after, reason, config } = later;
  const configuredSensitive = sensitivePaths(config).map(({ path }) => path);
  return decisionFor(scope, place, "read", { ...blank, after, reason, configuredSensitive }, { desired });
}

/** A configuration that uses `timestamp()` is unknown in every round, so an earlier round's result stands. */
function asReadEarlier(scope: Scope, desired: Desired): Finding | undefined {
  const value = scope.settled.has(desired.instance.name) ? valueAsStored(scope, desired.instance) : undefined;
  return value && { decision: decide(scope, desired), resolution: { value } };
}

function postpone(scope: Scope, desired: Desired, config: Value, reason: ActionReason): Finding {
  const prior = { place: placeOf(desired) };
  if (scope.purpose === "refresh") return { prior, resolution: {} };
  const { address } = desired.instance;
  const heldBack = config.whollyKnown;
  let value = markSensitive(placeholderFor(desired.schema, config), desired.schema.block);
  if (address.mode === "ephemeral") {
    value = mark(value, "ephemeral");
    scope.inputs.onProgress?.({
      type: "postponed",
      task: { action: "open", phase: "plan", address },
      reason: heldBack ? "pending dependencies" : "unknown configuration",
    });
  }
  const decision = { ...decide(scope, desired, { after: value, config, reason })!, heldBack };
  return { prior, decision, resolution: { value } };
}

async function readNow(scope: Scope, desired: Desired, conversation: Conversation, config: Value): Promise<Finding> {
  const { instance, schema } = desired;
  const { address, name, declaration } = instance;
  const visible = (value: Value): Value => markSensitive(value, schema.block);
  const outcome = await scope.memory.recall(name, [config], () =>
    Activity.around(
      scope.inputs.onProgress,
      { action: "read", phase: "plan", address },
      () => readData(conversation, config),
      ({ value }) => value && visible(value),
    ),
  );
  if (!desired.reportRead(outcome.diagnostics)) return {};
  if (outcome.deferred) return defer(desired, outcome.deferred);
  if (outcome.provisional && outcome.value) {
    const later = { after: visible(outcome.value), config, reason: "read_because_dependency_pending" } as const;
    return {
      prior: { place: placeOf(desired) },
      decision: decide(scope, desired, later),
      resolution: { value: later.after },
      provisional: true,
    };
  }

  // Only in a check block does a read that failed get this far.
  const result = outcome.value ?? placeholderFor(schema, config);
  const live = { value: unknownAsNull(result) };
  const again = { after: visible(result), config, reason: "read_because_check_nested" } as const;
  return {
    prior: { place: placeOf(desired), object: { live, stored: toStored(live, schema) } },
    decision: decide(scope, desired, declaration.resource.check === undefined ? undefined : again),
    resolution: { value: visible(live.value) },
  };
}

async function openNow(scope: Scope, desired: Desired, conversation: Conversation, config: Value): Promise<Finding> {
  const progress = { phase: "plan", address: desired.instance.address, listener: scope.inputs.onProgress } as const;
  const { value: lease, diagnostics, deferred } = await openEphemeral(conversation, config, progress);
  desired.report(diagnostics);
  if (!lease) return deferred ? defer(desired, deferred) : {};
  return {
    decision: decide(scope, desired),
    resolution: { value: lease.value },
    close: async () => desired.report(await lease.close()),
  };
}
