import { type Diagnostic, jsonLines, parseDocument } from "../json.js";
import { type Files, type Outcome, Sandbox } from "../sandbox.js";
import { places } from "./normalize.js";

/** A scenario's folder, and what one step leaves for the next. */
export class Player {
  readonly box: Sandbox;
  readonly files: Files;
  /** The program that runs the current step. */
  tool: string;
  /** What the last command printed. */
  output = "";
  /** What the next command reads. */
  input = "";

  constructor(files: Files, tool: string) {
    this.box = new Sandbox(files.filter(([name]) => !name.startsWith("@")));
    this.files = files;
    this.tool = tool;
  }

  async cli(...args: string[]): Promise<Outcome> {
    const result = await this.box.run(this.tool, args, { stdin: this.input });
    this.input = "";
    this.output = result.stdout + result.stderr;
    return result;
  }

  /** Runs a command that prints a `-json` stream. */
  async machine(command: string, ...args: string[]): Promise<{ exit: Outcome["exit"]; diagnostics: string[] }> {
    const { exit, stdout } = await this.cli(command, "-json", "-input=false", ...args);
    return {
      exit,
      diagnostics: places(jsonLines(stdout).map((message): Diagnostic | undefined => message.diagnostic)),
    };
  }

  /** Reads a JSON document without replacing the output that `says` looks at. */
  async read(...args: string[]): Promise<unknown> {
    return parseDocument((await this.box.run(this.tool, args)).stdout);
  }
}
