import { closeSync, fdatasync, openSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { PRIVATE, syncDirectory, tryLock, writeAll } from "../disk.js";
import { reasonOf } from "../failure.js";
import { toLine, type Encoder } from "./lines.js";
import { atFirstWritable, isTaken } from "./location.js";
import { groupText, type Header } from "./records.js";

/** Runs a job for all who ask while it waits its turn, one run at a time. After one failure every run fails. */
function grouped(job: () => Promise<void>, delay: () => Promise<unknown> | void): () => Promise<void> {
  let last: Promise<void> = Promise.resolve();
  let waiting = false;
  return () => {
    if (waiting) return last;
    waiting = true;
    last = last.then(delay).then(() => {
      waiting = false;
      return job();
    });
    return last;
  };
}

/** The lock tells other runs that the journal's writer is alive. Readers take it for a moment to find that out. */
export async function claimJournal(descriptor: number, shared = false): Promise<boolean> {
  try {
    for (let attempt = 0; attempt < (shared ? 1 : 5); attempt++) {
      if (attempt > 0) await sleep(20);
      if (tryLock(descriptor, shared)) return true;
    }
    return false;
  } catch {
    // This file system has no locks, which leaves the state's own lock to keep runs apart.
    return true;
  }
}

/** Appends records in groups: one write for each turn of the event loop, and one sync at a time. */
export class JournalWriter {
  readonly #paths: readonly string[];
  #path: string;
  readonly #header: Header;
  readonly #encode: Encoder;
  readonly #queue: string[] = [];
  readonly #intents: string[] = [];
  #descriptor: number | undefined;
  #length = 0;
  #used = false;
  #closed = false;
  readonly #write = grouped(() => this.#guarded(this.#writeQueue()), nextTurn);
  readonly #sync = grouped(
    () => this.#guarded(this.#syncFile()),
    () => {},
  );
  #syncing: { readonly after: Promise<void>; readonly done: Promise<void> } | undefined;

  /** The file goes to the first of `paths` that can be written. */
  constructor(paths: readonly string[], header: Header, encode: Encoder) {
    this.#paths = paths;
    this.#path = paths[0]!;
    this.#header = header;
    this.#encode = encode;
  }

  /** Whether there is a file, or is about to be. An apply that changes nothing makes none. */
  get used(): boolean {
    return this.#used;
  }

  /** Records that are added together share a line, so a crash keeps all of them or none. */
  add(record: string): void {
    this.#queue.push(record);
  }

  /** A sealed journal keeps these readable, so that it can still say what is in doubt if its state is replaced. */
  addIntent(record: string): void {
    (this.#header.lineage === undefined ? this.#intents : this.#queue).push(record);
  }

  /** Resolves once all that was added would survive the death of this process. */
  written(): Promise<void> {
    this.#used = true;
    return this.#write();
  }

  /** Resolves once all that was added would survive a loss of power. */
  synced(): Promise<void> {
    const after = this.written();
    if (this.#syncing?.after !== after) this.#syncing = { after, done: after.then(this.#sync) };
    return this.#syncing.done;
  }

  async close({ remove }: { remove: boolean }): Promise<void> {
    // Whoever added the records has been told of any failure.
    if (this.#used && !this.#closed) await (remove ? this.#write() : this.synced()).catch(() => {});
    await this.#syncing?.done.catch(() => {});
    this.#closed = true;
    if (this.#descriptor === undefined) return;
    try {
      if (remove) rmSync(this.#path, { force: true });
    } finally {
      closeSync(this.#descriptor);
      this.#descriptor = undefined;
    }
  }

  async #writeQueue(): Promise<void> {
    const [records, intents] = [this.#queue.splice(0), this.#intents.splice(0)];
    if (records.length + intents.length === 0) return;
    if (this.#closed) throw new Error("it is closed");
    const payloads = records.length > 0 ? [await this.#encode(groupText(records))] : [];
    if (intents.length > 0) payloads.push(groupText(intents));
    if (this.#descriptor === undefined) await this.#create();
    this.#append(Buffer.concat(payloads.map(toLine)));
  }

  async #create(): Promise<void> {
    [this.#path, this.#descriptor] = atFirstWritable(
      this.#paths,
      (path) => [path, openSync(path, "wx", PRIVATE)] as const,
    );
    await claimJournal(this.#descriptor);
    this.#append(toLine(JSON.stringify(this.#header)));
    syncDirectory(dirname(this.#path));
  }

  #append(line: Buffer): void {
    writeAll(this.#descriptor!, line, this.#length);
    this.#length += line.length;
  }

  #syncFile(): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#descriptor === undefined) resolve();
      else fdatasync(this.#descriptor, (failure) => (failure ? reject(failure) : resolve()));
    });
  }

  #guarded(work: Promise<void>): Promise<void> {
    return work.catch((cause: unknown) => {
      const why = isTaken(cause) ? "another run is applying changes to this state" : reasonOf(cause);
      const detail = `The state's journal ${this.#path} cannot be written: ${why}. No further change is started, because a crash could lose it.`;
      throw new DiagnosticError(errorOf("journal-failed", "Failed to record the state", detail));
    });
  }
}
