import { formatAddress, type InstanceAddress } from "@yuba/addresses";
import { sameInstance } from "../format/compare.js";
import { encrypting, sealing } from "../journal/lines.js";
import { pathsOf } from "../journal/location.js";
import { instanceRecord, intentRecord, JOURNAL_VERSION } from "../journal/records.js";
import { outputsRecord, snapshotRecord } from "../journal/records.js";
import { JournalWriter } from "../journal/writer.js";
import { emptyState, type Doubt, type Intent, type Snapshot, type State, type StoredInstance } from "../model.js";
import { newId } from "../stores/locking.js";
import { journalDirectories, mustSeal } from "./local-files.js";
import type { OpenStateOptions } from "./types.js";

/** One apply's progress: the state as it stands, and the journal that could rebuild it. */
export class Run {
  readonly lineage: string;
  readonly #journal: JournalWriter | undefined;
  readonly #creating = new Set<string>();
  /** Stores the snapshot whose lineage a sealed journal is opened with, if the store lacks it. */
  readonly #establish: (() => Promise<void>) | undefined;
  #established: Promise<void> | undefined;
  #instances: Map<string, StoredInstance>;
  #rest: Pick<State, "outputs" | "checks">;

  constructor(options: OpenStateOptions, start: Snapshot | undefined, store: (snapshot: Snapshot) => Promise<void>) {
    const { state = emptyState, lineage } = start ?? {};
    const directories = journalDirectories(options);
    const sealed = directories.length > 0 && mustSeal(options);
    this.lineage = (sealed && !lineage ? undefined : lineage) ?? newId();
    this.#instances = new Map(state.instances);
    this.#rest = { outputs: state.outputs, checks: state.checks };
    if (directories.length === 0) return;
    const first = sealed && !lineage ? { state, lineage: this.lineage, serial: start ? start.serial + 1 : 0 } : start;
    if (first !== start) this.#establish = () => store(first!);
    const header = {
      journal: JOURNAL_VERSION,
      store: options.store.id,
      lineage: sealed ? undefined : this.lineage,
      serial: first?.serial ?? null,
    };
    const encode = sealed ? sealing(this.lineage) : options.cipher ? encrypting(options.cipher) : String;
    this.#journal = new JournalWriter(pathsOf(options.store, directories, "journal"), header, encode);
    if (first) this.#journal.add(snapshotRecord(first));
  }

  /** The creates that have had no answer. */
  get unanswered(): Doubt[] {
    return Array.from(this.#creating, (address) => ({ address }));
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
    if (this.#establish) await (this.#established ??= this.#establish());
    this.#journal?.addIntent(intentRecord(intent));
    await this.#journal?.written();
    if (intent.action === "create") this.#creating.add(formatAddress(intent.address));
  }

  async record(address: InstanceAddress, instance: StoredInstance | undefined, settles?: Intent): Promise<void> {
    if (address.mode === "ephemeral") return;
    const key = formatAddress(address);
    if (instance) this.#instances.set(key, instance);
    else this.#instances.delete(key);
    if (settles?.action === "create") this.#creating.delete(key);
    this.#journal?.add(instanceRecord("result", key, instance, settles));
    if (this.#establish) await (this.#established ??= this.#establish());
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
