import { randomInt } from "node:crypto";
import { readdirSync } from "node:fs";
import { basename, join, posix } from "node:path";
import type { Client, ClientChannel, ExecOptions } from "ssh2";
import { LineSplitter } from "../common.js";
import { ScpSender } from "./scp.js";
import type { SshSettings } from "./settings.js";

/** Many machines let sudo run only on a terminal. */
const TERMINAL = { term: "xterm", cols: 80, rows: 40, modes: { ECHO: 0 } } as const;

interface Running {
  readonly channel: ClientChannel;
  /** Why it failed, once it has ended. */
  readonly failure: Promise<string | undefined>;
}

/** A machine that we are signed in to. */
export class Host {
  readonly #client: Client;
  readonly #settings: SshSettings;
  #forwardsAgent: boolean;

  constructor(client: Client, settings: SshSettings) {
    this.#client = client;
    this.#settings = settings;
    this.#forwardsAgent = settings.agent !== undefined;
  }

  /** `source` is the content, or the path of a file. */
  upload(source: Buffer | string, destination: string, mode = "0644"): Promise<void> {
    const path = this.#settings.windows ? destination.replaceAll("\\", "/") : destination;
    const folder = path.slice(0, path.lastIndexOf("/") + 1) || ".";
    return this.#scp("-t", folder, (sender) => sender.file(posix.basename(path), source, mode));
  }

  uploadFolder(source: string, destination: string, contentsOnly: boolean): Promise<void> {
    return this.#scp("-rt", destination, async (sender) => {
      if (!contentsOnly) return sender.entry(basename(source), source);
      for (const name of readdirSync(source)) await sender.entry(name, join(source, name));
    });
  }

  async runScript(script: Buffer, onOutput: (line: string) => void): Promise<void> {
    const { windows, scriptPath } = this.#settings;
    const path = scriptPath.replaceAll("%RAND%", String(randomInt(2 ** 31)));
    const needsShebang = !windows && script.subarray(0, 2).toString() !== "#!";
    await this.upload(needsShebang ? Buffer.concat([Buffer.from("#!/bin/sh\n"), script]) : script, path, "0700");
    const program = this.#quote(path.startsWith("/") ? path : `./${path}`);
    const { channel, failure } = await this.#startScript(windows ? path : `chmod 0700 ${program} && ${program}`);
    const splitters = [channel, channel.stderr].map((stream) => {
      const lines = new LineSplitter(onOutput);
      stream.on("data", (chunk: Buffer) => lines.write(chunk));
      return lines;
    });
    // A terminal has no end of input, and closing it would hang up on the script.
    if (windows) channel.end();
    const reason = await failure;
    for (const lines of splitters) lines.end();
    if (reason) throw new Error(`The script ${path} failed: ${reason}.`);
    // It may hold secrets. The script may also have begun a reboot, so this may fail.
    await this.upload(Buffer.alloc(0), path, "0700").catch(() => {});
  }

  async #startScript(command: string): Promise<Running> {
    const pty = this.#settings.windows ? undefined : TERMINAL;
    if (this.#forwardsAgent) {
      try {
        return await this.#start(command, { pty, agentForward: true } as ExecOptions);
      } catch (cause) {
        if (!/agent forwarding/.test((cause as Error).message)) throw cause;
        this.#forwardsAgent = false;
      }
    }
    return this.#start(command, { pty });
  }

  #start(command: string, options: ExecOptions): Promise<Running> {
    return new Promise((resolve, reject) => {
      this.#client.exec(command, options, (refusal, channel) => {
        if (refusal) return reject(refusal);
        let reason: string | undefined = "the connection ended before it did";
        channel
          .on("error", () => {})
          .on("exit", (code: number | null, signal?: string) => {
            reason = code === 0 ? undefined : signal ? `signal ${signal}` : `exit status ${code}`;
          });
        resolve({ channel, failure: new Promise((settle) => channel.on("close", () => settle(reason))) });
      });
    });
  }

  async #scp(flags: string, folder: string, send: (sender: ScpSender) => Promise<void>): Promise<void> {
    const { channel, failure } = await this.#start(`scp ${flags} ${this.#quote(folder.replace(/^-/, "./-"))}`, {});
    let complaint = "";
    channel.stderr.on("data", (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-1000)));
    const sender = new ScpSender(channel);
    const trouble = await sender
      .ready()
      .then(() => send(sender))
      .then(
        () => undefined,
        (cause: Error) => cause.message,
      );
    channel.end();
    if (trouble) channel.close();
    const reason = await failure;
    if (reason === "exit status 127") throw new Error("The upload failed: the machine has no scp program.");
    if (trouble ?? reason) throw new Error(`The upload to ${folder} failed: ${trouble ?? reason}. ${complaint}`.trim());
  }

  #quote(word: string): string {
    if (!this.#settings.windows) return `'${word.replaceAll("'", "'\\''")}'`;
    if (word.includes('"')) throw new Error("A path on Windows cannot hold a quotation mark.");
    return /^[\w:/.~-]+$/.test(word) ? word : `"${word}"`;
  }
}
