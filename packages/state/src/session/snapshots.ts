import { paced, type Steps } from "@yuba/dag";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeDurably } from "../disk.js";
import { explained } from "../failure.js";
import { sameState } from "../format/compare.js";
import { parseStateInSteps } from "../format/read.js";
import { encodeState } from "../format/write.js";
import type { Snapshot, State } from "../model.js";
import { sealState } from "../seal.js";
import { mustSeal } from "./local-files.js";
import type { OpenStateOptions } from "./types.js";

const RETRY_PAUSES_MS = [200, 1000];

function* untilAborted<T>(steps: Steps<T>, signal: AbortSignal | undefined): Steps<T> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    yield;
    if (signal?.aborted)
      throw new DiagnosticError(
        errorOf("interrupted", "Interrupted", "The state was being read. Nothing has changed."),
      );
  }
}

/** Whole snapshots to and from a store: encryption, the backup and retries. */
export class Snapshots {
  readonly #options: OpenStateOptions;
  /** What the store is known to hold. After a failed write, that is not known. */
  #stored: Snapshot | undefined;
  #mustWrite = false;
  #original: State | undefined;
  #backedUp = false;
  #serial = 0;

  constructor(options: OpenStateOptions) {
    this.#options = options;
  }

  get stored(): Snapshot | undefined {
    return this.#stored;
  }

  /** Whether the store needs a write even of the state that it has. */
  get mustWrite(): boolean {
    return this.#mustWrite;
  }

  /** Higher than that of any snapshot sent, since even a write that failed may have landed. */
  get nextSerial(): number {
    return this.#serial + 1;
  }

  async read(): Promise<Snapshot | undefined> {
    const { store, cipher, signal } = this.#options;
    // Only an abort that comes meanwhile counts: a state may be opened after one, to tidy up.
    const watched = signal?.aborted ? undefined : signal;
    const bytes = await store.read().catch((cause: unknown) => {
      throw explained(cause, "Failed to read the state", `${store.id} could not be read`);
    });
    if (!bytes?.length) return undefined;
    const { plain, stale } = cipher ? await cipher.decrypt(bytes) : { plain: bytes, stale: false };
    const snapshot = await paced(untilAborted(parseStateInSteps(plain, store.id), watched));
    [this.#stored, this.#original, this.#serial] = [snapshot, snapshot?.state, snapshot?.serial ?? 0];
    this.#mustWrite = stale || store.writesElsewhere === true;
    return snapshot;
  }

  async write(snapshot: Snapshot, { retry }: { retry: boolean }): Promise<void> {
    this.#stored = undefined;
    this.#serial = snapshot.serial;
    const bytes = await this.#encode(snapshot);
    const pauses = retry ? [...(this.#options.retryPausesMs ?? RETRY_PAUSES_MS)] : [];
    for (;;) {
      try {
        await this.#backUp(snapshot.state);
        await this.#options.store.write(bytes);
        break;
      } catch (cause) {
        if (pauses.length === 0) throw cause;
        await sleep(pauses.shift());
      }
    }
    [this.#stored, this.#mustWrite] = [snapshot, false];
  }

  /** Leaves the snapshot in a file, whose name it gives. An earlier such file may be the only copy, so it stays. */
  async writeFallback(snapshot: Snapshot, directory: string): Promise<string> {
    let name = "errored.tfstate";
    for (let n = 1; existsSync(join(directory, name)); n++) name = `errored.${n}.tfstate`;
    try {
      const bytes = await this.#encode(snapshot);
      writeDurably(join(directory, name), mustSeal(this.#options) ? sealState(bytes, snapshot.lineage) : bytes);
      return name;
    } catch (cause) {
      rmSync(join(directory, name), { force: true });
      throw cause;
    }
  }

  async #encode(snapshot: Snapshot): Promise<Uint8Array> {
    const plain = await paced(encodeState(snapshot));
    return this.#options.cipher?.encrypt(plain) ?? plain;
  }

  async #backUp(next: State): Promise<void> {
    const { store, cipher } = this.#options;
    if (this.#backedUp || !store.backup) return;
    if (!store.writesElsewhere && this.#original && sameState(this.#original, next)) return;
    await store.backup(async (stored) => {
      // A state that is on its way to being encrypted must not leave a readable copy behind.
      const opened = await cipher?.decrypt(stored);
      return cipher && opened?.stale ? cipher.encrypt(opened.plain) : stored;
    });
    [this.#backedUp, this.#original] = [true, undefined];
  }
}
