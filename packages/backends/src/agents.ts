import { existsSync, readFileSync } from "node:fs";
import type { Agent } from "node:http";
import type { AgentOptions } from "node:https";
import { BlockList, isIP } from "node:net";
import { rootCertificates } from "node:tls";
import type { Settings } from "./settings.js";

export type TlsOptions = Pick<AgentOptions, "ca" | "cert" | "key" | "rejectUnauthorized">;

/** The proxy for a URL, by the backend's arguments if it has such, or else the usual variables. Loopback has none. */
export function proxyFor(url: URL, settings: Settings): string | undefined {
  const name = url.protocol === "https:" ? "https_proxy" : "http_proxy";
  const proxy = settings.text(name, name.toUpperCase(), name);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (!proxy || host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127.")))
    return undefined;
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const exceptions = (settings.text("no_proxy", "NO_PROXY", "no_proxy") ?? "").toLowerCase().split(",");
  if (exceptions.some((exception) => covers(exception.trim(), host, port))) return undefined;
  const full = proxy.includes("://") ? proxy : `http://${proxy}`;
  if (/^https?:/i.test(full) && URL.canParse(full)) return full;
  throw new Error(`The proxy in ${name.toUpperCase()} must be an http or https URL`);
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === "*" || exception === host) return true;
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(exception) ?? [];
  if (isIP(network)) {
    const family = isIP(network) === 4 ? "ipv4" : "ipv6";
    if (isIP(host) !== isIP(network) || Number(bits) > (family === "ipv4" ? 32 : 128)) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const [, name, onlyPort = port] = /^\*?\[?(.+?)\]?(?::(\d+))?$/.exec(exception) ?? [];
  if (!name || onlyPort !== port) return false;
  return name.startsWith(".") ? host.endsWith(name) : host === name || host.endsWith(`.${name}`);
}

/** One pool of connections for each origin, through its proxy if it has one. */
export class Agents {
  readonly #agents = new Map<string, Agent>();
  readonly #settings: Settings;
  readonly #tls: TlsOptions;

  constructor(settings: Settings, tls: TlsOptions = {}) {
    this.#settings = settings;
    const path = tls.ca ? undefined : settings.variable("SSL_CERT_FILE");
    const trusted = path && existsSync(settings.path(path)) && readFileSync(settings.path(path));
    this.#tls = trusted ? { ...tls, ca: [...rootCertificates, trusted] } : tls;
  }

  async for(url: URL): Promise<Agent> {
    let agent = this.#agents.get(url.origin);
    if (!agent) this.#agents.set(url.origin, (agent = await this.#create(url)));
    return agent;
  }

  async #create(url: URL): Promise<Agent> {
    const [proxy, tls, secure] = [proxyFor(url, this.#settings), this.#tls, url.protocol === "https:"];
    if (!proxy && secure) return new (await import("node:https")).Agent({ keepAlive: true, ...tls });
    if (!proxy) return new (await import("node:http")).Agent({ keepAlive: true });
    if (!secure) return new (await import("http-proxy-agent")).HttpProxyAgent(proxy, tls);
    const agent = new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, tls);
    // The constructor's options serve only the leg to the proxy, so they are given again for the tunnel.
    const connect = agent.connect.bind(agent);
    agent.connect = (request, options) => connect(request, { ...options, ...tls });
    return agent;
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }
}
