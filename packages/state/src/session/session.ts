import type { InstanceAddress } from "@yuba/addresses";
import { DiagnosticError, errorOf, type Diagnostic, type Result } from "@yuba/diagnostics";
import { explained, reasonOf } from "../failure.js";
import { sameState } from "../format/compare.js";
import type { Doubts } from "../journal/doubts.js";
import type { Doubt, Intent, Snapshot, State, StoredInstance } from "../model.js";
import { newId } from "../stores/locking.js";
import { mustSeal } from "./local-files.js";
import { Run } from "./run.js";
import type { Snapshots } from "./snapshots.js";
import { checkSuccession } from "./succession.js";
import type { OpenStateOptions, SaveOptions, StateSession } from "./types.js";

const [SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS] = [1000, 20_000];
/** Waiting so many times as long as a snapshot took keeps snapshots under a tenth of the run. */
const INTERVAL_PER_COST = 10;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export class Session implements StateSession {
  snapshot: Snapshot | undefined;
  readonly diagnostics: readonly Diagnostic[];
  readonly #options: OpenStateOptions;
  readonly #snapshots: Snapshots;
  readonly #doubts: Doubts;
  readonly #unlock: () => Promise<void>;
  #run: Run | undefined;
  /** Something was recorded that no snapshot in the store has. */
  #unsent = false;
  #timer: NodeJS.Timeout | undefined;
  #intervalMs = SHORTEST_INTERVAL_MS;
  #lastWrite: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  constructor(
    options: OpenStateOptions,
    snapshots: Snapshots,
    doubts: Doubts,
    opened: Result<Snapshot | undefined>,
    unlock: () => Promise<void>,
  ) {
    this.#options = options;
    this.#snapshots = snapshots;
    this.#doubts = doubts;
    this.#unlock = unlock;
    this.snapshot = opened.value;
    this.diagnostics = opened.diagnostics;
  }

  get inDoubt(): readonly Doubt[] {
    return this.#doubts.open;
  }

  get settled(): readonly string[] {
    return this.#doubts.settled;
  }

  async addDoubts(doubts: readonly Doubt[]): Promise<void> {
    this.#assertWritable();
    await this.#doubts.add(doubts);
  }

  async settle(addresses: readonly string[]): Promise<void> {
    this.#assertWritable();
    await this.#doubts.settle(addresses);
  }

  async begin(base: State): Promise<void> {
    this.#currentRun().rebase(base);
  }

  async intend(intent: Intent): Promise<void> {
    return this.#currentRun().intend(intent);
  }

  async record(address: InstanceAddress, instance: StoredInstance | undefined, settles?: Intent): Promise<void> {
    const recorded = this.#currentRun().record(address, instance, settles);
    this.#unsent = true;
    this.#schedule();
    return recorded;
  }

  flush(): Promise<void> {
    return this.#inTurn(async () => {
      const run = this.#run;
      if (!run || !this.#unsent) return;
      this.#unsent = false;
      const started = performance.now();
      try {
        const snapshot = { state: run.state(), lineage: run.lineage, serial: this.#snapshots.nextSerial };
        await run.note(snapshot, { last: false });
        await this.#snapshots.write(snapshot, { retry: false });
      } catch {
        this.#unsent = true;
      }
      const interval = (performance.now() - started) * INTERVAL_PER_COST;
      this.#intervalMs = Math.min(Math.max(interval, SHORTEST_INTERVAL_MS), LONGEST_INTERVAL_MS);
    });
  }

  async save(state: State, options: SaveOptions = {}): Promise<Snapshot> {
    this.#assertWritable();
    return this.#inTurn(() => this.#save(this.#successor(state, options)));
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#inTurn(async () => {
      try {
        const run = this.#run;
        if (run && this.#unsent) await this.#save(this.#successor(run.state(), {}));
        else await this.#endRun({ keepJournal: false });
      } finally {
        await this.#unlock();
      }
    }));
  }

  #assertWritable(): void {
    if (this.#options.access !== "write") throw new Error("the state was opened for reading");
    if (this.#closing) throw new Error("the state is closed");
  }

  #currentRun(): Run {
    this.#assertWritable();
    return (this.#run ??= new Run(this.#options, this.snapshot, (first) => this.#inTurn(() => this.#establish(first))));
  }

  async #establish(first: Snapshot): Promise<void> {
    await this.#snapshots.write(first, { retry: true }).catch((cause: unknown) => {
      throw explained(
        cause,
        "Failed to save the state",
        `Nothing was changed, as ${this.#options.store.id} cannot be written`,
      );
    });
    this.snapshot = first;
  }

  #inTurn<T>(write: () => Promise<T>): Promise<T> {
    const result = this.#lastWrite.then(write);
    this.#lastWrite = result.catch(() => {});
    return result;
  }

  #schedule(): void {
    if (this.#timer || !this.#unsent) return;
    const usual = this.#options.store.path ? this.#intervalMs : LONGEST_INTERVAL_MS;
    const timer = setTimeout(
      async () => {
        await this.flush();
        if (this.#timer !== timer) return;
        this.#timer = undefined;
        this.#schedule();
      },
      Math.min(this.#options.snapshotIntervalMs ?? usual, LONGEST_TIMER_MS),
    );
    this.#timer = timer.unref();
  }

  /** The stored snapshot itself, if the state adds nothing to it. */
  #successor(state: State, options: SaveOptions): Snapshot {
    const { stored, nextSerial, mustWrite } = this.#snapshots;
    // A server may refuse other bytes, as under a new key, for a serial that it has.
    const rewritten = mustWrite && !this.#options.store.path;
    const unchanged = stored !== undefined && !rewritten && sameState(stored.state, state);
    const lineage = options.lineage ?? this.#run?.lineage ?? this.snapshot?.lineage ?? newId();
    let serial = unchanged ? stored.serial : nextSerial;
    if (options.lineage !== undefined || options.serial !== undefined) {
      if (!options.force) checkSuccession(this.snapshot, { state, lineage, serial: options.serial ?? serial });
      if (options.serial !== undefined) serial = options.serial + (unchanged ? 0 : 1);
    }
    return unchanged && stored.lineage === lineage && stored.serial === serial ? stored : { state, lineage, serial };
  }

  async #save(snapshot: Snapshot): Promise<Snapshot> {
    if (snapshot !== this.#snapshots.stored || this.#snapshots.mustWrite) {
      const journalled = (await this.#run?.note(snapshot, { last: true })) ?? false;
      try {
        await this.#snapshots.write(snapshot, { retry: true });
      } catch (cause) {
        await this.#endRun({ keepJournal: true });
        throw await this.#failure(snapshot, cause, journalled);
      }
    }
    const changed = snapshot.serial !== this.snapshot?.serial;
    this.snapshot = snapshot;
    await this.#endRun({ keepJournal: false });
    if (changed) await this.#doubts.dropSettled();
    return snapshot;
  }

  async #endRun({ keepJournal }: { keepJournal: boolean }): Promise<void> {
    const run = this.#run;
    clearTimeout(this.#timer);
    [this.#run, this.#timer, this.#unsent] = [undefined, undefined, false];
    // If the doubts cannot be stored, the journal stays to tell of them.
    const stored = await this.#doubts.add(run?.unanswered ?? []).then(
      () => true,
      () => false,
    );
    await run?.end({ keepJournal: keepJournal || !stored });
  }

  async #failure(snapshot: Snapshot, cause: unknown, journalled: boolean): Promise<DiagnosticError> {
    const { store, fallbackDirectory } = this.#options;
    const paragraphs = [`The state could not be written to ${store.id}: ${reasonOf(cause)}.`];
    if (journalled) paragraphs.push("The journal has every change, and the next plan or apply here will store them.");
    try {
      const name = fallbackDirectory && (await this.#snapshots.writeFallback(snapshot, fallbackDirectory));
      if (name) paragraphs.push(`The whole state is in ${name}. To store it, run:\n  yuba state push ${name}`);
      if (name && mustSeal(this.#options)) {
        paragraphs.push(`That file is sealed. If the stored state is lost as well, add -lineage=${snapshot.lineage}`);
      }
    } catch (second) {
      paragraphs.push(`Nor could a copy be left as errored.tfstate: ${reasonOf(second)}.`);
      if (!journalled) paragraphs.push("The next plan or apply here recovers each change that was reported complete.");
    }
    return new DiagnosticError(errorOf("state-unsaved", "Failed to save the state", paragraphs.join("\n\n")));
  }
}
