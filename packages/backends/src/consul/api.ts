import { basicAuthorization, type HttpClient, type HttpReply } from "@yuba/net";
import { answerIn, jsonIn, succeeded } from "../json.js";
import type { Settings } from "../settings.js";
import { addressOf } from "./place.js";

export interface Entry {
  readonly value: Buffer;
  /** Changes with every write. */
  readonly index: number;
  /** The session that has locked it. */
  readonly session?: string;
}

export interface Operation {
  readonly Verb: "lock" | "set" | "delete" | "check-session";
  readonly Key: string;
  readonly Session?: string;
  /** In base64. */
  readonly Value?: string;
}

interface Call {
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: Uint8Array | string;
  /** A status that is an answer rather than a failure. */
  readonly expected?: number;
}

/** Consul's clients refuse a lock whose key lacks these flags. As a JavaScript number they would lose digits. */
const LOCK_FLAGS = '"Flags":3304740253564472344';

const pathOf = (key: string): string => `kv/${key.split("/").map(encodeURIComponent).join("/")}`;

/** Consul's keys and sessions, through its HTTP API. */
export class Consul {
  readonly address: URL;
  readonly #client: HttpClient;
  readonly #headers: Record<string, string> = {};

  constructor(settings: Settings) {
    this.address = addressOf(settings);
    const token =
      settings.text("access_token") ??
      settings.file("", "CONSUL_HTTP_TOKEN_FILE")?.toString() ??
      settings.variable("CONSUL_HTTP_TOKEN");
    if (token) this.#headers["x-consul-token"] = token.trim();
    const [user, ...password] = settings.text("http_auth", "CONSUL_HTTP_AUTH")?.split(":") ?? [];
    if (user) this.#headers.authorization = basicAuthorization(user, password.join(":"));
    this.#client = settings.httpClient({
      ca: settings.file("ca_file", "CONSUL_CACERT")?.toString(),
      cert: settings.file("cert_file", "CONSUL_CLIENT_CERT")?.toString(),
      key: settings.file("key_file", "CONSUL_CLIENT_KEY")?.toString(),
      serverName: settings.variable("CONSUL_TLS_SERVER_NAME"),
      insecure: settings.flag("", "CONSUL_HTTP_SSL_VERIFY") === false,
    });
  }

  async get(key: string): Promise<Entry | undefined> {
    const [found] = await this.#read<{ Value: string | null; ModifyIndex: number; Session?: string }>(key);
    return (
      found && { value: Buffer.from(found.Value ?? "", "base64"), index: found.ModifyIndex, session: found.Session }
    );
  }

  /** Up to the next slash. */
  keys(prefix: string): Promise<string[]> {
    return this.#read(prefix, { keys: "", separator: "/" });
  }

  /** With an `index`, false if the key has changed since. Zero stands for an absent key. */
  async put(key: string, body: Uint8Array, index?: number): Promise<boolean> {
    const query = index === undefined ? undefined : { cas: String(index) };
    return (await this.#call("PUT", pathOf(key), { query, body })).body.toString().trim() === "true";
  }

  async delete(key: string): Promise<void> {
    await this.#call("DELETE", pathOf(key));
  }

  async deleteUnder(prefix: string): Promise<void> {
    await this.#call("DELETE", pathOf(prefix), { query: { recurse: "" } });
  }

  /** Does all or nothing. False if another session, or none, has the lock that the first operation is about. */
  async transact(operations: readonly Operation[]): Promise<boolean> {
    const body = JSON.stringify(operations.map((KV) => ({ KV }))).replace('"Verb":"lock"', `$&,${LOCK_FLAGS}`);
    const reply = await this.#call("PUT", "txn", { body, expected: 409 });
    if (succeeded(reply)) return true;
    const reason = jsonIn<{ Errors?: { What?: string }[] }>(reply.body)?.Errors?.[0]?.What ?? "no reason given";
    if (/already held|lock delay|session check|check session/.test(reason)) return false;
    throw new Error(`Consul refused the change: ${reason}`);
  }

  async createSession(seconds: number): Promise<string> {
    const body = JSON.stringify({ Name: "Yuba", TTL: `${seconds}s`, LockDelay: "5s" });
    return answerIn<{ ID: string }>(await this.#call("PUT", "session/create", { body })).ID;
  }

  async session(verb: "renew" | "destroy", id: string): Promise<void> {
    await this.#call("PUT", `session/${verb}/${encodeURIComponent(id)}`);
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #read<T>(key: string, query?: Call["query"]): Promise<T[]> {
    const reply = await this.#call("GET", pathOf(key), { query, expected: 404 });
    // Another server's 404 must not pass for an empty state.
    if (!reply.headers["x-consul-index"]) throw new Error(`${this.address.host} does not answer as Consul does`);
    return succeeded(reply) ? answerIn<T[]>(reply) : [];
  }

  async #call(method: string, path: string, { query = {}, body, expected }: Call = {}): Promise<HttpReply> {
    const url = new URL(this.address);
    url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/${path}`;
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
    const bytes = typeof body === "string" ? Buffer.from(body) : body;
    const reply = await this.#client.fetch({ method, url, headers: this.#headers, body: bytes, retries: { max: 2 } });
    if (succeeded(reply) || reply.status === expected) return reply;
    const reason = reply.status === 403 ? 'check "access_token"' : reply.body.toString().trim().slice(0, 200);
    throw new Error(`Consul answered with HTTP status ${reply.status}: ${reason}`);
  }
}
