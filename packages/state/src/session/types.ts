import type { Diagnostic } from "@yuba/diagnostics";
import type { Cipher } from "../cipher.js";
import type { Doubt, Recorder, Snapshot, State } from "../model.js";
import type { LockOptions } from "../stores/locking.js";
import type { StateStore } from "../stores/store.js";

/** Which state to open, for what, and where its local files go. */
export interface OpenStateOptions {
  readonly store: StateStore;
  readonly cipher?: Cipher;
  /**
   * Where the journal and the creates in doubt are kept: of several, the first that can be written. Without one, a crash
   * loses what came after the last snapshot.
   */
  readonly journalDirectory?: string | readonly string[];
  /** Where there is no journal, creates in doubt are kept in memory for as long as this lives. Default: the store. */
  readonly owner?: object;
  /** Where `errored.tfstate` goes if the store refuses the last write. Without it none is written. */
  readonly fallbackDirectory?: string;
  /** With `write`, what a leftover journal holds is stored at once; with `read` it is only shown. */
  readonly access: "read" | "write";
  readonly lock: false | LockOptions;
  /** Ends a wait for the lock, and the reading of the state. */
  readonly signal?: AbortSignal;
  /**
   * The wait before each snapshot while an apply records changes. Default: 20 seconds for a remote store, which may keep
   * every version; for a local one, ten times what the last took, from 1 to 20 seconds.
   */
  readonly snapshotIntervalMs?: number;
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
  /** The objects that may exist though the state lacks them. They are remembered until they are settled. */
  readonly inDoubt: readonly Doubt[];
  /** The addresses that have been settled since the state last changed. */
  readonly settled: readonly string[];
  /** Takes on doubts from elsewhere, as when a state moves to another backend. */
  addDoubts(doubts: readonly Doubt[]): Promise<void>;
  /** Records that someone has looked for the objects in doubt at these addresses. */
  settle(addresses: readonly string[]): Promise<void>;
  /** Sends what has been recorded to the store now. It never rejects: the journal has it all, and `save` will tell. */
  flush(): Promise<void>;
  /** The last write. The serial goes up only if something changed. Rejects with a `DiagnosticError`. */
  save(state: State, options?: SaveOptions): Promise<Snapshot>;
  /** Stores whatever was recorded and never saved, and unlocks. It may be called again. */
  close(): Promise<void>;
}
