import { awsAccess, azureAccess, googleAccess } from "@yuba/backends";
import type { Module } from "@yuba/config";
import { error, type Result } from "@yuba/diagnostics";
import { loadEncryption, type Encryption } from "@yuba/encryption";
import { openState, type Cipher, type StateSession, type StateStore } from "@yuba/state";
import { withRootSettings } from "../configuration/load.js";
import { chooseBackend, withBackend, type BackendChoice } from "./backend.js";
import type { Context } from "../request/context.js";
import { outcomeOf, type Report } from "../request/outcome.js";

/** How a request takes the state's lock, and how it is stopped. */
export interface LockingOptions {
  /** True by default. Without the lock, two runs can overwrite each other's work. */
  readonly lock?: boolean;
  /** How long to wait for another run's lock. Not at all by default. */
  readonly lockTimeoutMs?: number;
  /** Aborting stops the request gracefully: what has been done is saved, and the lock is released. */
  readonly signal?: AbortSignal;
}

/** Where a command's state is, and how it is encrypted. */
export interface Storage {
  readonly backend: BackendChoice;
  readonly encryption: Encryption;
}

export async function encryptionOf(context: Context, report: Report, root: Module): Promise<Encryption> {
  return report.take(
    await loadEncryption({
      block: root.encryption,
      early: root.early,
      env: context.env,
      cwd: context.directory,
      aws: awsAccess,
      google: googleAccess,
      azure: azureAccess,
    }),
  );
}

/** The working directory's encryption, for a file that is read without the backend. */
export function rootEncryption(context: Context): Promise<Result<Encryption | undefined>> {
  return withRootSettings(context, (root) => outcomeOf((own) => encryptionOf(context, own, root)));
}

export async function storageOf(context: Context, report: Report, root: Module): Promise<Storage> {
  return { backend: chooseBackend(context, report, root), encryption: await encryptionOf(context, report, root) };
}

/** For the commands that need nothing of the configuration but its settings. */
export async function currentStorage(context: Context, report: Report): Promise<Storage> {
  return report.take(await withRootSettings(context, (root) => outcomeOf((own) => storageOf(context, own, root))))!;
}

/** A state that is open already. */
export interface Hold {
  readonly storage: Storage;
  readonly session: StateSession;
}

type Access = LockingOptions & { readonly operation?: string };

const RUNS = new Set(["OperationTypePlan", "OperationTypeApply", "OperationTypeImport"]);

/** Holds a state for the length of some work. With an `operation`, it is opened for writing and locked. */
export function withSession<T>(
  context: Context,
  report: Report,
  { backend: choice, encryption }: Storage,
  access: Access,
  work: (session: StateSession) => Promise<T>,
): Promise<T> {
  return withBackend(context, report, choice, async (backend) => {
    if (RUNS.has(access.operation ?? "")) await backend.checkRun?.(choice.workspace);
    return withStore(context, report, backend.store(choice.workspace), encryption.state, access, work);
  });
}

function snapshotIntervalMs({ env }: Context, report: Report): number | undefined {
  const seconds = env.TF_STATE_PERSIST_INTERVAL;
  if (seconds === undefined) return undefined;
  if (/^\+?\d+$/.test(seconds) && Number(seconds) >= 20) return Number(seconds) * 1000;
  return report.stop(
    error("Invalid snapshot interval", "TF_STATE_PERSIST_INTERVAL must be a whole number of seconds, 20 or more."),
  );
}

export async function withStore<T>(
  context: Context,
  report: Report,
  store: StateStore,
  cipher: Cipher | undefined,
  { operation, lock = true, lockTimeoutMs, signal }: Access,
  work: (session: StateSession) => Promise<T>,
): Promise<T> {
  const { place } = context;
  const session = await context.trace("Open state", { store: store.id }, () =>
    openState({
      store,
      cipher,
      journalDirectory: context.journalDirectories,
      owner: context.backend,
      fallbackDirectory: place?.directory,
      access: operation ? "write" : "read",
      lock:
        operation && lock
          ? {
              operation,
              timeoutMs: lockTimeoutMs,
              onWait: (holder) => context.emit({ type: "waiting-for-lock", holder }),
            }
          : false,
      signal,
      snapshotIntervalMs: operation === "OperationTypeApply" ? snapshotIntervalMs(context, report) : undefined,
    }),
  );
  try {
    report.add(session.diagnostics);
    return await work(session);
  } finally {
    // A failure to let go must not hide what the work gave, or why it failed.
    await session.close().catch((thrown: unknown) => report.addThrown(thrown));
  }
}
