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
const [CREATION_TRIES, CREATION_PAUSE_MS] = [10, 50];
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

  async #acquire(): Promise<PoolClient | undefined> {
    const client = await this.#parts.pool.connect();
    try {
      if (await this.#takeLocks(client)) return client;
    } catch (cause) {
      client.release(true);
      throw cause;
    }
    await release(client);
    return undefined;
  }

  /**
   * OpenTofu locks a row by its id, and guards every row to come with one creation lock, which each of its lockers
   * takes for a moment. Yuba's runs share that one, and keep each other out by the workspace's name.
   */
  async #takeLocks(client: PoolClient): Promise<boolean> {
    const { table, workspace, creationKey } = this.#parts;
    const ask = async (sql: string, ...values: unknown[]): Promise<boolean | undefined> =>
      (await client.query<{ got: boolean }>(sql, values)).rows[0]?.got;
    const name = createHash("sha256").update(`${table}\0${workspace}`).digest();
    if (!(await ask("SELECT pg_try_advisory_lock($1, $2) AS got", name.readInt32BE(0), name.readInt32BE(4))))
      return false;
    for (let tries = 1; !(await ask("SELECT pg_try_advisory_lock_shared($1) AS got", creationKey)); tries++) {
      if (tries === CREATION_TRIES) return false;
      await sleep(CREATION_PAUSE_MS);
    }
    const gotRow = await ask(`SELECT pg_try_advisory_lock(id) AS got FROM ${table} WHERE name = $1`, workspace);
    if (gotRow) await ask("SELECT pg_advisory_unlock_shared($1)", creationKey);
    return gotRow !== false;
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
