import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { need } from "../command.js";
import { differences, listed } from "../compare.js";

export type Label = "cli" | "tofu";

/** One stack's run: what it started, what went wrong, and the seconds that each tool spent in each phase. */
export class Trial {
  readonly verbose: boolean;
  readonly faults: string[] = [];
  phase = "start";
  closed = false;
  readonly #spent = new Map<string, Partial<Record<Label, number>>>();
  readonly #cleanups: (() => unknown)[] = [];
  #closing = Promise.resolve();

  constructor(verbose: boolean) {
    this.verbose = verbose;
  }

  /** Fails the stack, but does not end its run. */
  fault(message: string): void {
    this.faults.push(`${this.phase}: ${message}`);
  }

  /** Ends the run unless the CLI's value is OpenTofu's. */
  same(what: string, expected: unknown, actual: unknown): void {
    const found = differences(expected, actual);
    need(
      found.length === 0,
      [`${what}: ${found.length} difference(s) from OpenTofu`, ...listed(found, this.verbose)].join("\n"),
    );
  }

  /** The end of a program's output, indented to stand under a complaint. */
  quote(output: string): string {
    return output
      .trim()
      .split("\n")
      .slice(this.verbose ? -80 : -12)
      .map((line) => `      | ${line}`)
      .join("\n");
  }

  time(label: Label, seconds: number): void {
    const row = this.#spent.get(this.phase) ?? {};
    this.#spent.set(this.phase, { ...row, [label]: (row[label] ?? 0) + seconds });
  }

  timings(): string {
    const line = (phase: string, ...cells: string[]): string =>
      `    ${phase.padEnd(18)}${cells.map((cell) => cell.padStart(8)).join("")}`;
    const rows = [...this.#spent].map(([phase, { cli, tofu }]) =>
      line(phase, cli?.toFixed(1) ?? "-", tofu?.toFixed(1) ?? "-"),
    );
    return [line("seconds", "cli", "tofu"), ...rows].join("\n");
  }

  scratchFolder(): string {
    const folder = mkdtempSync(join(tmpdir(), "yk-"));
    this.onClose(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
  }

  onClose(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup);
  }

  /** Stops and removes all that was started, newest first. An interrupt may call it a second time. */
  close(): Promise<void> {
    this.closed = true;
    this.#closing = this.#closing.then(async () => {
      while (this.#cleanups.length > 0) await this.#cleanups.pop()?.();
    });
    return this.#closing;
  }
}

export async function until(what: string, condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 120_000;
  while (!(await condition())) {
    need(Date.now() < deadline, `gave up waiting for ${what}`);
    await sleep(100);
  }
}
