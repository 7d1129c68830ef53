import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { compareAddresses, formatAddress } from "@yuba/addresses";
import { diagnosticsOf, errorOf, warning, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { TestInputs } from "@yuba/engine";
import { DEFAULT_WORKSPACE, formatState, localBackend, LockedError, memoryBackend, openState } from "@yuba/state";
import type { Cipher, State, StateSession, StoredInstance } from "@yuba/state";
import type { Leftover } from "./results.js";

const WORKING_PREFIX = "test-state-";
const SAVED = "errored_test.tfstate";

/** Where a test's objects are recorded while it runs, so that not even a crash loses them. */
export interface WorkingState {
  readonly session: StateSession;
  close(keep: boolean): Promise<void>;
}

async function openFolder(folder: string, cipher: Cipher | undefined, timeoutMs: number): Promise<WorkingState> {
  const session = await openState({
    store: localBackend({ directory: folder, backupPath: "-" }).store(DEFAULT_WORKSPACE),
    cipher,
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

function newFolder([parent, ...others]: readonly string[]): string {
  try {
    mkdirSync(parent!, { recursive: true });
    return mkdtempSync(join(parent!, WORKING_PREFIX));
  } catch (thrown) {
    if (others.length === 0) throw thrown;
    return newFolder(others);
  }
}

export async function openWorkingState({ scratchDirectories, cipher }: TestInputs): Promise<WorkingState> {
  if (scratchDirectories.length > 0) {
    const key = await cipher();
    // Another test run may hold the lock for a moment, to see whether this one has crashed.
    return openFolder(newFolder(scratchDirectories), key, 5000);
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
export async function saveLeftovers(
  { directory, cipher }: TestInputs,
  state: State,
): Promise<Result<string | undefined>> {
  if (!directory) return { value: undefined, diagnostics: [] };
  const diagnostics: Diagnostic[] = [];
  const path = join(directory, SAVED);
  try {
    const plain = Buffer.from(formatState({ state, lineage: randomUUID(), serial: 1 }));
    const bytes = (await (await cipher())?.encrypt(plain)) ?? plain;
    if (existsSync(path)) {
      let number = 1;
      while (existsSync(`${path}.${number}`)) number++;
      renameSync(path, `${path}.${number}`);
      diagnostics.push(warning("Earlier leftovers kept", `What ${SAVED} held until now is in ${SAVED}.${number}.`));
    }
    writeFileSync(path, bytes, {
      flag: "wx",
      mode: 0o600,
      flush: true,
    });
    return { value: SAVED, diagnostics };
  } catch (thrown) {
    const detail = `${SAVED} cannot be written: ${(thrown as Error).message}. Mend that, and run "yuba test" again.`;
    return { value: undefined, diagnostics: [...diagnostics, errorOf("state-unsaved", "Leftovers not saved", detail)] };
  }
}

const namesIn = (folder: string): string[] => (existsSync(folder + sep) ? readdirSync(folder) : []);

/** Hands over what test runs that were killed have left. One that is still running holds its lock. */
export async function recoverAbandoned(inputs: TestInputs): Promise<Diagnostic[]> {
  const folders = inputs.scratchDirectories.flatMap((parent) =>
    namesIn(parent).flatMap((name) => (name.startsWith(WORKING_PREFIX) ? join(parent, name) : [])),
  );
  const diagnostics: Diagnostic[] = [];
  for (const folder of folders) {
    try {
      // An empty one may belong to a run that is about to lock it.
      if (readdirSync(folder).length > 0)
        diagnostics.push(...(await recover(inputs, await openFolder(folder, await inputs.cipher(), 0))));
    } catch (thrown) {
      if (!(thrown instanceof LockedError) && existsSync(folder))
        diagnostics.push(...diagnosticsOf(thrown).map((one) => ({ ...one, severity: "warning" as const })));
    }
  }
  return diagnostics;
}

async function recover(inputs: TestInputs, { session, close }: WorkingState): Promise<Diagnostic[]> {
  const state = session.snapshot?.state;
  const names = state ? leftoversOf(state.instances).map(({ address }) => `\n  - ${address}`) : [];
  const doubts = session.inDoubt.map(({ address }) => `\n  - ${address}, if it exists`);
  const saved = state && names.length > 0 ? await saveLeftovers(inputs, state) : undefined;
  await close(saved !== undefined && !saved.value);
  const where = saved?.value ? `, using their state in ${saved.value}` : "";
  const detail = `It was stopped before it could clean up. Destroy these yourself${where}:${names.concat(doubts).join("")}`;
  return [
    ...session.diagnostics,
    ...(saved?.diagnostics ?? []),
    ...(saved || doubts.length > 0 ? [warning("An earlier test left objects behind", detail)] : []),
  ];
}
