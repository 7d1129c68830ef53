import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import type { Cipher } from "../cipher.js";
import { syncDirectory, writeDurably } from "../disk.js";
import { reasonOf } from "../failure.js";
import { list, members, text } from "../format/fields.js";
import { decodeText } from "../format/read.js";
import type { Doubt } from "../model.js";
import { atFirstWritable } from "./location.js";

const VERSION = 1;

/** One state's creates in doubt, which outlast the journal that told of them. With no paths they stay in memory. */
export class Doubts {
  open: readonly Doubt[] = [];
  /** The addresses that were settled since the state last changed, which a plan made before that still names. */
  settled: readonly string[] = [];
  readonly #paths: readonly string[];
  readonly #cipher: Cipher | undefined;

  constructor(paths: readonly string[], cipher: Cipher | undefined) {
    this.#paths = paths;
    this.#cipher = cipher;
  }

  /** With `rekey`, a file that only a fallback method could read is written again, as the state will be. */
  async read({ rekey }: { rekey: boolean }): Promise<void> {
    let stale = false;
    for (const path of this.#paths.filter((candidate) => existsSync(candidate))) {
      try {
        const stored = readFileSync(path);
        const wasPlain = stored.toString().startsWith('{"doubts":');
        const opened = this.#cipher && !wasPlain ? await this.#cipher.decrypt(stored) : undefined;
        const { doubts, open, settled } = members(JSON.parse(decodeText(opened?.plain ?? stored)), "doubts");
        if (doubts !== VERSION) throw new Error("it is encrypted, or from a later release");
        this.include(list(open, "open").map(readDoubt));
        this.settled = list(settled, "settled").map((address) => text(address, "settled"));
        stale ||= opened?.stale ?? this.#cipher !== undefined;
      } catch (cause) {
        const detail = `${path} names objects that may exist outside the state, but cannot be read: ${reasonOf(cause)}. To go on without what it knows, move it elsewhere.`;
        throw new DiagnosticError(errorOf("journal-failed", "Cannot read the creates in doubt", detail));
      }
    }
    if (stale && rekey) await this.#write(this.open, this.settled);
  }

  /** Adds some without storing them. */
  include(doubts: readonly Doubt[]): void {
    const all = [...this.open, ...doubts];
    this.open = [...new Map(all.map((doubt) => [`${doubt.address} ${doubt.id}`, doubt])).values()];
  }

  async add(doubts: readonly Doubt[]): Promise<void> {
    if (doubts.length === 0) return;
    this.include(doubts);
    await this.#write(this.open, this.settled);
  }

  async settle(addresses: readonly string[]): Promise<void> {
    const chosen = new Set(addresses);
    const done = this.open.filter(({ address }) => chosen.has(address)).map(({ address }) => address);
    const open = this.open.filter(({ address }) => !chosen.has(address));
    if (done.length > 0) await this.#write(open, [...this.settled, ...done]);
  }

  /** The state has changed, so no earlier plan can be applied. */
  async dropSettled(): Promise<void> {
    if (this.settled.length > 0) await this.#write(this.open, []);
  }

  async #write(open: readonly Doubt[], settled: readonly string[]): Promise<void> {
    let written: string | undefined;
    if (this.#paths.length > 0 && open.length + settled.length > 0) {
      const plain = Buffer.from(JSON.stringify({ doubts: VERSION, open, settled }));
      const bytes = (await this.#cipher?.encrypt(plain)) ?? plain;
      written = atFirstWritable(this.#paths, (path) => {
        writeDurably(`${path}.new`, bytes);
        renameSync(`${path}.new`, path);
        syncDirectory(dirname(path));
        return path;
      });
    }
    for (const path of this.#paths) if (path !== written && existsSync(path)) rmSync(path);
    [this.open, this.settled] = [open, settled];
  }
}

function readDoubt(entry: unknown): Doubt {
  const { address, id } = members(entry, "open");
  return { address: text(address, "address"), ...(id !== undefined && { id: text(id, "id") }) };
}
