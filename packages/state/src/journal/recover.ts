import { closeSync, renameSync, rmSync } from "node:fs";
import type { Diagnostic, Result } from "@yuba/diagnostics";
import type { Cipher } from "../cipher.js";
import { openIfPresent, readAll, stillAt } from "../disk.js";
import type { Snapshot } from "../model.js";
import type { Doubts } from "./doubts.js";
import { readJournal } from "./lines.js";
import { replay } from "./replay.js";
import { inFlightWarning, recoveredWarning, runningWarning, setAsideWarning } from "./report.js";
import { claimJournal } from "./writer.js";

export interface Recovery {
  readonly path: string;
  readonly stored: Snapshot | undefined;
  readonly cipher: Cipher | undefined;
  readonly doubts: Doubts;
  /** Stores the recovered snapshot. Without it, nothing on disk is changed. */
  readonly save: ((snapshot: Snapshot) => Promise<void>) | undefined;
}

async function writerIsAlive(path: string): Promise<boolean> {
  const descriptor = openIfPresent(path, "r");
  if (descriptor === undefined) return true;
  const free = await claimJournal(descriptor, true);
  closeSync(descriptor);
  return !free;
}

/**
 * Replays the journal that an earlier apply left, if any. A crash in here loses nothing: the journal goes only once
 * its results and doubts are stored, and a journal with nothing to add is simply removed.
 */
export async function recover({ path, stored, cipher, doubts, save }: Recovery): Promise<Result<Snapshot | undefined>> {
  const descriptor = openIfPresent(path, save ? "r+" : "r");
  if (descriptor === undefined) return { value: stored, diagnostics: [] };
  try {
    const alive = save ? !(await claimJournal(descriptor)) : await writerIsAlive(path);
    if (!stillAt(descriptor, path)) return { value: stored, diagnostics: [] };
    const journal = await readJournal(readAll(descriptor), path, cipher, stored?.lineage);
    const outcome = replay(journal, stored);
    const value = outcome.snapshot;
    if (alive) return { value, diagnostics: [runningWarning()] };

    const damaged = journal.beyondDamage !== undefined;
    const keep = damaged || outcome.unused.size > 0;
    const keptAs = save ? `${path}.${Date.now()}.aside` : path;
    const unanswered = outcome.inFlight.filter(({ action }) => action === "create");
    const found = [...outcome.lost, ...unanswered.map(({ address }) => ({ address }))];
    doubts.include(found);
    if (save) {
      if (value && value !== stored) await save(value);
      await doubts.add(found);
      if (keep) renameSync(path, keptAs);
      else rmSync(path);
    }
    const diagnostics: Diagnostic[] = [];
    if (value !== stored) diagnostics.push(recoveredWarning(outcome, save !== undefined));
    if (keep) diagnostics.push(setAsideWarning(outcome, damaged, keptAs));
    if (outcome.inFlight.length > 0) diagnostics.push(inFlightWarning(outcome));
    return { value, diagnostics };
  } finally {
    closeSync(descriptor);
  }
}
