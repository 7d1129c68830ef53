import { existsSync, readFileSync } from "node:fs";
import { HttpClient, type TlsOptions } from "@yuba/net";
import { resolvePath } from "@yuba/paths";
import { isMapping, isSequence, objectValue, toPlain, type Plain, type Value } from "@yuba/values";
import type { BackendContext, Environment } from "./types.js";

type Surroundings = Pick<BackendContext, "directory" | "env" | "homeDirectory">;

/**
 * A wholly known configuration. An argument that is null or empty falls back on the environment variables named.
 * The name "" stands for a setting that has only variables.
 */
export class Settings {
  readonly env: Environment;
  readonly #config: Value;
  readonly #context: Surroundings;

  constructor(config: Value, context: Surroundings) {
    this.#config = config;
    this.#context = context;
    this.env = context.env;
  }

  #value(name: string): Value | undefined {
    const value = isMapping(this.#config) ? this.#config.entries.get(name) : undefined;
    if (value?.kind === "unknown") throw new Error(`"${name}" is not known yet`);
    return value?.kind === "null" ? undefined : value;
  }

  #plain(name: string, variables: readonly string[] = []): Plain | undefined {
    const value = this.#value(name);
    const given = value && toPlain(value);
    return given === undefined || given === "" ? this.variable(...variables) : given;
  }

  has(name: string): boolean {
    return this.#value(name) !== undefined;
  }

  /** The first of these environment variables that is not empty. */
  variable(...names: readonly string[]): string | undefined {
    return names.map((name) => this.env[name]).find(Boolean);
  }

  text(name: string, ...variables: string[]): string | undefined {
    return this.#plain(name, variables) as string | undefined;
  }

  flag(name: string, ...variables: string[]): boolean | undefined {
    const value = this.#plain(name, variables);
    if (typeof value !== "string") return value as boolean | undefined;
    if (/^(1|t|true|0|f|false)$/i.test(value)) return /^[1t]/i.test(value);
    throw new Error(`${variables.join(" or ")} must be true or false`);
  }

  count(name: string, ...variables: string[]): number | undefined {
    const value = this.#plain(name, variables);
    if (value === undefined) return undefined;
    if (Number.isSafeInteger(Number(value)) && Number(value) >= 0) return Number(value);
    throw new Error(`${[`"${name}"`, ...variables].join(" or ")} must be a whole number, 0 or more`);
  }

  list(name: string): string[] {
    return ((this.#plain(name) ?? []) as (string | null)[]).filter((item) => item !== null);
  }

  entries(name: string): [string, string][] {
    const entries = Object.entries((this.#plain(name) ?? {}) as Record<string, string | null>);
    return entries.filter((entry): entry is [string, string] => entry[1] !== null);
  }

  /** An object argument or a block that occurs once, which is empty if it is not set. */
  nested(name: string): Settings {
    const value = this.#value(name);
    return new Settings((value && isSequence(value) ? value.items[0] : value) ?? objectValue([]), this.#context);
  }

  /** The same settings, with these for the variables that the environment leaves empty. */
  withVariables(defaults: Environment): Settings {
    const missing = Object.entries(defaults).filter(([name]) => !this.env[name]);
    return new Settings(this.#config, { ...this.#context, env: { ...this.env, ...Object.fromEntries(missing) } });
  }

  /** The arguments that name proxies, where a backend has them, win over the environment, and `proxy` over both. */
  httpClient(tls?: TlsOptions, proxy?: string): HttpClient {
    const proxies = ["http_proxy", "https_proxy", "no_proxy"].map(
      (name) => [name.toUpperCase(), this.text(name, name.toUpperCase())] as const,
    );
    const env = {
      ...this.env,
      ...Object.fromEntries(proxies),
      ...(proxy && { HTTP_PROXY: proxy, HTTPS_PROXY: proxy }),
    };
    return new HttpClient({ env, directory: this.#context.directory, tls, headers: { "user-agent": "Yuba" } });
  }

  get home(): string | undefined {
    return this.#context.homeDirectory ?? this.variable("HOME", "USERPROFILE");
  }

  /** Absolute, with a leading `~` expanded. */
  path(given: string): string {
    const { home } = this;
    return home && /^~([/\\]|$)/.test(given)
      ? resolvePath(home, `.${given.slice(1)}`)
      : resolvePath(this.#context.directory, given);
  }

  /** For an argument that holds either a text or the path of a file with it. */
  textOrContents(name: string, ...variables: string[]): string | undefined {
    const given = this.text(name, ...variables);
    return given && existsSync(this.path(given)) ? readFileSync(this.path(given), "utf8") : given;
  }

  /** The file that an argument names. The path stays out of the error, as a secret is often put in its place. */
  file(name: string, ...variables: string[]): Buffer | undefined {
    const given = this.text(name, ...variables);
    try {
      return given === undefined ? undefined : readFileSync(this.path(given));
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      throw new Error(
        `The file named by ${[...(name ? [`"${name}"`] : []), ...variables].join(" or ")} cannot be read (${code})`,
        {
          cause,
        },
      );
    }
  }
}
