import type { LockInfo, StateStore } from "@yuba/state";

/**
 * A lock's description, byte for byte as OpenTofu would write it again after reading it: to release a DynamoDB lock,
 * it asks that the stored text equal its own.
 */
export function formatLock({ ID, Operation, Info, Who, Version, Created }: LockInfo, path: string): string {
  const time = Created.replace(/(\.\d*?)0+Z$/, "$1Z").replace(".Z", "Z");
  const json = JSON.stringify({ ID, Operation, Info, Who, Version, Created: time, Path: path });
  return json.replace(/[<>&\u2028\u2029]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** For a store that is not set up to lock: a run goes ahead, and a wish to break another run's lock is refused. */
export function withoutLock(store: StateStore, why: string): StateStore {
  const given = new Set<string>();
  return {
    ...store,
    async lock({ ID }) {
      given.add(ID);
      return ID;
    },
    async unlock(id) {
      if (!given.delete(id)) throw new Error(`${store.id} is never locked, since ${why}`);
    },
  };
}

export function noSuchLock(storeId: string, id: string, heldId: string | undefined): Error {
  const held = heldId ? `; its lock has the id ${JSON.stringify(heldId)}` : "";
  return new Error(`${storeId} has no lock with the id ${JSON.stringify(id)}${held}`);
}
