import { hostname, userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { LANGUAGE_VERSION, PHRASES } from "@yuba/diagnostics";
import { explained } from "../failure.js";
import { LockedError, type LockInfo, type StateStore } from "./store.js";

/** What a lock is taken for, and how long to wait for it. */
export interface LockOptions {
  /** What others are told is going on, such as `OperationTypeApply`. */
  readonly operation: string;
  /** How long to wait for another run's lock. Default: not at all. */
  readonly timeoutMs?: number;
  /** Default: `user@host`. */
  readonly who?: string;
  /** Called once, when the wait begins. */
  readonly onWait?: (holder: LockInfo | undefined) => void;
}

const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 4000];

export function newId(): string {
  return (require("node:crypto") as typeof import("node:crypto")).randomUUID();
}

function currentUser(): string {
  try {
    return `${userInfo().username}@${hostname()}`;
  } catch {
    // A container's user may have no name.
    return `@${hostname()}`;
  }
}

/** Gives the id to unlock with. */
export async function acquireLock(store: StateStore, options: LockOptions, signal?: AbortSignal): Promise<string> {
  const deadline = performance.now() + (options.timeoutMs ?? 0);
  const [ID, Operation, Who] = [newId(), options.operation, options.who ?? currentUser()];
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    try {
      const Created = new Date().toISOString();
      return await store.lock({ ID, Operation, Info: "", Who, Version: LANGUAGE_VERSION, Created, Path: "" });
    } catch (cause) {
      if (!(cause instanceof LockedError)) {
        throw explained(cause, PHRASES.stateLocked, `${store.id} could not be locked`);
      }
      const left = deadline - performance.now();
      if (left <= 0) throw cause;
      if (pause === FIRST_PAUSE_MS) options.onWait?.(cause.holder);
      await sleep(Math.min(pause, left), undefined, { signal }).catch(() => Promise.reject(cause));
    }
  }
}
