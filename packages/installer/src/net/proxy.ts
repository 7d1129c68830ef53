import { failAs } from "../failure.js";
import type { Environment } from "../options.js";

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose. Loopback is always reached directly. */
export async function proxyFor(url: URL, env: Environment): Promise<URL | undefined> {
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const given = env[name] || env[name.toLowerCase()];
  if (!given || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) return undefined;
  for (const entry of (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(/[\s,]+/)) {
    if (entry && (await exempts(entry, url))) return undefined;
  }
  const proxy = given.includes("://") ? given : `http://${given}`;
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  return failAs("unsupported", "Unsupported proxy", `${name} must be an http:// or https:// address.`);
}

async function exempts(entry: string, url: URL): Promise<boolean> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (entry === "*" || entry === host) return true;
  const [, network, bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (network !== undefined) {
    const { BlockList, isIP } = await import("node:net");
    const family = isIP(host);
    if (family === 0 || isIP(network) !== family || Number(bits) > (family === 4 ? 32 : 128)) return false;
    const [list, type] = [new BlockList(), family === 4 ? "ipv4" : "ipv6"] as const;
    list.addSubnet(network, Number(bits), type);
    return list.check(host, type);
  }
  const [, domain = "", port] = /^\*?(.*?)(?::(\d+))?$/.exec(entry)!;
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return url.hostname === domain || host.endsWith(domain.startsWith(".") ? domain : `.${domain}`);
}
