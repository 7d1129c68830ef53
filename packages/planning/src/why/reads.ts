import type { Plan } from "@yuba/plans";
import type { State, StoredObject } from "@yuba/state";
import { parseJson, stringifyJson, type Json } from "@yuba/values";

function membersOf({ attributes = "{}" }: StoredObject): ReadonlyMap<string, Json> {
  const json = parseJson(attributes);
  return json instanceof Map ? json : new Map();
}

/** A plan's `changedReads`. They can be told only while the stored state is at hand. */
export function changedReads(stored: State | undefined, { priorState }: Plan): Map<string, string[]> {
  const changed = new Map<string, string[]>();
  for (const [address, instance] of priorState.instances) {
    const [was, now] = [instance.address.mode === "data" && stored?.instances.get(address)?.current, instance.current];
    if (!was || !now || was.attributes === now.attributes) continue;
    const before = membersOf(was);
    const names = [...membersOf(now)].flatMap(([name, json]) =>
      stringifyJson(json) === stringifyJson(before.get(name) ?? null) ? [] : name,
    );
    if (names.length > 0) changed.set(address, names);
  }
  return changed;
}
