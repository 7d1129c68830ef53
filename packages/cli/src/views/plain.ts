import { hasErrors, type Diagnostic } from "@yuba/diagnostics";
import type { Flags } from "../args/flags.js";
import type { Terminal } from "../terminal/terminal.js";
import { withoutSilenced, type View } from "./view.js";

/** For a command whose standard output is its result: even warnings go to standard error. */
export class PlainView implements View {
  protected readonly terminal: Terminal;
  protected readonly flags: Flags;

  constructor(terminal: Terminal, flags: Flags) {
    this.terminal = terminal;
    this.flags = flags;
  }

  note(text: string, style?: "bold" | "green"): void {
    this.terminal.print(style ? this.terminal.paint(style, text) : text);
  }

  diagnostics(all: readonly Diagnostic[]): void {
    const { terminal, flags } = this;
    const diagnostics = withoutSilenced(all, flags);
    if (diagnostics.length === 0) return;
    const { renderDiagnostics } = require("@yuba/render") as typeof import("@yuba/render");
    const render = (severity: Diagnostic["severity"]): string =>
      renderDiagnostics(
        diagnostics.filter((one) => one.severity === severity),
        {
          color: terminal.color,
          width: terminal.width,
          compactWarnings: flags.bool("compact-warnings") && !hasErrors(diagnostics),
          consolidateWarnings: flags.bool("consolidate-warnings", true),
          consolidateErrors: flags.bool("consolidate-errors"),
        },
      ).trimEnd();
    const [warnings, errors] = [render("warning"), render("error")];
    if (warnings) this.warn(warnings);
    if (errors) terminal.printError(errors);
  }

  protected warn(text: string): void {
    this.terminal.printError(text);
  }

  close(): void {}
}
