import { sameInstance, sameState } from "../format/compare.js";
import { emptyState, type Doubt, type Snapshot, type State, type StoredInstance, type StoredObject } from "../model.js";
import { fingerprint } from "./checksum.js";
import type { JournalContent } from "./lines.js";
import { operationName, type JournalRecord, type Operation } from "./records.js";

export interface Replay {
  /** The stored snapshot itself, unless the journal adds to it. */
  readonly snapshot: Snapshot | undefined;
  /** The addresses whose confirmed results the store lacked and the snapshot has. */
  readonly recovered: readonly string[];
  /** Confirmed results that the snapshot lacks, because the store has moved on or the journal is damaged. */
  readonly unused: ReadonlyMap<string, StoredInstance | undefined>;
  /** The objects in those that the snapshot has under no address. */
  readonly lost: readonly Doubt[];
  readonly inFlight: readonly Operation[];
}

/** Whether the store holds the snapshot that the journal started from, or one that its writer sent. */
function isContinuedBy({ header, records }: JournalContent, stored: Snapshot | undefined): boolean {
  if (!header || !stored) return header?.serial === null;
  if (stored.lineage !== header.lineage) return false;
  const own = fingerprint(stored.state);
  return records.some((each) => each.kind === "snapshot" && each.serial === stored.serial && each.fingerprint === own);
}

/** Each record holds a whole instance, so laying them over any of the run's snapshots gives the same state. */
function layOver(state: State, records: readonly JournalRecord[]): State {
  const instances = new Map(state.instances);
  let { outputs, checks } = state;
  for (const record of records) {
    if (record.kind === "outputs") ({ outputs, checks } = record);
    if (record.kind !== "base" && record.kind !== "result") continue;
    if (record.instance) instances.set(record.address, record.instance);
    else instances.delete(record.address);
  }
  return { instances, outputs, checks };
}

function continued(journal: JournalContent, stored: Snapshot | undefined): Snapshot | undefined {
  if (!isContinuedBy(journal, stored)) return stored;
  const state = layOver(stored?.state ?? emptyState, journal.records);
  if (sameState(state, stored?.state ?? emptyState)) return stored;
  // As high as any snapshot that was sent, so that pushing an errored.tfstate afterwards is seen to change nothing.
  let serial = (stored?.serial ?? 0) + 1;
  for (const record of journal.records) if (record.kind === "snapshot") serial = Math.max(serial, record.serial);
  return { state, lineage: journal.header!.lineage, serial };
}

/** Nothing if it has none, or if it is a secret. */
function idOf({ attributes, flatAttributes, sensitivePaths }: StoredObject): string | undefined {
  if (sensitivePaths.some(([first]) => !first || (first.kind === "attribute" && first.name === "id"))) return undefined;
  const id = attributes ? (JSON.parse(attributes) as { id?: unknown } | null)?.id : flatAttributes?.get("id");
  return typeof id === "string" ? id : undefined;
}

function objectsOf({ current, deposed }: StoredInstance): StoredObject[] {
  return [...(current ? [current] : []), ...deposed.values()];
}

function lostObjects(unused: Replay["unused"], state: State | undefined): Doubt[] {
  if (unused.size === 0) return [];
  const identify = ({ address }: StoredInstance, object: StoredObject): string =>
    `${address.type} ${idOf(object) ?? object.attributes}`;
  const known = new Set<string>();
  for (const instance of state?.instances.values() ?? []) {
    for (const object of objectsOf(instance)) known.add(identify(instance, object));
  }
  return [...unused].flatMap(([address, instance]) => {
    if (instance?.address.mode !== "managed") return [];
    const lost = objectsOf(instance).filter((object) => !known.has(identify(instance, object)));
    return lost.map((object) => ({ address, id: idOf(object) }));
  });
}

export function replay(journal: JournalContent, stored: Snapshot | undefined): Replay {
  const results = new Map<string, StoredInstance | undefined>();
  const open = new Map<string, Operation>();
  for (const record of journal.records.concat(journal.beyondDamage ?? [])) {
    if (record.kind === "intent") open.set(`${operationName(record)} ${record.address}`, record);
    if (record.kind !== "result") continue;
    results.set(record.address, record.instance);
    open.delete(`${record.settles} ${record.address}`);
  }
  const snapshot = continued(journal, stored);
  const recovered: string[] = [];
  const unused = new Map<string, StoredInstance | undefined>();
  for (const [address, instance] of results) {
    if (!sameInstance(instance, snapshot?.state.instances.get(address))) unused.set(address, instance);
    else if (!sameInstance(instance, stored?.state.instances.get(address))) recovered.push(address);
  }
  return { snapshot, recovered, unused, lost: lostObjects(unused, snapshot?.state), inFlight: [...open.values()] };
}
