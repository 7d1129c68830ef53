import type { Diagnostic } from "@yuba/diagnostics";
import type { Cipher } from "../cipher.js";
import type { Recorder, Snapshot, State } from "../model.js";
import type { LockOptions } from "../stores/locking.js";
import type { StateStore } from "../stores/store.js";

export interface OpenStateOptions {
  readonly store: StateStore;
  readonly cipher?: Cipher;
  /** Where the journal is kept. Without it there is none, and a crash loses what came after the last snapshot. */
  readonly journalDirectory?: string;
  /** Where `errored.tfstate` goes if the store refuses the last write. Without it none is written. */
  readonly fallbackDirectory?: string;
  /** With `write`, what a leftover journal holds is stored at once; with `read` it is only shown. */
  readonly access: "read" | "write";
  readonly lock: false | LockOptions;
  /** Ends a wait for the lock. */
  readonly signal?: AbortSignal;
  /** The pauses before each further try of a last write that failed. Default: 200 and 1,000. */
  readonly retryPausesMs?: readonly number[];
}

/** For a state that comes from elsewhere, as in `state push` or a move to another backend. */
export interface SaveOptions {
  readonly lineage?: string;
  readonly serial?: number;
  /** Replace the stored state even if it is newer or of another lineage. */
  readonly force?: boolean;
}

/** One command's hold on a state. */
export interface StateSession extends Recorder {
  /** As it was opened, with any leftover journal replayed; after `save`, as it was saved. */
  readonly snapshot: Snapshot | undefined;
  /** What was recovered, what was in flight, and any journal that was set aside. */
  readonly diagnostics: readonly Diagnostic[];
  /** Sends what has been recorded to the store now. It never rejects: the journal has it all, and `save` will tell. */
  flush(): Promise<void>;
  /** The last write. The serial goes up only if something changed. Rejects with a `DiagnosticError`. */
  save(state: State, options?: SaveOptions): Promise<Snapshot>;
  /** Stores whatever was recorded and never saved, and unlocks. It may be called again. */
  close(): Promise<void>;
}
