import { StringDecoder } from "node:string_decoder";
import { errorOf } from "@yuba/diagnostics";
import { resolvePath } from "@yuba/paths";
import type { Provisioner } from "@yuba/providers";
import { containsMark, isMapping, type Value } from "@yuba/values";

/** What provisioners know of the machine that they run on. */
export interface ProvisionerOptions {
  /** What commands inherit, and where `SSH_AUTH_SOCK` and `HOME` are read. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** What relative paths start from. */
  readonly cwd: string;
  /** Wraps each local command. The `traceparent` that it gives becomes the command's `TRACEPARENT`. */
  readonly trace?: <T>(run: (traceparent?: string) => Promise<T>) => Promise<T>;
}

export type Request = Parameters<Provisioner["run"]>[0];

const WITHHELD = "Not shown, because the provisioner's configuration holds a secret.";

/** Gives whatever the work throws as the provisioner's error. Its output and errors may quote its configuration. */
export function reporting(type: string, work: (request: Request) => Promise<void>): Provisioner["run"] {
  return async (request) => {
    const { config, signal } = request;
    const secret = containsMark(config, "sensitive") || containsMark(config, "ephemeral");
    try {
      signal?.throwIfAborted();
      await work(secret ? { ...request, onOutput: () => request.onOutput(WITHHELD) } : request);
      return [];
    } catch (cause) {
      const summary = `The ${type} provisioner failed`;
      if (signal?.aborted) return [errorOf("interrupted", summary, "The provisioner was interrupted.")];
      return [errorOf("provisioner-failed", summary, secret ? WITHHELD : (cause as Error).message)];
    }
  };
}

/** Absolute, with a leading `~` expanded. */
export function localPath(given: string, { env, cwd }: ProvisionerOptions): string {
  const home = env.HOME ?? env.USERPROFILE;
  return home && /^~([/\\]|$)/.test(given) ? resolvePath(home, `.${given.slice(1)}`) : resolvePath(cwd, given);
}

/** Those of the arguments that are certain to be set, and those that may yet be. */
export function countSet(config: Value, names: readonly string[]): { least: number; most: number } {
  if (!isMapping(config)) return { least: 0, most: names.length };
  const set = names.flatMap((name) => config.entries.get(name) ?? []).filter(({ kind }) => kind !== "null");
  return { least: set.filter(({ kind }) => kind !== "unknown").length, most: set.length };
}

/** Turns chunks of output into lines. */
export class LineSplitter {
  readonly #decoder = new StringDecoder("utf8");
  readonly #onLine: (line: string) => void;
  #partial = "";

  constructor(onLine: (line: string) => void) {
    this.#onLine = onLine;
  }

  write(chunk: Buffer): void {
    const pieces = this.#decoder.write(chunk).split("\n");
    pieces[0] = this.#partial + pieces[0]!;
    this.#partial = pieces.pop()!;
    for (const line of pieces) this.#onLine(line.replace(/\r$/, ""));
  }

  end(): void {
    const rest = this.#partial + this.#decoder.end();
    this.#partial = "";
    if (rest) this.#onLine(rest);
  }
}
