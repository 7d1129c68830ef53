import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pool, PoolClient } from "pg";
import { LockedError, type LockInfo, type StateStore } from "@yuba/state";

interface Parts {
  readonly pool: Pool;
  /** Quoted. */
  readonly table: string;
  readonly workspace: string;
  readonly id: string;
  readonly creationKey: string;
}

const PAUSES_MS = [500, 2000];
const digestOf = (text: string | undefined): string =>
  createHash("sha256")
    .update(text ?? "")
    .digest("hex");

/** One row. Its lock is an advisory lock on the row's id, and lasts as long as the connection that took it. */
export class PgStore implements StateStore {
  readonly id: string;
  readonly #parts: Parts;
  #lockId: string | undefined;
  #holder: PoolClient | undefined;
  /** What the row may hold if nobody else has written it since we locked it. */
  #ours = new Set<string>();

  constructor(parts: Parts) {
    this.id = parts.id;
    this.#parts = parts;
  }

  async read(): Promise<Uint8Array | undefined> {
    const text = await this.#select(this.#holder ?? this.#parts.pool);
    this.#ours = new Set([digestOf(text)]);
    return text ? Buffer.from(text) : undefined;
  }

  /** Goes through the lock's own connection, so that nothing is written once the lock is lost. */
  async write(bytes: Uint8Array): Promise<void> {
    const { pool, table, workspace } = this.#parts;
    const text = Buffer.from(bytes).toString();
    const digest = digestOf(text);
    this.#ours.add(digest);
    for (let attempt = 0; ; attempt++) {
      try {
        if (this.#lockId !== undefined && !this.#holder) await this.#regain();
        const sql = `INSERT INTO ${table} (name, data) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = $2`;
        await (this.#holder ?? pool).query(sql, [workspace, text]);
        this.#ours = new Set([digest]);
        return;
      } catch (cause) {
        // The server's other refusals leave the connection, and the lock, as they were.
        const { severity } = cause as { severity?: string };
        if (severity === "ERROR") throw cause;
        this.disconnect();
        if (attempt === PAUSES_MS.length) throw cause;
        await sleep(PAUSES_MS[attempt]);
      }
    }
  }

  async lock(info: LockInfo): Promise<string> {
    const holder = await this.#acquire();
    if (!holder) throw new LockedError(this.id);
    [this.#holder, this.#lockId] = [holder, info.ID];
    return info.ID;
  }

  async unlock(id: string): Promise<void> {
    if (id !== this.#lockId) {
      const probe = await this.#acquire();
      if (probe) return release(probe);
      throw new Error(`the lock on ${this.id} belongs to a run that is still connected, and ends with that connection`);
    }
    const holder = this.#holder;
    [this.#holder, this.#lockId] = [undefined, undefined];
    if (holder) await release(holder);
  }

  disconnect(): void {
    this.#holder?.release(true);
    this.#holder = undefined;
  }

  async #regain(): Promise<void> {
    this.#holder = await this.#acquire();
    if (!this.#holder || !this.#ours.has(digestOf(await this.#select(this.#holder)))) {
      throw new Error("the connection broke, which ended the lock, and another run has used the state since");
    }
  }

  async #select(client: Pool | PoolClient): Promise<string | undefined> {
    const { table, workspace } = this.#parts;
    return (await client.query<{ data?: string }>(`SELECT data FROM ${table} WHERE name = $1`, [workspace])).rows[0]
      ?.data;
  }

  /** A workspace with no row yet is guarded by the table's creation lock, which every locker must get for a moment. */
  async #acquire(): Promise<PoolClient | undefined> {
    const { pool, table, workspace, creationKey } = this.#parts;
    const client = await pool.connect();
    try {
      const ask = async (sql: string, value: string): Promise<boolean | undefined> =>
        (await client.query<{ got: boolean }>(sql, [value])).rows[0]?.got;
      if (await ask("SELECT pg_try_advisory_lock($1) AS got", creationKey)) {
        const gotRow = await ask(`SELECT pg_try_advisory_lock(id) AS got FROM ${table} WHERE name = $1`, workspace);
        if (gotRow !== undefined) await ask("SELECT pg_advisory_unlock($1)", creationKey);
        if (gotRow !== false) return client;
      }
    } catch (cause) {
      client.release(true);
      throw cause;
    }
    client.release();
    return undefined;
  }
}

/** If the connection has broken, the lock has gone with it. */
async function release(client: PoolClient): Promise<void> {
  client.release(
    await client.query("SELECT pg_advisory_unlock_all()").then(
      () => false,
      () => true,
    ),
  );
}
