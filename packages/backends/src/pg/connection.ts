import { existsSync, readFileSync } from "node:fs";
import { Socket } from "node:net";
import { userInfo } from "node:os";
import type { ConnectionOptions } from "node:tls";
import type { ClientConfig } from "pg";
import { PATIENT_CONNECTION } from "@yuba/net";
import type { Settings } from "../settings.js";

/** The driver's own keywords, each with its environment variable. Any other is a setting for the server. */
const KEYWORDS: Readonly<Record<string, string>> = {
  host: "PGHOST",
  port: "PGPORT",
  dbname: "PGDATABASE",
  user: "PGUSER",
  password: "PGPASSWORD",
  options: "PGOPTIONS",
  application_name: "PGAPPNAME",
  connect_timeout: "PGCONNECT_TIMEOUT",
  fallback_application_name: "",
  binary_parameters: "",
  disable_prepared_binary_result: "",
  sslsni: "",
  sslmode: "PGSSLMODE",
  sslcert: "PGSSLCERT",
  sslkey: "PGSSLKEY",
  sslrootcert: "PGSSLROOTCERT",
  sslinline: "",
};
const MALFORMED = '"conn_str" must be a postgres:// URL, or pairs such as host=db user=me';

export const tableOf = (settings: Settings): [schema: string, name: string] => [
  settings.text("schema_name", "PG_SCHEMA_NAME") ?? "terraform_remote_state",
  settings.text("table_name", "PG_TABLE_NAME") ?? "states",
];

/** Reads a connection string as OpenTofu's driver does; node-postgres knows only URLs, and gives `sslmode` other meanings. */
export function connectionConfig(settings: Settings): ClientConfig & { host: string; port: number; database: string } {
  const text = settings.text("conn_str", "PG_CONN_STR") ?? "";
  const given = /^postgres(ql)?:\/\//.test(text) ? fromUrl(text) : fromPairs(text);
  const get = (keyword: string): string | undefined => given.get(keyword) || settings.variable(KEYWORDS[keyword]!);
  const [host, user] = [get("host") ?? "localhost", get("user") ?? userInfo().username];
  const serverSettings = [...given]
    .filter(([keyword]) => !Object.hasOwn(KEYWORDS, keyword))
    .map(([keyword, value]) => `-c ${`${keyword}=${value}`.replace(/[\\\s]/g, "\\$&")}`);
  const [port, timeout] = [Number(get("port") ?? 5432), Number(get("connect_timeout") ?? 30)];
  if (!Number.isInteger(port) || !(timeout >= 0))
    throw new Error('The port and connect_timeout in "conn_str" must be numbers');
  return {
    host,
    port,
    user,
    database: get("dbname") ?? user,
    password: get("password"),
    application_name: get("application_name") ?? get("fallback_application_name"),
    options: [get("options"), ...serverSettings].filter(Boolean).join(" "),
    connectionTimeoutMillis: timeout * 1000,
    ssl: !host.startsWith("/") && tlsOptions(get, settings),
    stream: () => new PatientSocket(),
    keepAlive: true,
    keepAliveInitialDelayMillis: 30_000,
  };
}

/** The driver connects by port and host, or by path, and so can pass no options. */
class PatientSocket extends Socket {
  override connect(port: unknown, host?: unknown): this {
    return typeof port === "string"
      ? super.connect(port)
      : super.connect({ ...PATIENT_CONNECTION, port: Number(port), host: String(host) });
  }
}

function tlsOptions(get: (keyword: string) => string | undefined, settings: Settings): ConnectionOptions | false {
  const mode = get("sslmode") ?? "require";
  if (mode === "disable") return false;
  if (!["require", "verify-ca", "verify-full"].includes(mode)) {
    throw new Error("sslmode must be disable, require, verify-ca or verify-full");
  }
  const pem = (keyword: string, usual?: string): string | undefined => {
    const given = get(keyword);
    if (given) return get("sslinline") === "true" ? given : readFileSync(settings.path(given), "utf8");
    return usual && existsSync(settings.path(usual)) ? readFileSync(settings.path(usual), "utf8") : undefined;
  };
  const [ca, cert] = [pem("sslrootcert"), pem("sslcert", "~/.postgresql/postgresql.crt")];
  return {
    ca,
    cert,
    key: cert && pem("sslkey", "~/.postgresql/postgresql.key"),
    rejectUnauthorized: mode !== "require" || ca !== undefined,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
}

function fromUrl(text: string): Map<string, string> {
  const parts =
    /^\w+:\/\/(?:([^:/?]*)(?::([^/?]*))?@)?(?:\[(.*?)\]|([^:/?]*))(?::(\d*))?(?:\/([^?]*))?(?:\?(.*))?$/s.exec(text);
  if (!parts) throw new Error(MALFORMED);
  const [, user, password, ipv6, host = ipv6, port, dbname, query] = parts;
  try {
    const fixed = Object.entries({ user, password, host, port, dbname }).map(
      ([name, value = ""]) => [name, decodeURIComponent(value)] as const,
    );
    return new Map([...fixed, ...new URLSearchParams(query)]);
  } catch (cause) {
    throw new Error(MALFORMED, { cause });
  }
}

function fromPairs(text: string): Map<string, string> {
  const pairs = new Map<string, string>();
  const rest = text.replace(
    /\s*([\w.]+)\s*=\s*(?:'((?:\\.|[^\\'])*)'|((?:\\.|[^\\\s])*))/gsy,
    (_, name: string, quoted?: string, bare?: string) => {
      pairs.set(name, (quoted ?? bare ?? "").replace(/\\(.)/gs, "$1"));
      return "";
    },
  );
  if (rest.trim()) throw new Error(MALFORMED);
  return pairs;
}
