import { spawn, spawnSync } from "node:child_process";
import { closeSync, constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { platform, tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { LineSplitter, type ProvisionerOptions } from "./common.js";
import { killTree } from "./process-tree.js";

interface CommandOptions extends ProvisionerOptions {
  readonly onLine: (line: string) => void;
  readonly signal: AbortSignal | undefined;
}

/** Runs a program until it has ended and its output is closed. Gives the reason if it failed. */
export async function runCommand(words: readonly string[], options: CommandOptions): Promise<string | undefined> {
  const { cwd, env, signal, onLine } = options;
  if (signal?.aborted) return "it was not started";
  const pipe = realPipe();
  const output = pipe?.writer ?? "pipe";
  let streams: Readable[] = pipe ? [pipe.reader] : [];
  let stop = (): void => {};
  try {
    // It stays in our process group, so that it keeps the terminal for prompts such as sudo's.
    const child = spawn(words[0]!, words.slice(1), { cwd, env, stdio: ["ignore", output, output] });
    if (!pipe) streams = [child.stdout!, child.stderr!];
    stop = () => {
      if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) killTree(child.pid);
      for (const stream of streams) stream.destroy();
    };
    signal?.addEventListener("abort", stop);
    const ended = new Promise<string | undefined>((settle) => {
      child.on("error", (cause: NodeJS.ErrnoException) => settle(`${words[0]} could not be started (${cause.code})`));
      child.on("exit", (code, name) => settle(name ? `signal ${name}` : code ? `exit status ${code}` : undefined));
    });
    pipe?.release();
    await Promise.all(streams.map((stream) => readLines(stream, onLine)));
    return await ended;
  } finally {
    pipe?.release();
    signal?.removeEventListener("abort", stop);
  }
}

function readLines(stream: Readable, onLine: (line: string) => void): Promise<void> {
  const lines = new LineSplitter(onLine);
  stream.on("data", (chunk: Buffer) => lines.write(chunk)).on("error", () => {});
  return new Promise((done) => stream.on("close", () => done(lines.end())));
}

/**
 * Node.js gives a child sockets for its output, and on Linux `> /dev/stderr` cannot open a socket.
 * One named pipe for both streams mends that, and keeps their lines in order.
 */
function realPipe(): { reader: Socket; writer: number; release(): void } | undefined {
  if (platform() !== "linux") return undefined;
  let folder: string | undefined;
  try {
    folder = mkdtempSync(join(tmpdir(), "yuba-"));
    const path = join(folder, "output");
    if (spawnSync("mkfifo", [path]).status !== 0) return undefined;
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writer = openSync(path, constants.O_WRONLY);
    let open = true;
    const release = (): void => {
      if (open) closeSync(writer);
      open = false;
    };
    return { reader: new Socket({ fd, readable: true, writable: false }), writer, release };
  } catch {
    return undefined;
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true });
  }
}
