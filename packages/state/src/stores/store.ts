import { PHRASES, DiagnosticError, error, errorOf } from "@yuba/diagnostics";

/** The name of the workspace that every backend has. */
export const DEFAULT_WORKSPACE = "default";

/** Who holds a lock. As JSON it is what OpenTofu stores. */
export interface LockInfo {
  readonly ID: string;
  readonly Operation: string;
  readonly Info: string;
  readonly Who: string;
  readonly Version: string;
  /** RFC 3339. */
  readonly Created: string;
  readonly Path: string;
}

/** One workspace's stored bytes. Failures reject; a `DiagnosticError` is shown as it is, any other by its message. */
export interface StateStore {
  /** Names the backend and workspace, the same on every run and with no secret. It appears in messages. */
  readonly id: string;
  /** The absolute path that a store on this machine's disk writes to. A store without one is taken to be remote. */
  readonly path?: string;
  /** The store ends with the process, so a journal would have nothing to be replayed over. */
  readonly transient?: boolean;
  /** `write` does not go where `read` came from, so even an unchanged state must be written. */
  readonly writesElsewhere?: boolean;
  /** Nothing if there is no state. */
  read(): Promise<Uint8Array | undefined>;
  /** After a failure the store holds either the old bytes or the new, whole. */
  write(bytes: Uint8Array): Promise<void>;
  /** Keeps a copy of what is stored, passed through `seal`. A session calls it before its first change. */
  backup?(seal: (stored: Uint8Array) => Promise<Uint8Array>): Promise<void>;
  /** Tries once, and rejects with a `LockedError` if the lock is held. Gives the id that `unlock` takes. */
  lock(info: LockInfo): Promise<string>;
  /** Also called with the id of a lock that another run left, to break it. */
  unlock(id: string): Promise<void>;
}

/** A place that keeps a state for each workspace. */
export interface Backend {
  store(workspace: string): StateStore;
  /** The default workspace first, then the others in order. */
  workspaces(): Promise<readonly string[]>;
  /** Where this is absent, a workspace comes to exist when a state is first written to it. */
  createWorkspace?(name: string): Promise<void>;
  deleteWorkspace(name: string): Promise<void>;
  /** Called before a plan, an apply or an import. Rejects if the workspace's runs must be made elsewhere. */
  checkRun?(workspace: string): Promise<void>;
  close?(): Promise<void>;
}

const LOCK_FIELDS = ["ID", "Path", "Operation", "Who", "Version", "Created", "Info"] as const;

/** Reads what a store keeps with a lock; nothing if it is not a lock's description. */
export function parseLockInfo(json: string): LockInfo | undefined {
  try {
    const fields = JSON.parse(json) as Record<string, unknown>;
    if (typeof fields.ID !== "string") return undefined;
    const entries = LOCK_FIELDS.map((name) => [name, typeof fields[name] === "string" ? fields[name] : ""]);
    return Object.fromEntries(entries) as LockInfo;
  } catch {
    return undefined;
  }
}

/** What a store rejects with when another run holds its lock. */
export class LockedError extends DiagnosticError {
  override readonly name: string = "LockedError";
  readonly holder: LockInfo | undefined;

  constructor(storeId: string, holder?: LockInfo) {
    const lines = holder ? LOCK_FIELDS.map((name) => `  ${`${name}:`.padEnd(11)}${holder[name]}`.trimEnd()) : [];
    const detail = [
      `Another run holds the lock on ${storeId}.`,
      ...(holder ? [`${PHRASES.lockInfo}\n${lines.join("\n")}`] : []),
      'Try again when it has finished, or wait for it with -lock-timeout. If a run died and left a remote lock, remove it with "yuba force-unlock ID".',
    ];
    super(errorOf("state-locked", PHRASES.stateLocked, detail.join("\n\n")));
    this.holder = holder;
  }
}

export function refuseDefaultWorkspace(name: string): void {
  if (name !== DEFAULT_WORKSPACE) return;
  throw new DiagnosticError(error("Cannot delete the default workspace", "Every backend always has it."));
}
