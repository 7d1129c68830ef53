import { Agent as HttpAgent, type ClientRequest } from "node:http";
import type { ConnectionOptions } from "node:tls";
import { Agent, type AgentConnectOpts } from "agent-base";
import { PATIENT_CONNECTION } from "./patience.js";
import { proxyFor } from "./proxy.js";
import type { ClientOptions } from "./types.js";

/** One agent for every address: it hands each request to the pool for its protocol and proxy. */
export class Router extends Agent {
  readonly #options: ClientOptions;
  readonly #pools = new Map<string, HttpAgent>();
  #tls: Promise<ConnectionOptions> | undefined;

  constructor(options: ClientOptions) {
    super({ keepAlive: true });
    this.#options = options;
  }

  override async connect(_: ClientRequest, connection: AgentConnectOpts): Promise<HttpAgent> {
    const secure = connection.secureEndpoint;
    const host = (connection.host ?? "").toLowerCase().replace(/^\[|\]$/g, "");
    const proxy = proxyFor({ secure, host, port: Number(connection.port) }, this.#options.env);
    // These go on to the pool, and through a tunnel to the server itself.
    Object.assign(connection, PATIENT_CONNECTION, secure && (await this.#tlsOptions()));
    const servername = this.#options.tls?.serverName;
    if (secure && servername) Object.assign(connection, { servername });
    const key = `${secure} ${proxy?.href}`;
    if (!this.#pools.has(key)) {
      const pool = await this.#makePool(secure, proxy);
      if (!this.#pools.has(key)) this.#pools.set(key, pool);
    }
    return this.#pools.get(key)!;
  }

  override destroy(): void {
    for (const pool of this.#pools.values()) pool.destroy();
  }

  async #makePool(secure: boolean, proxy: URL | undefined): Promise<HttpAgent> {
    const keepAlive = true;
    if (!proxy) return secure ? new (await import("node:https")).Agent({ keepAlive }) : new HttpAgent({ keepAlive });
    if (proxy.protocol === "socks5h:")
      return new (await import("socks-proxy-agent")).SocksProxyAgent(proxy, { keepAlive });
    const toProxy = { ...PATIENT_CONNECTION, ...(proxy.protocol === "https:" && (await this.#tlsOptions())) };
    return secure
      ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { ...toProxy, keepAlive })
      : new (await import("http-proxy-agent")).HttpProxyAgent(proxy, toProxy);
  }

  #tlsOptions(): Promise<ConnectionOptions> {
    return (this.#tls ??= import("./trust.js").then(({ secureContextOf }) => ({
      secureContext: secureContextOf(this.#options),
      rejectUnauthorized: !this.#options.tls?.insecure,
    })));
  }
}
