// Following a started process and its descendants through /proc, so that only those are ever signalled.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

const TICKS_PER_SECOND = 100;

interface Member {
  readonly pid: number;
  readonly parent: number;
  /** Tells a process from a later one with the same id. */
  readonly born: string;
  readonly seconds: number;
}

export interface Usage {
  megabytes: number;
  cpuSeconds: number;
}

function orElse<T>(fallback: T, read: () => T): T {
  try {
    return read();
  } catch {
    // The process has ended meanwhile.
    return fallback;
  }
}

function inspect(pid: number): Member | undefined {
  const stat = orElse("", () => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!stat || fields[0] === "Z") return undefined;
  const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  return { pid, parent: Number(fields[1]), born: String(fields[19]), seconds: ticks / TICKS_PER_SECOND };
}

function residentMegabytes(pid: number): number {
  const status = orElse("", () => readFileSync(`/proc/${pid}/status`, "utf8"));
  return Math.round(Number(/^VmRSS:\s*(\d+)/m.exec(status)?.[1] ?? 0) / 1024);
}

/** A process and every descendant that it was seen to have, even after they lose their parent. */
export class Family {
  readonly #born = new Map<number, string | undefined>();
  #strangers = new Set<number>();

  /** A program that could not be started has no id, and so no family. */
  constructor(pid: number | undefined) {
    if (pid) this.#born.set(pid, inspect(pid)?.born);
  }

  /** Looks for new descendants and returns all members that still run. */
  living(): Member[] {
    const pids = readdirSync("/proc").map(Number).filter(Boolean);
    const candidates = pids.flatMap((pid) => (this.#strangers.has(pid) ? [] : (inspect(pid) ?? [])));
    const members = new Set(candidates.filter(({ pid, born }) => this.#born.get(pid) === born));
    for (const member of members) {
      this.#born.set(member.pid, member.born);
      for (const candidate of candidates) if (candidate.parent === member.pid) members.add(candidate);
    }
    this.#strangers = new Set(pids.filter((pid) => !this.#born.has(pid)));
    return [...members];
  }

  providers(): Member[] {
    return this.living().filter(({ pid }) =>
      orElse("", () => readlinkSync(`/proc/${pid}/exe`)).includes("terraform-provider-"),
    );
  }

  /** Resident memory and processor time of all members together. */
  usage(): Usage {
    const usage = { megabytes: 0, cpuSeconds: 0 };
    for (const { pid, seconds } of this.living()) {
      usage.megabytes += residentMegabytes(pid);
      usage.cpuSeconds += seconds;
    }
    return usage;
  }

  kill(members: readonly Member[] = this.living()): void {
    for (const { pid } of members) orElse(false, () => process.kill(pid, "SIGKILL"));
  }
}
