// How a session treats the files that it keeps on this machine.
import { Doubts } from "../journal/doubts.js";
import { pathsOf } from "../journal/location.js";
import type { OpenStateOptions } from "./types.js";

export function journalDirectories({ store, journalDirectory = [] }: OpenStateOptions): readonly string[] {
  return store.transient ? [] : [journalDirectory].flat();
}

/** People choose a remote backend to keep secrets off this machine, so what no cipher protects is sealed. */
export function mustSeal({ store, cipher }: OpenStateOptions): boolean {
  return store.path === undefined && (!cipher || cipher.writesPlain === true);
}

const doubtsInMemory = new WeakMap<object, Map<string, Doubts>>();

export function doubtsOf(options: OpenStateOptions): Doubts {
  const { store, cipher, owner = store } = options;
  const doubts = new Doubts(pathsOf(store, journalDirectories(options), "doubts"), cipher);
  if (journalDirectories(options).length > 0) return doubts;
  const byStore = doubtsInMemory.get(owner) ?? new Map<string, Doubts>();
  doubtsInMemory.set(owner, byStore);
  if (!byStore.has(store.id)) byStore.set(store.id, doubts);
  return byStore.get(store.id)!;
}
