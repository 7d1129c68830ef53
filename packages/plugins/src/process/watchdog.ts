import type { Socket } from "node:net";
import { basename, dirname } from "node:path";

/** Each line lists the providers that are running. The input ends when the last has gone, or this process has. */
const SCRIPT = `
while read -r line; do running=$line; done
for one in $running; do kill -s KILL -- "-\${one%%:*}" "\${one%%:*}"; rm -rf -- "$1/\${one#*:}"; done`;

interface Watchdog {
  readonly pipe: Socket | null;
  /** As `PID:FOLDER`. */
  readonly running: Set<string>;
}

/** By the folder that holds their providers' folders. Starting a process is slow, so those share one. */
const watchdogs = new Map<string, Watchdog>();

function start(parent: string): Watchdog {
  const { spawn } = require("node:child_process") as typeof import("node:child_process");
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "yuba-watchdog", parent], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
  });
  // Without a shell the provider still works, and `close` still ends it.
  shell.on("error", () => {}).unref();
  const pipe = shell.stdin as Socket | null;
  pipe?.on("error", () => {}).unref?.();
  return { pipe, running: new Set() };
}

/**
 * Has a shell end a provider, with its process group if it has one, and remove its folder if this process dies first, even by SIGKILL.
 * The folder's own name must be a plain word. Gives the function that calls this off.
 */
export function watchOver(pid: number, folder: string): () => void {
  // There a child that is not detached belongs to a job, which ends with its parent.
  if (process.platform === "win32") return () => {};
  const [parent, entry] = [dirname(folder), `${pid}:${basename(folder)}`];
  const { pipe, running } = watchdogs.get(parent) ?? watchdogs.set(parent, start(parent)).get(parent)!;
  const tell = (): unknown => pipe?.write(`${[...running].join(" ")}\n`);
  running.add(entry);
  tell();
  return () => {
    running.delete(entry);
    tell();
    if (running.size > 0) return;
    watchdogs.delete(parent);
    pipe?.end();
  };
}
