import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { platform } from "node:os";
import { kill } from "node:process";

/** Ends a process and all that descend from it. Each is frozen first, so that none can start another unseen. */
export function killTree(root: number): void {
  if (platform() === "win32") {
    spawnSync("taskkill", ["/pid", String(root), "/T", "/F"]);
    return;
  }
  const tree = new Set<number>();
  for (let found = [root]; found.length > 0;) {
    // One that we may not stop, such as a child of sudo, could go on forking for ever.
    for (const pid of found) if (send(pid, "SIGSTOP")) tree.add(pid);
    if (!found.some((pid) => tree.has(pid))) break;
    found = parentage().flatMap(([pid, parent]) => (tree.has(parent) && !tree.has(pid) ? [pid] : []));
  }
  for (const pid of tree) send(pid, "SIGKILL");
}

function send(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return kill(pid, signal);
  } catch {
    return false;
  }
}

function parentage(): [pid: number, parent: number][] {
  if (platform() !== "linux") {
    const { stdout } = spawnSync("ps", ["-A", "-o", "pid=", "-o", "ppid="], { encoding: "utf8" });
    return Array.from((stdout ?? "").matchAll(/(\d+) +(\d+)/g), ([, pid, parent]) => [Number(pid), Number(parent)]);
  }
  return readdirSync("/proc").flatMap((name): [number, number][] => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const stat = readFileSync(`/proc/${name}/stat`, "latin1");
      return [[Number(name), Number(stat.slice(stat.lastIndexOf(")")).split(" ")[2])]];
    } catch {
      return [];
    }
  });
}
