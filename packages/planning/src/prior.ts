import type { InstanceAddress, ProviderAddress } from "@yuba/addresses";
import { hasErrors } from "@yuba/diagnostics";
import {
  Activity,
  identifierOf,
  refreshObject,
  toStored,
  upgradeObject,
  type Conversation,
  type LiveObject,
  type Outcome,
} from "@yuba/lifecycle";
import { markSensitive, type ProviderDiagnostic } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import { identical, nullValue, type Value } from "@yuba/values";
import type { Pass } from "./pass.js";

/** Where an object is kept. */
export interface Place {
  readonly address: InstanceAddress;
  readonly name: string;
  readonly provider: ProviderAddress;
  readonly deposed?: string;
}

export interface Prior {
  readonly live: LiveObject;
  readonly stored: StoredObject;
}

/** Puts an object in the prior state, under the present schema. */
export function keep(
  pass: Pass,
  place: Place,
  { schema }: Conversation,
  live: LiveObject,
  bookkeeping: Parameters<typeof toStored>[2],
): Prior {
  const stored = toStored(live, schema, bookkeeping);
  pass.planning.upgraded.set(stored, live);
  pass.store(place.address, place.name, place.provider, stored, place.deposed);
  return { live, stored };
}

/** Changes only what the state notes about an object. */
export function annotate(pass: Pass, place: Place, { live, stored: old }: Prior, notes: Partial<StoredObject>): Prior {
  const stored = { ...old, ...notes };
  pass.planning.upgraded.set(stored, live);
  pass.store(place.address, place.name, place.provider, stored, place.deposed);
  return { live, stored };
}

/** Upgrades a stored object and refreshes it, and notes any drift. With no value and no error, it is gone. */
export async function loadPrior(
  pass: Pass,
  place: Place,
  conversation: Conversation,
  stored: StoredObject,
): Promise<Outcome<Prior>> {
  const { upgraded, answers, inputs } = pass.planning;
  const { address, name, deposed } = place;
  const origin = pass.options.moves.origins.get(name);
  const movedFrom =
    origin && origin.address.type !== address.type
      ? { provider: origin.provider.source, type: origin.address.type }
      : undefined;
  const known = upgraded.get(stored);
  const upgrade = known ? { value: known, diagnostics: [] } : await upgradeObject(conversation, stored, movedFrom);
  const before = upgrade.value;
  if (!before) return { ...upgrade, value: undefined };
  upgraded.set(stored, before);
  if (movedFrom) pass.converted.add(name);

  let refresh: Outcome<LiveObject> = { value: before, diagnostics: [] };
  if (pass.options.refreshes(name)) {
    const task = { action: "refresh", phase: "plan", address, deposed, id: identifierOf(before.value) } as const;
    refresh =
      answers?.refreshed.get(stored) ??
      (await Activity.around(
        inputs.onProgress,
        task,
        () => refreshObject(conversation, before),
        ({ value }) => value?.value,
      ));
    answers?.refreshed.set(stored, refresh);
  } else pass.skippedRefreshes++;
  const diagnostics: ProviderDiagnostic[] = [...upgrade.diagnostics, ...refresh.diagnostics];
  if (hasErrors(diagnostics) || refresh.deferred) return { diagnostics, deferred: refresh.deferred };

  const after = refresh.value;
  const same = after !== undefined && identical(before.value, after.value);
  if (!same) pass.refreshChangedState = true;
  // An older state does not list what the schema says is sensitive.
  if (!deposed && !movedFrom && (!same || origin))
    noteDrift(pass, place, markSensitive(before.value, conversation.schema.block), after?.value, same);
  if (after) return { value: keep(pass, place, conversation, after, stored), diagnostics };
  if (!deposed) pass.vanished.set(name, before.value);
  pass.store(address, name, place.provider, undefined, deposed);
  return { diagnostics };
}

function noteDrift(
  pass: Pass,
  { address, name, provider }: Place,
  before: Value,
  after: Value | undefined,
  same: boolean,
): void {
  const action = same ? "no-op" : after ? "update" : "delete";
  const previousAddress = pass.options.moves.origins.get(name)?.address;
  pass.drift.push({
    address,
    previousAddress,
    provider,
    action,
    before,
    after: after ?? nullValue(before.type),
    replacePaths: [],
  });
}
