import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compareAddresses, formatAddress } from "@yuba/addresses";
import { diagnosticsOf, error, warning, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { TestBed } from "@yuba/engine";
import { DEFAULT_WORKSPACE, formatState, localBackend, LockedError, memoryBackend, openState } from "@yuba/state";
import type { State, StateSession, StoredInstance } from "@yuba/state";
import type { Leftover } from "./results.js";

const WORKING_PREFIX = "test-state-";
const SAVED = "errored_test.tfstate";

/** Where a test's objects are recorded while it runs, so that not even a crash loses them. */
export interface WorkingState {
  readonly session: StateSession;
  close(keep: boolean): Promise<void>;
}

async function openFolder(folder: string, timeoutMs: number): Promise<WorkingState> {
  const session = await openState({
    store: localBackend({ directory: folder, backupPath: "-" }).store(DEFAULT_WORKSPACE),
    journalDirectory: join(folder, "journal"),
    access: "write",
    lock: { operation: "OperationTypeApply", timeoutMs },
  });
  return {
    session,
    async close(keep) {
      await session.close();
      if (!keep) rmSync(folder, { recursive: true, force: true });
    },
  };
}

export async function openWorkingState({ place, encrypted }: TestBed): Promise<WorkingState> {
  if (place && !encrypted) {
    mkdirSync(place.dataDirectory, { recursive: true });
    // Another test run may hold the lock for a moment, to see whether this one has crashed.
    return openFolder(mkdtempSync(join(place.dataDirectory, WORKING_PREFIX)), 5000);
  }
  const session = await openState({ store: memoryBackend().store(DEFAULT_WORKSPACE), access: "write", lock: false });
  return { session, close: () => session.close() };
}

export function leftoversOf(instances: State["instances"]): Leftover[] {
  const objectsOf = ({ address, current, deposed }: StoredInstance): Leftover[] => [
    ...(current ? [{ address: formatAddress(address) }] : []),
    ...Array.from(deposed.keys(), (key) => ({ address: formatAddress(address), deposed: key })),
  ];
  return [...instances.values()]
    .filter(({ address }) => address.mode === "managed")
    .sort((a, b) => compareAddresses(a.address, b.address))
    .flatMap(objectsOf);
}

/** Gives the file's name, unless there is no directory or it cannot be written. An earlier one is moved aside. */
export function saveLeftovers({ place }: TestBed, state: State): Result<string | undefined> {
  if (!place) return { value: undefined, diagnostics: [] };
  const diagnostics: Diagnostic[] = [];
  const path = join(place.directory, SAVED);
  try {
    if (existsSync(path)) {
      let number = 1;
      while (existsSync(`${path}.${number}`)) number++;
      renameSync(path, `${path}.${number}`);
      diagnostics.push(warning("Earlier leftovers kept", `What ${SAVED} held until now is in ${SAVED}.${number}.`));
    }
    writeFileSync(path, formatState({ state, lineage: randomUUID(), serial: 1 }), {
      flag: "wx",
      mode: 0o600,
      flush: true,
    });
    return { value: SAVED, diagnostics };
  } catch (thrown) {
    const detail = `${SAVED} cannot be written: ${(thrown as Error).message}. Mend that, and run "yuba test" again.`;
    return { value: undefined, diagnostics: [...diagnostics, error("Leftovers not saved", detail)] };
  }
}

/** Hands over what test runs that were killed have left. One that is still running holds its lock. */
export async function recoverAbandoned(bed: TestBed): Promise<Diagnostic[]> {
  const { dataDirectory } = bed.place ?? {};
  if (!dataDirectory || !existsSync(dataDirectory)) return [];
  const diagnostics: Diagnostic[] = [];
  for (const name of readdirSync(dataDirectory).filter((entry) => entry.startsWith(WORKING_PREFIX))) {
    const folder = join(dataDirectory, name);
    try {
      // An empty one may belong to a run that is about to lock it.
      if (readdirSync(folder).length > 0) diagnostics.push(...(await recover(bed, await openFolder(folder, 0))));
    } catch (thrown) {
      if (!(thrown instanceof LockedError) && existsSync(folder))
        diagnostics.push(...diagnosticsOf(thrown).map((one) => ({ ...one, severity: "warning" as const })));
    }
  }
  return diagnostics;
}

async function recover(bed: TestBed, { session, close }: WorkingState): Promise<Diagnostic[]> {
  const state = session.snapshot?.state;
  const names = state ? leftoversOf(state.instances).map(({ address }) => `\n  - ${address}`) : [];
  const saved = state && names.length > 0 ? saveLeftovers(bed, state) : undefined;
  await close(saved !== undefined && !saved.value);
  const where = saved?.value ? `, using their state in ${saved.value}` : "";
  const detail = `It was stopped before it could clean up. Destroy these yourself${where}:${names.join("")}`;
  return [
    ...session.diagnostics,
    ...(saved ? [...saved.diagnostics, warning("An earlier test left objects behind", detail)] : []),
  ];
}
