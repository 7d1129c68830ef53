import { closeSync, constants, existsSync, fstatSync, mkdirSync, openSync, readFileSync } from "node:fs";
import { readSync, rmSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { DiagnosticError, error } from "@yuba/diagnostics";
import { PRIVATE, stillAt, tryLock, writeDurably } from "../disk.js";
import { indented } from "../format/indent.js";
import { companionPath, readStateFile, repairStateFile, writeStateFile } from "./state-file.js";
import { LockedError, parseLockInfo, type LockInfo, type StateStore } from "./store.js";

/** All absolute. */
export interface LocalPaths {
  readonly directory: string;
  readonly read: string;
  readonly write: string;
  readonly backup: string | undefined;
}

const PLAIN_STATE = Buffer.from('{"version":');

/** Terraform and OpenTofu 1.12 indent a local state. One that is indented stays so, and its history stays readable. */
function inLayoutOf(descriptor: number, bytes: Uint8Array): Uint8Array {
  const start = Buffer.alloc(2);
  readSync(descriptor, start, 0, start.length, 0);
  const isPlain = PLAIN_STATE.equals(bytes.subarray(0, PLAIN_STATE.length));
  return isPlain && /^.[\r\n]/s.test(start.toString("latin1")) ? indented(bytes) : bytes;
}

export class LocalStore implements StateStore {
  readonly id: string;
  readonly path: string;
  readonly writesElsewhere: boolean;
  readonly #paths: LocalPaths;
  #written = false;
  #held: { readonly id: string; readonly descriptor: number; readonly created: boolean } | undefined;

  constructor(paths: LocalPaths) {
    this.#paths = paths;
    this.path = paths.write;
    this.writesElsewhere = paths.read !== paths.write;
    const [read, write] = [relative(paths.directory, paths.read), relative(paths.directory, paths.write)];
    this.id = this.writesElsewhere ? `${read} (written to ${write})` : read;
  }

  async read(): Promise<Uint8Array | undefined> {
    return this.writesElsewhere && !this.#written ? readStateFile(this.#paths.read) : this.#readTarget();
  }

  async write(bytes: Uint8Array): Promise<void> {
    const descriptor = this.#held?.descriptor ?? this.#open();
    try {
      writeStateFile(this.#paths.write, descriptor, inLayoutOf(descriptor, bytes));
      this.#written = true;
    } finally {
      if (!this.#held) closeSync(descriptor);
    }
  }

  async backup(seal: (stored: Uint8Array) => Promise<Uint8Array>): Promise<void> {
    const { backup } = this.#paths;
    const stored = backup && this.#readTarget();
    if (stored) writeDurably(backup, await seal(stored));
  }

  async lock(info: LockInfo): Promise<string> {
    const path = this.#paths.write;
    const created = !existsSync(path);
    const descriptor = this.#open();
    try {
      if (!tryLock(descriptor)) throw new LockedError(this.id, this.#holder());
      if (stillAt(descriptor, path)) {
        repairStateFile(path, descriptor);
        const described = { ...info, Path: relative(this.#paths.directory, this.#paths.read) };
        writeFileSync(companionPath(path, "lock.info"), JSON.stringify(described), { mode: PRIVATE });
        this.#held = { id: info.ID, descriptor, created };
        return info.ID;
      }
    } catch (cause) {
      closeSync(descriptor);
      throw cause;
    }
    closeSync(descriptor);
    return this.lock(info);
  }

  async unlock(id: string): Promise<void> {
    if (this.#held?.id !== id) {
      const detail = `The lock on ${this.id} ends with the process that holds it, and no other can remove it.`;
      throw new DiagnosticError(error("A local lock cannot be broken", detail));
    }
    const { descriptor, created } = this.#held;
    this.#held = undefined;
    try {
      rmSync(companionPath(this.#paths.write, "lock.info"), { force: true });
      if (created && fstatSync(descriptor).size === 0) rmSync(this.#paths.write, { force: true });
    } finally {
      closeSync(descriptor);
    }
  }

  #readTarget(): Buffer | undefined {
    return readStateFile(this.#paths.write, this.#held?.descriptor);
  }

  #open(): number {
    mkdirSync(dirname(this.#paths.write), { recursive: true });
    return openSync(this.#paths.write, constants.O_RDWR | constants.O_CREAT, PRIVATE);
  }

  #holder(): LockInfo | undefined {
    try {
      return parseLockInfo(readFileSync(companionPath(this.#paths.write, "lock.info"), "utf8"));
    } catch {
      // The holder has yet to write it, or is another user.
      return undefined;
    }
  }
}
