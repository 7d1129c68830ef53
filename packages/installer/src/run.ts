import { codeOf, fail, withoutSecrets } from "./failure.js";
import type { Environment } from "./options.js";

export interface RunOptions {
  readonly directory: string;
  readonly env: Environment;
  readonly signal?: AbortSignal;
  readonly input?: string;
}

/** Runs a program, with no shell, and gives what it printed. It settles only once the program has ended. */
export async function run(program: string, args: readonly string[], options: RunOptions): Promise<string> {
  const { spawn } = await import("node:child_process");
  const { directory: cwd, env, signal, input } = options;
  signal?.throwIfAborted();
  const child = spawn(program, args, { cwd, env, signal });
  let [output, complaint] = ["", ""];
  let fault: unknown;
  child.stdout.setEncoding("utf8").on("data", (text: string) => (output += text));
  child.stderr.setEncoding("utf8").on("data", (text: string) => (complaint += text));
  child.stdin.on("error", () => undefined).end(input);
  const status = await new Promise((resolve) => {
    child.on("error", (thrown) => (fault = thrown)).on("close", resolve);
    // A program's own children may outlive it and keep its streams open.
    child.on("exit", () => signal?.aborted && [child.stdout, child.stderr].forEach((stream) => stream.destroy()));
  });
  if (codeOf(fault) === "ENOENT") fail("Program not found", `This needs "${program}". Install it, or add it to PATH.`);
  if (fault) throw fault as Error;
  if (status !== 0) fail("Program failed", `${program} reported:\n${withoutSecrets(complaint).trim().slice(-2000)}`);
  return output;
}
