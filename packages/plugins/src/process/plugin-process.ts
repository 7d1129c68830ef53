import type { ChildProcess } from "node:child_process";
import { closeSync, lstatSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PHRASES } from "@yuba/diagnostics";
import { parseHandshake, type Endpoint } from "./handshake.js";
import type { ProviderOutput } from "./output.js";
import { afterIdleTime, within } from "./idle-time.js";
import { watchOver } from "./watchdog.js";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Launch {
  readonly executable: string;
  readonly env: Environment;
  readonly cwd: string;
  readonly startTimeoutMs?: number;
}

const LONGEST_HANDSHAKE = 16 * 1024;
/** A socket's whole path must fit in about a hundred bytes. */
const LONGEST_SOCKET_PARENT = 64;
const [START_MS, DRAIN_MS] = [60_000, 200];

/**
 * Node.js makes a process group only with a session, which has no terminal. A provider needs ours if there is one, since
 * a credential helper may ask there for a code. It then gets the terminal's Ctrl-C too, which providers ignore.
 */
function hasTerminal(): boolean {
  try {
    closeSync(openSync("/dev/tty", "r"));
    return true;
  } catch {
    return false;
  }
}

function makeSocketFolder(env: Environment): string {
  const parent = env.TMPDIR || tmpdir();
  const fits = process.platform === "win32" || Buffer.byteLength(parent) <= LONGEST_SOCKET_PARENT;
  try {
    return mkdtempSync(join(fits ? parent : "/tmp", "yuba-"));
  } catch (cause) {
    const { code, path = parent } = cause as NodeJS.ErrnoException;
    throw new Error(
      `nothing can be made in the temporary folder ${dirname(path)} (${code}). Set TMPDIR to a folder that exists and can be written`,
      { cause },
    );
  }
}

function spawnFailure({ code, message }: NodeJS.ErrnoException, executable: string): string {
  if (code === "EACCES") return `${executable} is not executable`;
  return code === "ENOENT" ? `${executable}, or a program that it needs, does not exist` : message;
}

/** A provider's process, from its start to the removal of its socket. */
export class PluginProcess {
  /** Never settles if the process ends first. */
  readonly endpoint: Promise<Endpoint>;
  /** Why it ended, once it has and all that it printed has been read. */
  readonly ended: Promise<string>;
  #child: ChildProcess | undefined;
  #killReason: string | undefined;
  #socket: string | undefined;
  #cancelTimeout: (() => void) | undefined;

  constructor(launch: Launch, output: ProviderOutput) {
    let announce: (endpoint: Endpoint) => void;
    this.endpoint = new Promise((resolve) => (announce = resolve));
    this.ended = this.#run(launch, output, announce!).catch((cause: Error) => spawnFailure(cause, launch.executable));
  }

  /** It has accepted a connection, so the time allowed for its start no longer runs. */
  started(): void {
    this.#cancelTimeout?.();
  }

  kill(reason: string): void {
    this.#killReason ??= reason;
    this.#child?.kill("SIGKILL");
  }

  async #run(launch: Launch, output: ProviderOutput, announce: (endpoint: Endpoint) => void): Promise<string> {
    const { spawn } = require("node:child_process") as typeof import("node:child_process");
    const folder = makeSocketFolder(launch.env);
    let dismissWatchdog: (() => void) | undefined;
    try {
      const child = (this.#child = spawn(launch.executable, [], {
        cwd: launch.cwd,
        env: { ...launch.env, PLUGIN_UNIX_SOCKET_DIR: folder },
        stdio: ["ignore", "pipe", "pipe"],
        // In a group of its own, a signal to ours does not reach it: Yuba asks it to stop instead.
        detached: process.platform !== "win32" && !hasTerminal(),
      }));
      const exited = new Promise<string>((resolve, reject) => {
        child.on("error", reject);
        child.on("exit", (code, signal) =>
          resolve(signal ? `it was ended by ${signal}` : `it exited with status ${code}`),
        );
      });
      if (child.pid === undefined) return await exited;
      dismissWatchdog = watchOver(child.pid, folder);
      const timeout = launch.startTimeoutMs ?? START_MS;
      const tooSlow = `it was not ready after ${Math.round(timeout / 100) / 10} seconds (${PHRASES.pluginStartTimeout})`;
      this.#cancelTimeout = afterIdleTime(timeout, () => this.#abandon(tooSlow));
      child.stderr.on("data", output.sink());
      this.#readHandshake(child.stdout, output.sink(), announce);

      const drained = new Promise((resolve) => child.on("close", resolve));
      const status = await exited;
      // A child of the provider may keep its pipes open.
      await within(DRAIN_MS, drained);
      child.stdout.destroy();
      child.stderr.destroy();
      return this.#killReason ?? status;
    } finally {
      this.#cancelTimeout?.();
      dismissWatchdog?.();
      this.#removeFiles(folder);
    }
  }

  #readHandshake(
    stdout: NodeJS.ReadableStream,
    sink: (chunk: Uint8Array) => void,
    announce: (endpoint: Endpoint) => void,
  ): void {
    let text = "";
    const listener = (chunk: Buffer): void => {
      text += chunk.toString();
      if (!text.includes("\n") && text.length < LONGEST_HANDSHAKE) return;
      stdout.off("data", listener).on("data", sink);
      const endpoint = parseHandshake(text.split("\n", 1)[0]!);
      if (typeof endpoint === "string") return this.#abandon(endpoint);
      if (endpoint.network === "unix") this.#socket = endpoint.address;
      announce(endpoint);
    };
    stdout.on("data", listener);
  }

  /** What never became a provider may be a script, so whatever it has started goes too. */
  #abandon(reason: string): void {
    this.kill(reason);
    try {
      if (process.platform !== "win32") process.kill(-this.#child!.pid!, "SIGKILL");
    } catch {
      // The group has ended already, or it had none of its own.
    }
  }

  #removeFiles(folder: string): void {
    try {
      rmSync(folder, { recursive: true, force: true });
      // An older provider puts its socket where it likes.
      if (this.#socket && lstatSync(this.#socket, { throwIfNoEntry: false })?.isSocket()) rmSync(this.#socket);
    } catch {
      // Litter in the temporary folder is no reason to fail a run.
    }
  }
}
