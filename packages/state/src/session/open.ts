import { DiagnosticError, errorOf, type Diagnostic, type Result } from "@yuba/diagnostics";
import { explained, reasonOf } from "../failure.js";
import type { Doubts } from "../journal/doubts.js";
import { existingJournals } from "../journal/location.js";
import { recover } from "../journal/recover.js";
import type { Snapshot } from "../model.js";
import { acquireLock } from "../stores/locking.js";
import { doubtsOf, journalDirectories } from "./local-files.js";
import { Session } from "./session.js";
import { Snapshots } from "./snapshots.js";
import type { OpenStateOptions, StateSession } from "./types.js";

/** Locks a state, reads it and replays any leftover journal. Rejects with a `DiagnosticError`, holding no lock. */
export async function openState(options: OpenStateOptions): Promise<StateSession> {
  const { store, lock, signal } = options;
  const lockId = lock ? await acquireLock(store, lock, signal) : undefined;

  async function unlock(): Promise<void> {
    if (lockId === undefined) return;
    await store.unlock(lockId).catch((cause: unknown) => {
      const detail = `${store.id} may still be locked: ${reasonOf(cause)}. If so, run:\n  yuba force-unlock ${lockId}`;
      throw new DiagnosticError(errorOf("storage-failed", "Error releasing the state lock", detail));
    });
  }

  try {
    const snapshots = new Snapshots(options);
    const doubts = doubtsOf(options);
    return new Session(options, snapshots, doubts, await load(options, snapshots, doubts), unlock);
  } catch (cause) {
    const failure = explained(cause, "Failed to open the state", `${store.id} could not be opened`);
    await unlock().catch((second: DiagnosticError) => {
      throw new DiagnosticError([...failure.diagnostics, ...second.diagnostics]);
    });
    throw failure;
  }
}

async function load(
  options: OpenStateOptions,
  snapshots: Snapshots,
  doubts: Doubts,
): Promise<Result<Snapshot | undefined>> {
  const { store, cipher } = options;
  const writing = options.access === "write";
  let stored = await snapshots.read();
  await doubts.read({ rekey: writing });
  const diagnostics: Diagnostic[] = [];
  for (const path of existingJournals(store, journalDirectories(options))) {
    const save = (snapshot: Snapshot): Promise<void> =>
      snapshots.write(snapshot, { retry: true }).catch((cause: unknown) => {
        const detail = `The results of an interrupted apply could not be written to ${store.id}: ${reasonOf(cause)}. They are safe in ${path}. Run this again once the state can be written.`;
        throw new DiagnosticError(errorOf("state-unsaved", "Failed to save the state", detail));
      });
    const recovered = await recover({ path, stored, cipher, doubts, save: writing ? save : undefined });
    stored = recovered.value;
    diagnostics.push(...recovered.diagnostics);
  }
  return { value: stored, diagnostics };
}
