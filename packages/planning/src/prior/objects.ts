import { hasErrors } from "@yuba/diagnostics";
import type { Instance } from "@yuba/evaluator";
import { Activity, identifierOf, refreshObject, fromStored, toStored, upgradeObject } from "@yuba/lifecycle";
import type { Conversation, LiveObject, Outcome } from "@yuba/lifecycle";
import type { ResourceChange } from "@yuba/plans";
import { markSensitive } from "@yuba/providers";
import type { State, StoredInstance, StoredObject } from "@yuba/state";
import { identical, nullValue, type Value } from "@yuba/values";
import type { Place } from "../connections.js";
import type { Scope } from "../scope.js";

/** One object as it is now. */
export interface Prior {
  readonly place: Place;
  /** Absent if there is none, or none any more. */
  readonly object?: { readonly live: LiveObject; readonly stored: StoredObject };
  readonly drift?: ResourceChange;
  /** It is not what the state said. */
  readonly changed?: boolean;
  /** It was taken from the state without asking what it is like now. */
  readonly unread?: boolean;
  /** It moved from another type, and its provider has converted it. */
  readonly converted?: boolean;
}

/** Upgrades a stored object and refreshes it. There is no value after an error or a deferral. */
export async function loadPrior(
  { memory, moves, refreshes, inputs }: Scope,
  place: Place,
  conversation: Conversation,
  stored: StoredObject,
): Promise<Outcome<Prior>> {
  const { address, name, deposed, provider } = place;
  const origin = moves.origins.get(name);
  const converted = origin !== undefined && origin.address.type !== address.type;
  const known = memory.upgraded.get(stored);
  const movedFrom = converted ? { provider: origin.provider.source, type: origin.address.type } : undefined;
  const upgrade = known ? { value: known, diagnostics: [] } : await upgradeObject(conversation, stored, movedFrom);
  const old = upgrade.value;
  if (!old) return { ...upgrade, value: undefined };
  memory.upgraded.set(stored, old);

  const unread = !refreshes(name);
  const task = { action: "refresh", phase: "plan", address, deposed, id: identifierOf(old.value) } as const;
  const read = (): Promise<Outcome<LiveObject>> =>
    Activity.around(
      inputs.onProgress,
      task,
      () => refreshObject(conversation, old),
      ({ value }) => value?.value,
    );
  const refresh: Outcome<LiveObject> = unread ? { value: old, diagnostics: [] } : await memory.recall(stored, [], read);
  const diagnostics = [...upgrade.diagnostics, ...refresh.diagnostics];
  if (hasErrors(diagnostics) || refresh.deferred) return { diagnostics, deferred: refresh.deferred };

  const changed = !refresh.value || !identical(old.value, refresh.value.value);
  // Most objects are as they were, and one copy of each is enough.
  const live = refresh.value && (changed ? refresh.value : { ...refresh.value, value: old.value });
  const now = live && toStored(live, conversation.schema, stored);
  const object = now && {
    live,
    stored: now.attributes === stored.attributes ? { ...now, attributes: stored.attributes } : now,
  };
  const prior = { place, object, changed, unread, converted };
  if (deposed || converted || !(changed || origin)) return { value: prior, diagnostics };
  const drift: ResourceChange = {
    address,
    previousAddress: origin?.address,
    provider,
    action: !changed ? "no-op" : live ? "update" : "delete",
    // An older state does not list what the schema says is sensitive.
    before: markSensitive(old.value, conversation.schema.block),
    after: live?.value ?? nullValue(old.value.type),
    replacePaths: [],
  };
  return { value: { ...prior, drift }, diagnostics };
}

/** The same object, with other notes in the state. */
export function withNotes(prior: Prior, notes: Partial<StoredObject>): Prior {
  const { object } = prior;
  return object ? { ...prior, object: { ...object, stored: { ...object.stored, ...notes } } } : prior;
}

/** An instance's value as the state has it, for what refers to one that this walk leaves alone. */
export function valueAsStored(
  { moves, memory }: Scope,
  { name, declaration: { schema } }: Instance,
): Value | undefined {
  const stored = moves.instances.get(name)?.current;
  if (!stored || !schema) return undefined;
  const live = memory.upgraded.get(stored);
  return live ? markSensitive(live.value, schema.block) : fromStored(stored, schema);
}

const NO_DEPOSED: StoredInstance["deposed"] = new Map();

/** The instances of a state, with each object that was looked at as it is now. */
export function overlay(stored: State["instances"], priors: Iterable<Prior>): State["instances"] {
  const instances = new Map(stored);
  for (const { place, object } of priors) {
    const { address, name, provider, deposed: key } = place;
    let { current, deposed } = instances.get(name) ?? { deposed: NO_DEPOSED };
    if (key === undefined) current = object?.stored;
    else if (object) deposed = new Map(deposed).set(key, object.stored);
    else deposed = new Map([...deposed].filter(([other]) => other !== key));
    if (current || deposed.size > 0) instances.set(name, { address, provider, current, deposed });
    else instances.delete(name);
  }
  return instances;
}
