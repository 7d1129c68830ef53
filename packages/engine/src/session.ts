import { join } from "node:path";
import type { Module } from "@yuba/config";
import { loadEncryption, type Encryption } from "@yuba/encryption";
import { openState, type StateSession } from "@yuba/state";
import { openBackend, type BackendChoice } from "./backend.js";
import type { Context } from "./context.js";
import type { Report } from "./outcome.js";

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
    await loadEncryption({ block: root.encryption, early: root.early, env: context.env, cwd: context.directory }),
  );
}

/** Holds a state for the length of some work. With an `operation`, it is opened for writing and locked. */
export async function withSession<T>(
  context: Context,
  report: Report,
  { backend: choice, encryption }: Storage,
  { operation, lock = true, lockTimeoutMs, signal }: LockingOptions & { readonly operation?: string },
  work: (session: StateSession) => Promise<T>,
): Promise<T> {
  const { place } = context;
  const backend = await openBackend(context, choice);
  // A failure to let go must not hide what the work gave, or why it failed.
  const reportFailure = (thrown: unknown): void => report.addThrown(thrown);
  try {
    const session = await openState({
      store: backend.store(choice.workspace),
      cipher: encryption.state,
      journalDirectory: place && join(place.dataDirectory, "journal"),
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
    });
    try {
      report.add(session.diagnostics);
      return await work(session);
    } finally {
      await session.close().catch(reportFailure);
    }
  } finally {
    if (backend !== context.backend) await backend.close?.().catch(reportFailure);
  }
}
