import { realpathSync, statSync } from "node:fs";
import { relative } from "node:path";
import { DiagnosticError, error, errorOf, type Diagnostic } from "@yuba/diagnostics";
import type { Outcome } from "@yuba/engine";
import { resolvePath } from "@yuba/paths";
import { Flags, type Parsed } from "./args/flags.js";
import type { Io } from "./io.js";
import type { Tracing } from "./telemetry/tracing.js";
import type { Terminal } from "./terminal/terminal.js";
import { PlainView } from "./views/plain.js";
import type { View } from "./views/view.js";

/** Ends a command whose errors have been shown. */
export class AlreadyReported extends Error {}

/** One run of one command: its flags, its surroundings, and where it reports. */
export class Invocation {
  readonly io: Io;
  readonly terminal: Terminal;
  name = "";
  flags = new Flags([]);
  /** The words after the flags. */
  operands: readonly string[] = [];
  /** The working directory, after `-chdir`. */
  directory = ".";
  view: View;
  tracing: Tracing | undefined;
  /** Gives the exit code when an interrupt means that the command is not to be waited for. */
  readonly abandoned: Promise<number>;
  #graceful = false;
  #closed = false;

  constructor(io: Io, terminal: Terminal) {
    this.io = io;
    this.terminal = terminal;
    this.view = new PlainView(terminal, this.flags);
    this.abandoned = new Promise((abandon) => {
      const leave = (diagnostics: readonly Diagnostic[]): void => {
        if (!this.#closed) this.view.diagnostics(diagnostics);
        abandon(1);
      };
      io.interrupt?.addEventListener("abort", () => {
        if (!this.#graceful) leave([errorOf("interrupted", "Interrupted", "")]);
        else if (!this.#closed && !(io.interrupt?.reason instanceof DiagnosticError))
          this.view.note("\nInterrupt received. Stopping gracefully; interrupt again to exit at once.");
      });
      io.quit?.addEventListener("abort", () => {
        const reason: unknown = io.quit?.reason;
        const detail =
          "Yuba did not wait for its providers. Every change that was confirmed is in the journal, and the next command recovers it. A remote lock may be left.";
        leave(
          reason instanceof DiagnosticError
            ? reason.diagnostics
            : [errorOf("interrupted", "Interrupted twice", detail)],
        );
      });
    });
  }

  begin(name: string, { flags, operands }: Parsed, directory = "."): void {
    this.name = name;
    this.flags = flags;
    this.operands = operands;
    this.directory = resolvePath(this.io.cwd, directory);
    if (flags.bool("no-color")) this.terminal.color = false;
    this.view = new PlainView(this.terminal, flags);
    if (!statSync(this.directory, { throwIfNoEntry: false })?.isDirectory()) {
      throw new DiagnosticError(error("Invalid -chdir option", `There is no directory at ${directory}.`));
    }
    this.directory = realpathSync(this.directory);
  }

  traced<T>(work: () => Promise<T>): Promise<T> {
    return this.tracing ? this.tracing.trace(`yuba ${this.name}`, {}, work) : work();
  }

  /** Whoever takes this promises to stop when it is aborted; any other command is left at the first interrupt. */
  takeSignal(): AbortSignal | undefined {
    this.#graceful = true;
    return this.io.interrupt;
  }

  /** Whether questions may be asked. */
  get interactive(): boolean {
    return (
      this.flags.bool("input", true) && !this.flags.bool("json") && !/^(0|f|false)$/i.test(this.io.env.TF_INPUT ?? "")
    );
  }

  path(name: string): string {
    return resolvePath(this.directory, name);
  }

  /** The same place, as a name that means it even when it is shortened as text. */
  shortPath(name: string): string {
    return relative(this.directory, this.path(name)) || ".";
  }

  /** Shows an outcome's diagnostics, and ends the command if it failed. */
  need<T>(outcome: Outcome<T>): T {
    this.view.diagnostics(outcome.diagnostics);
    if (!outcome.ok) throw new AlreadyReported();
    return outcome.value;
  }

  /** Ends the command for a mistake in how it was called. */
  misuse(summary: string, detail: string): never {
    throw new DiagnosticError(error(summary, `${detail}\n\nFor more, run: yuba ${this.name} -help`));
  }

  async close(): Promise<void> {
    this.#closed = true;
    const quitting = this.io.quit?.aborted;
    const untraced = quitting ? undefined : await this.tracing?.finish();
    if (untraced) this.terminal.printError(untraced);
    this.view.close();
    await this.terminal.close(this.io.quit);
  }
}
