import { BlockList, isIP } from "node:net";
import { RequestError } from "./failure.js";
import type { Environment } from "./types.js";

/** Where a connection goes. An IPv6 `host` has no brackets. */
export interface Destination {
  readonly secure: boolean;
  readonly host: string;
  readonly port: number;
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose. Loopback is always reached directly. */
export function proxyFor(destination: Destination, env: Environment): URL | undefined {
  const name = destination.secure ? "HTTPS_PROXY" : "HTTP_PROXY";
  const given = env[name] || env[name.toLowerCase()];
  if (!given) return undefined;
  const exemptions = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(/[\s,]+/);
  if (destination.host === "localhost") return undefined;
  if (["127.0.0.0/8", "::1", ...exemptions].some((entry) => exempts(entry, destination))) return undefined;
  // Under either name it is the proxy that looks up the host, which this machine may not know.
  const proxy = (given.includes("://") ? given : `http://${given}`).replace(/^socks5:/i, "socks5h:");
  if (/^(https?|socks5h):/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  throw new RequestError("Unsupported proxy", `${name} must be an http://, https:// or socks5:// address`);
}

function exempts(entry: string, { host, port }: Destination): boolean {
  if (entry === "*") return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network) return inNetwork(host, network, Number(bits));
  if (isIP(entry)) return inNetwork(host, entry);
  const [, name, onlyPort = port] = /^\*?\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (!name || Number(onlyPort) !== port) return false;
  if (isIP(name)) return inNetwork(host, name);
  return name.startsWith(".") ? host.endsWith(name) : host === name || host.endsWith(`.${name}`);
}

function inNetwork(host: string, network: string, bits?: number): boolean {
  const version = isIP(network);
  const [family, width] = version === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  if (version === 0 || isIP(host) !== version || (bits ?? 0) > width) return false;
  const range = new BlockList();
  range.addSubnet(network, bits ?? width, family);
  return range.check(host, family);
}
