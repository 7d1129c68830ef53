import { escapeIdentifier as quote, Pool } from "pg";
import type { Backend } from "@yuba/state";
import type { Settings } from "../settings.js";
import { connectionConfig, tableOf } from "./connection.js";
import { PgStore } from "./store.js";

const SEQUENCE = "public.global_states_id_seq";
/** What `IF NOT EXISTS` gives when another run creates the same thing at the same moment. */
const ALREADY_THERE = ["23505", "42P06", "42P07", "42710"];

export async function openPg(settings: Settings): Promise<Backend> {
  const config = connectionConfig(settings);
  const [schema, name] = tableOf(settings);
  const table = `${quote(schema)}.${quote(name)}`;
  // Each lock keeps a connection, so a limit would make one more lock wait for ever.
  const pool = new Pool({ ...config, max: Infinity, allowExitOnIdle: true });
  // A connection that breaks while idle fails its next query; unheard, it would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  try {
    await prepare(pool, settings, schema, table);
  } catch (cause) {
    await pool.end();
    throw cause;
  }

  const stores: PgStore[] = [];
  const place = `pg://${config.host}:${config.port}/${config.database}/${schema}.${name}`;
  return {
    store(workspace) {
      stores.push(
        new PgStore({ pool, table, workspace, id: `${place}/${workspace}`, creationKey: creationKey(schema, name) }),
      );
      return stores.at(-1)!;
    },
    workspaces: async () =>
      (await pool.query<{ name: string }>(`SELECT name FROM ${table}`)).rows.map((row) => row.name),
    async deleteWorkspace(workspace) {
      await pool.query(`DELETE FROM ${table} WHERE name = $1`, [workspace]);
    },
    async close() {
      for (const store of stores) store.disconnect();
      if (!pool.ending) await pool.end();
    },
  };
}

async function prepare(pool: Pool, settings: Settings, schema: string, table: string): Promise<void> {
  const wanted = (what: string): boolean =>
    !settings.flag(`skip_${what}_creation`, `PG_SKIP_${what.toUpperCase()}_CREATION`);
  const create = (sql: string): Promise<unknown> =>
    pool
      .query(sql)
      .catch((cause: NodeJS.ErrnoException) =>
        ALREADY_THERE.includes(cause.code ?? "") ? undefined : Promise.reject(cause),
      );
  // Asked first, since even IF NOT EXISTS needs the right to create.
  if (wanted("schema") && !(await pool.query("SELECT 1 FROM pg_namespace WHERE nspname = $1", [schema])).rowCount) {
    await create(`CREATE SCHEMA IF NOT EXISTS ${quote(schema)}`);
  }
  if (wanted("table")) {
    await create(`CREATE SEQUENCE IF NOT EXISTS ${SEQUENCE} AS bigint`);
    const columns = `id bigint NOT NULL DEFAULT nextval('${SEQUENCE}') PRIMARY KEY, name text UNIQUE, data text`;
    await create(`CREATE TABLE IF NOT EXISTS ${table} (${columns})`);
  }
  const index = settings.text("index_name", "PG_INDEX_NAME") ?? "states_by_name";
  if (wanted("index")) await create(`CREATE UNIQUE INDEX IF NOT EXISTS ${quote(index)} ON ${table} (name)`);
}

/** The advisory lock that stands for a table's rows to come: the negated 32-bit FNV-1 hash of its name. */
function creationKey(schema: string, table: string): string {
  let hash = 0x811c9dc5;
  for (const byte of Buffer.from(`${schema}\0${table}`)) hash = Math.imul(hash, 0x01000193) ^ byte;
  return String(-(hash >>> 0));
}
