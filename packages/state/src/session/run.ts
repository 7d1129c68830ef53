import { formatAddress, type InstanceAddress } from "@yuba/addresses";
import { sameInstance } from "../format/compare.js";
import { journalPath } from "../journal/lines.js";
import { instanceRecord, intentRecord, JOURNAL_VERSION, operationName } from "../journal/records.js";
import { outputsRecord, snapshotRecord } from "../journal/records.js";
import { JournalWriter } from "../journal/writer.js";
import { emptyState, type Intent, type Snapshot, type State, type StoredInstance } from "../model.js";
import { newId } from "../stores/locking.js";
import type { OpenStateOptions } from "./types.js";

/** One apply's progress: the state as it stands, and the journal that could rebuild it. */
export class Run {
  readonly lineage: string;
  readonly #journal: JournalWriter | undefined;
  readonly #open = new Set<string>();
  #instances: Map<string, StoredInstance>;
  #rest: Pick<State, "outputs" | "checks">;

  constructor({ store, cipher, journalDirectory }: OpenStateOptions, start: Snapshot | undefined) {
    const { instances, outputs, checks } = start?.state ?? emptyState;
    this.lineage = start?.lineage ?? newId();
    this.#instances = new Map(instances);
    this.#rest = { outputs, checks };
    if (journalDirectory === undefined) return;
    const header = { journal: JOURNAL_VERSION, store: store.id, lineage: this.lineage, serial: start?.serial ?? null };
    this.#journal = new JournalWriter(journalPath(journalDirectory, store.id), header, cipher);
    if (start) this.#journal.add(snapshotRecord(start));
  }

  get hasOperationsInFlight(): boolean {
    return this.#open.size > 0;
  }

  state(): State {
    return { instances: new Map(this.#instances), ...this.#rest };
  }

  /** Goes on from another state. Only the differences are journalled, with whatever is written next. */
  rebase({ instances, outputs, checks }: State): void {
    this.#journalDifferences("base", instances);
    this.#instances = new Map(instances);
    this.#rest = { outputs, checks };
  }

  async intend(intent: Intent): Promise<void> {
    this.#open.add(`${operationName(intent)} ${formatAddress(intent.address)}`);
    this.#journal?.add(intentRecord(intent));
    return this.#journal?.written();
  }

  async record(address: InstanceAddress, instance: StoredInstance | undefined, settles?: Intent): Promise<void> {
    if (address.mode === "ephemeral") return;
    const key = formatAddress(address);
    if (instance) this.#instances.set(key, instance);
    else this.#instances.delete(key);
    if (settles) this.#open.delete(`${operationName(settles)} ${key}`);
    this.#journal?.add(instanceRecord("result", key, instance, settles));
    return this.#journal?.synced();
  }

  /** Notes a snapshot before it is sent, so that recovery knows it for this run's. Says if the journal has it all. */
  async note(snapshot: Snapshot, { last }: { last: boolean }): Promise<boolean> {
    if (!this.#journal?.used) return false;
    if (last) {
      this.#journalDifferences("result", snapshot.state.instances);
      this.#journal.add(outputsRecord(snapshot.state));
    }
    this.#journal.add(snapshotRecord(snapshot));
    // If the journal has failed, the snapshot matters all the more.
    return this.#journal.synced().then(
      () => true,
      () => false,
    );
  }

  async end({ keepJournal }: { keepJournal: boolean }): Promise<void> {
    await this.#journal?.close({ remove: !keepJournal });
  }

  #journalDifferences(kind: "base" | "result", next: State["instances"]): void {
    const journal = this.#journal;
    if (!journal) return;
    for (const key of this.#instances.keys()) if (!next.has(key)) journal.add(instanceRecord(kind, key, undefined));
    for (const [key, instance] of next) {
      if (instance.address.mode === "ephemeral" || sameInstance(instance, this.#instances.get(key))) continue;
      journal.add(instanceRecord(kind, key, instance));
    }
  }
}
