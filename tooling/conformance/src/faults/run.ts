import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { need } from "../command.js";
import { type Hook, jsonLines, type Message } from "../json.js";
import type { Started } from "../sandbox.js";
import { Family } from "./processes.js";
import { reason, type Result } from "./result.js";

export const MEMORY_CAP_MB = 2048;

/** One running command, whose messages, memory and processor time are watched. */
export class Run {
  readonly child: Started["child"];
  readonly family: Family;
  readonly done: Promise<Result>;
  /** The `-json` messages so far. */
  readonly messages: Message[] = [];
  ended = false;
  #onMessage: (() => void) | undefined;

  constructor({ child, done }: Started, cpuCap: number) {
    this.child = child;
    this.family = new Family(child.pid);
    createInterface({ input: child.stdout }).on("line", (line) => {
      if (line.startsWith("{")) this.messages.push(...jsonLines(line));
      this.#onMessage?.();
    });
    const peak = { megabytes: 0, cpuSeconds: 0 };
    const exceeded = (): string | undefined =>
      peak.megabytes > MEMORY_CAP_MB ? "memory" : peak.cpuSeconds > cpuCap ? "timeout" : undefined;
    const watch = setInterval(() => {
      const now = this.family.usage();
      peak.megabytes = Math.max(peak.megabytes, now.megabytes);
      peak.cpuSeconds = Math.max(peak.cpuSeconds, now.cpuSeconds);
      if (exceeded()) this.family.kill();
    }, 100);
    child.on("error", () => (this.ended = true));
    child.on("exit", () => {
      this.ended = true;
      // A descendant that lives on may hold the pipes open.
      setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), 2000).unref();
    });
    this.done = done
      .finally(() => clearInterval(watch))
      .then((result) => ({
        ...result,
        ...peak,
        exit: exceeded() ?? result.exit,
        output: result.stdout + result.stderr,
      }));
  }

  /** The changes that the CLI has reported as complete. */
  get completed(): Hook[] {
    return this.messages.flatMap(({ type, hook }) => (type === "apply_complete" && hook ? [hook] : []));
  }

  /** Whether the condition came true while the run lasted. It notices at once when a message makes it so. */
  async reaches(condition: () => boolean): Promise<boolean> {
    while (!condition() && !this.ended) {
      await Promise.race([sleep(50), new Promise<void>((wake) => (this.#onMessage = wake))]);
    }
    return !this.ended;
  }

  /** The same, for a condition without which the fault cannot be played. */
  async until(what: string, condition: () => boolean): Promise<void> {
    if (await this.reaches(condition)) return;
    const result = await this.done;
    throw new Error(`the CLI ended with ${result.exit} before ${what}${reason(result)}`);
  }

  /** Signals the CLI alone, as a supervisor does. */
  signal(name: NodeJS.Signals): void {
    // Its children can be told from strangers only while it lives.
    this.family.living();
    this.child.kill(name);
  }

  /** Signals the CLI's process group, as a terminal does. */
  signalGroup(name: NodeJS.Signals): void {
    if (!this.ended && this.child.pid) process.kill(-this.child.pid, name);
  }

  /** Kills the CLI's group, and waits for what it started elsewhere, since its watchdog goes on to remove files. */
  async crash(): Promise<Result> {
    this.family.living();
    this.signalGroup("SIGKILL");
    const result = await this.done;
    for (let waits = 0; this.family.living().length > 0; waits++) {
      need(waits < 1500, "processes outlive the killed CLI");
      await sleep(20);
    }
    return result;
  }

  /** The result, with exit "timeout" if the run does not end in so many seconds from now. */
  async within(seconds: number): Promise<Result> {
    const began = performance.now();
    const late = !(await Promise.race([this.done, sleep(seconds * 1000, false, { ref: false })]));
    if (late) this.family.kill();
    return { ...(await this.done), ...(late && { exit: "timeout" }), seconds: (performance.now() - began) / 1000 };
  }
}
