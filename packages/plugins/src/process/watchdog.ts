import type { Socket } from "node:net";

/** `read` fails when the pipe closes with no line in it, which is what any death of this process does to it. */
const SCRIPT = 'read -r line || { kill -s KILL -- "-$1"; rm -rf -- "$2"; }';

/**
 * Starts a shell that ends a provider's process group and removes its folder if this process dies first, even by
 * SIGKILL. Gives the function that dismisses it.
 */
export function watchOver(pid: number, folder: string): () => void {
  // There a child that is not detached belongs to a job, which ends with its parent.
  if (process.platform === "win32") return () => {};
  const { spawn } = require("node:child_process") as typeof import("node:child_process");
  const watchdog = spawn("/bin/sh", ["-c", SCRIPT, "yuba-watchdog", String(pid), folder], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    cwd: "/",
    env: { PATH: "/usr/bin:/bin" },
  });
  // Without a shell the provider still works, and `close` still ends it.
  watchdog.on("error", () => {}).unref();
  const pipe = watchdog.stdin as Socket | null;
  pipe?.on("error", () => {}).unref?.();
  return () => void pipe?.end("\n");
}
