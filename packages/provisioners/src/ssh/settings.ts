import { isMapping, parseDuration, toPlain, type Value } from "@yuba/values";
import type { ParsedKey } from "ssh2";
import type { ProvisionerOptions } from "../common.js";
import { parsePrivateKey, parsePublicKey } from "./keys.js";

/** One machine to sign in to. */
export interface Hop {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly password: string | undefined;
  readonly privateKey: ParsedKey | undefined;
  readonly hostKey: ParsedKey | undefined;
}

export interface Proxy {
  readonly secure: boolean;
  readonly host: string;
  readonly port: number;
  /** `user:password`. */
  readonly login: string | undefined;
}

export interface SshSettings {
  readonly target: Hop;
  readonly bastion: Hop | undefined;
  readonly proxy: Proxy | undefined;
  readonly agent: { readonly socket: string; readonly identity: string | undefined } | undefined;
  readonly windows: boolean;
  readonly scriptPath: string;
  readonly timeoutMs: number;
}

const DEFAULT_TIMEOUT_MS = 300_000;

export function readSettings(
  connection: Value,
  { env }: ProvisionerOptions,
  tell: (line: string) => void,
): SshSettings {
  if (!isMapping(connection)) throw new Error('It needs a "connection" block, in itself or in its resource.');
  const given = toPlain(connection) as Record<string, unknown>;
  const text = (name: string): string | undefined => (given[name] as string | null) || undefined;
  const port = (name: string): number | undefined => {
    const value = Number(given[name] ?? 0);
    if (Number.isInteger(value) && value >= 0 && value < 65_536) return value || undefined;
    throw new Error(`The connection's "${name}" must be a port number.`);
  };
  const choice = (name: string, ...allowed: string[]): string => {
    const value = text(name) ?? allowed[0]!;
    if (allowed.includes(value)) return value;
    throw new Error(
      `Yuba does not support a connection with ${name} = ${JSON.stringify(value)}, only ${allowed.join(" or ")}.`,
    );
  };
  const hop = (prefix: string, base?: Hop): Hop => {
    if (text(`${prefix}certificate`)) {
      throw new Error(
        `Yuba does not support "${prefix}certificate" in a connection. Sign in with a key or a password.`,
      );
    }
    const [host, key, hostKey] = ["host", "private_key", "host_key"].map((name) => text(prefix + name));
    if (!host) throw new Error('The connection\'s "host" must not be empty.');
    return {
      host: host.replace(/^\[(.*)\]$/, "$1"),
      port: port(`${prefix}port`) ?? base?.port ?? 22,
      user: text(`${prefix}user`) ?? base?.user ?? "root",
      password: text(`${prefix}password`) ?? base?.password,
      privateKey: key ? parsePrivateKey(key, `${prefix}private_key`) : base?.privateKey,
      hostKey: hostKey ? parsePublicKey(hostKey, `${prefix}host_key`) : undefined,
    };
  };

  choice("type", "ssh");
  const windows = choice("target_platform", "unix", "windows") === "windows";
  const target = hop("");
  const socket = given.agent === false ? undefined : env.SSH_AUTH_SOCK;
  if (given.agent === true && !socket) throw new Error('The connection sets "agent", but SSH_AUTH_SOCK names none.');
  const proxyHost = text("proxy_host");
  const secure = proxyHost !== undefined && choice("proxy_scheme", "http", "https") === "https";
  const login = text("proxy_user_name") && `${text("proxy_user_name")}:${text("proxy_user_password") ?? ""}`;
  const timeout = parseDuration(text("timeout") ?? "5m");
  // OpenTofu lets this pass, and many configurations have a bare number here.
  if (timeout === undefined) tell('The connection\'s "timeout" is not a duration such as "90s", so it is taken as 5m.');
  return {
    target,
    bastion: text("bastion_host") ? hop("bastion_", target) : undefined,
    proxy: proxyHost ? { secure, host: proxyHost, port: port("proxy_port") ?? (secure ? 443 : 80), login } : undefined,
    agent: socket ? { socket, identity: text("agent_identity") } : undefined,
    windows,
    scriptPath: text("script_path") ?? (windows ? "C:/windows/temp/terraform_%RAND%.cmd" : "/tmp/terraform_%RAND%.sh"),
    timeoutMs: Math.min(timeout === undefined ? DEFAULT_TIMEOUT_MS : Math.ceil(Number(timeout) / 1e6), 2 ** 31 - 1),
  };
}
