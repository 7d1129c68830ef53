import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { basicAuthorization, type HttpClient } from "@yuba/net";
import { answerIn, jsonIn, succeeded } from "../json.js";
import type { Settings } from "../settings.js";
import type { Cluster, Plugin } from "./cluster.js";

/** The fields of a Secret, a Lease or a list of them that are used. The others are sent back as they came. */
export interface Resource {
  readonly metadata: {
    readonly name: string;
    readonly resourceVersion?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string | undefined>>;
  };
  readonly data?: Readonly<Record<string, string>>;
  readonly spec?: { readonly holderIdentity?: string };
  readonly items?: readonly Resource[] | null;
}

interface Issued {
  readonly token?: string;
  readonly clientCertificateData?: string;
  readonly clientKeyData?: string;
  readonly expirationTimestamp?: string;
}

interface Login {
  readonly client: HttpClient;
  readonly token?: string;
  readonly expires: number;
}

const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const PLUGIN_PATIENCE_MS = 300_000;

/** Requests to a cluster's API server. */
export class ApiServer {
  readonly #settings: Settings;
  readonly #cluster: Cluster;
  readonly #clients: HttpClient[] = [];
  #login: Login | undefined;

  constructor(settings: Settings, cluster: Cluster) {
    this.#settings = settings;
    this.#cluster = cluster;
  }

  /** Nothing if the server refuses for one of the `expected` reasons, such as `NotFound`. */
  async call(
    method: string,
    path: string,
    expected: readonly string[],
    resource?: Resource,
  ): Promise<Resource | undefined> {
    const url = new URL(this.#cluster.server.href.replace(/\/$/, "") + path);
    const body = resource && Buffer.from(JSON.stringify(resource));
    const accept = url.search ? METADATA_ONLY : "application/json";
    const send = async ({ client, token }: Login) => {
      const headers = { accept, "content-type": "application/json", ...this.#authorization(token) };
      return client.fetch({ method, url, headers, body, retries: { max: 2 } });
    };
    let reply = await send(this.#login && this.#login.expires > Date.now() ? this.#login : await this.#signIn());
    // A plugin's credentials may end sooner than it said.
    if (reply.status === 401 && this.#cluster.plugin) reply = await send(await this.#signIn());
    if (succeeded(reply)) return answerIn<Resource>(reply);
    const { reason = "", message } = jsonIn<{ reason?: string; message?: string }>(reply.body) ?? {};
    if (expected.includes(reason)) return undefined;
    throw new Error(`Kubernetes answered with HTTP status ${reply.status}${message ? `: ${message}` : ""}`);
  }

  async close(): Promise<void> {
    for (const client of this.#clients) await client.close();
  }

  #authorization(issued: string | undefined): Record<string, string> {
    const { token, tokenFile, username, password = "" } = this.#cluster;
    const bearer = (tokenFile && readFileSync(tokenFile, "utf8")) || token || issued;
    if (bearer) return { authorization: `Bearer ${bearer.trim()}` };
    return username ? { authorization: basicAuthorization(username, password) } : {};
  }

  async #signIn(): Promise<Login> {
    const { plugin, token, tokenFile, username, tls, proxy } = this.#cluster;
    const issued = plugin && !(token || tokenFile || username || tls.cert) ? await this.#ask(plugin) : {};
    const { clientCertificateData: cert = tls.cert, clientKeyData: key = tls.key } = issued;
    const client = this.#settings.httpClient({ ...tls, cert, key }, proxy);
    this.#clients.push(client);
    this.#login = { client, token: issued.token, expires: Date.parse(issued.expirationTimestamp ?? "") || Infinity };
    return this.#login;
  }

  async #ask({ apiVersion, command, args, env, provideClusterInfo }: Plugin): Promise<Issued> {
    const { server, tls } = this.#cluster;
    const cluster = {
      server: server.href.replace(/\/$/, ""),
      "certificate-authority-data": tls.ca && Buffer.from(tls.ca).toString("base64"),
    };
    const spec = { interactive: false, ...(provideClusterInfo && { cluster }) };
    const running = promisify(execFile)(command, args ?? [], {
      cwd: this.#settings.path("."),
      env: {
        ...this.#settings.env,
        ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
      },
      encoding: "buffer",
      timeout: PLUGIN_PATIENCE_MS,
    });
    running.child.stdin?.end();
    // The failure's own message has the arguments, which may hold a secret.
    const { stdout } = await running.catch(({ code, stderr }: { code?: string | number; stderr?: Buffer }) => {
      throw new Error(
        `${command} gave no credentials (${code ?? "stopped"}): ${String(stderr ?? "")
          .trim()
          .slice(-500)}`,
      );
    });
    const issued = jsonIn<{ status?: Issued }>(stdout)?.status;
    if (!issued?.token && !issued?.clientCertificateData) throw new Error(`${command} did not print an ExecCredential`);
    return issued;
  }
}
