import type { Agent } from "node:http";
import { resolve } from "node:path";
import type { SecureContext } from "node:tls";
import { remembered } from "../concurrency.js";
import { readText, statOf } from "../disk.js";
import { failAs } from "../failure.js";
import type { Place } from "../options.js";
import { proxyFor } from "./proxy.js";

const SYSTEM_BUNDLES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

/** Connections that follow the proxy and certificate settings of the environment that was handed in. */
export class Agents {
  readonly #place: Place;
  readonly #agents = new Map<string, Promise<Agent>>();

  constructor(place: Place) {
    this.#place = place;
  }

  async for(url: URL): Promise<Agent> {
    const proxy = await proxyFor(url, this.#place.env);
    return remembered(this.#agents, `${url.protocol} ${proxy?.href}`, () =>
      this.#make(url.protocol === "https:", proxy),
    );
  }

  async #make(secure: boolean, proxy: URL | undefined): Promise<Agent> {
    const secureContext = secure || proxy?.protocol === "https:" ? await this.#trust() : undefined;
    if (!proxy) {
      const { Agent } = secure ? await import("node:https") : await import("node:http");
      return new Agent({ keepAlive: true, secureContext });
    }
    if (!secure) return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { secureContext });
    const agent = new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { secureContext });
    // The agent's own options reach the proxy only, and not the server behind it.
    const connect = agent.connect.bind(agent);
    agent.connect = (request, options) => connect(request, Object.assign({}, options, { secureContext }));
    return agent;
  }

  async #trust(): Promise<SecureContext> {
    const { createSecureContext, rootCertificates } = await import("node:tls");
    const { env, directory } = this.#place;
    const files = [env.SSL_CERT_FILE || SYSTEM_BUNDLES.find((path) => statOf(path)), env.NODE_EXTRA_CA_CERTS];
    const extra = files.flatMap((file) =>
      file
        ? (readText(resolve(directory, file)) ??
          failAs("invalid-input", "Certificate file not found", `The environment names ${file}, which does not exist.`))
        : [],
    );
    return createSecureContext({ ca: [...rootCertificates, ...extra] });
  }
}
