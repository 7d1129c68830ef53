import { messageOf, need } from "../command.js";
import { Sandbox } from "../sandbox.js";
import { describe, errors, reason, type Result } from "./result.js";
import { MEMORY_CAP_MB, Run } from "./run.js";

/** Tells the rig what fell short, and resolves to the figure to print. */
export type Fault = (rig: Rig) => Promise<string>;
export type Faults = Readonly<Record<string, Fault>>;

export interface RunOptions {
  /** The CLI under test by default. */
  readonly tool?: string;
  /** Seconds on the clock; 180 by default. */
  readonly timeout?: number;
  /** Seconds of processor time; no limit by default. */
  readonly cpuCap?: number;
}

/** What Go and Node.js print when a program falls over, even if it is then dressed as a diagnostic. */
const CRASH =
  /^panic: |^fatal error: |^goroutine \d+ |(TOFU|TERRAFORM) CRASH|^\s+at .+:\d+:\d+\)?$|Maximum call stack|JavaScript heap|Invalid (string|array) length/m;

/** What one fault works with: a sandbox, watched runs of the CLI, and the list of what fell short. */
export class Rig {
  readonly cli: string;
  readonly box = new Sandbox();
  readonly complaints = new Set<string>();
  readonly transcript: string[] = [];
  readonly #cleanups: (() => void)[] = [];

  constructor(cli: string) {
    this.cli = cli;
  }

  /** Plays a fault and closes the rig. A fault that cannot be played has failed. */
  async play(fault: Fault): Promise<string> {
    try {
      return await fault(this);
    } catch (error) {
      this.complaints.add(`could not be played: ${messageOf(error)}`);
      return "";
    } finally {
      this.close();
    }
  }

  start(args: readonly string[], { tool = this.cli, timeout = 180, cpuCap = Infinity }: RunOptions = {}): Run {
    const run = new Run(this.box.start(tool, args, { timeout }), cpuCap);
    this.onClose(() => run.family.kill());
    run.done.then(
      (result) => this.transcript.push(describe(args, result)),
      (error: unknown) => this.transcript.push(messageOf(error)),
    );
    return run;
  }

  run(args: readonly string[], options?: RunOptions): Promise<Result> {
    return this.start(args, options).done;
  }

  /** Runs a step of the set-up; the fault cannot be played if it fails. */
  async must(args: readonly string[]): Promise<Result> {
    const result = await this.run(args);
    need(result.exit === 0, `${args[0]} ended with ${result.exit}${reason(result)}`);
    return result;
  }

  init(): Promise<Result> {
    return this.must(["init", "-input=false", "-no-color"]);
  }

  expect(condition: boolean, complaint: string): boolean {
    if (!condition) this.complaints.add(complaint);
    return condition;
  }

  /** The run ended by itself and without a crash dump. */
  expectEnd({ exit, output }: Result): boolean {
    return (
      this.expect(exit !== "timeout", "still running at the time limit") &&
      this.expect(exit !== "memory", `used more than ${MEMORY_CAP_MB} MB`) &&
      this.expect(!CRASH.test(output), `crash dump, exit ${exit}`)
    );
  }

  /** The run ended with exit code 1 and an error that matches `about`. */
  expectError(result: Result, about = /\w/): boolean {
    return (
      this.expectEnd(result) &&
      this.expect(result.exit === 1, `exit ${result.exit} instead of 1`) &&
      this.expect(about.test(errors(result)), `no error message that matches ${about}`)
    );
  }

  onClose(cleanup: () => void): void {
    this.#cleanups.push(cleanup);
  }

  close(): void {
    for (const cleanup of this.#cleanups.splice(0).reverse()) cleanup();
    this.box.remove();
  }
}
