import { error } from "@yuba/diagnostics";
import type { Inspector } from "@yuba/engine";
import { isTypeDescription } from "@yuba/functions";
import { renderValue } from "@yuba/render";
import { walk, type Value } from "@yuba/values";
import { completions } from "../console/completer.js";
import { ExpressionLines } from "../console/expression-lines.js";
import { engineFor } from "../engine.js";
import type { Invocation } from "../invocation.js";

const HELP = `Type an expression to see its value: var.size, aws_vpc.main.id, upper("a"), type(local.names).
An open bracket, or a backslash at the end of a line, continues it on the next.
Tab completes a name, and the arrow keys bring back earlier lines. "exit" or Ctrl-D ends the console.`;

function holdsTypeDescription(value: Value): boolean {
  let found = false;
  walk(value, (part) => {
    found ||= part !== value && isTypeDescription(part);
  });
  return found;
}

/** Prints an entry's value, and says whether it had one. */
async function answer({ terminal, view }: Invocation, inspector: Inspector, text: string): Promise<boolean> {
  if (text === "" || text === "help") {
    terminal.print(text && HELP);
    return true;
  }
  const { ok, value, diagnostics } = await inspector.evaluate(text);
  view.diagnostics(diagnostics);
  if (ok && holdsTypeDescription(value)) {
    view.diagnostics([
      error("Misplaced call to type", '"type" describes a value for you to read, so it must be the whole expression.'),
    ]);
    return false;
  }
  if (ok) terminal.print(value.kind === "string" && isTypeDescription(value) ? value.value : renderValue(value));
  return ok;
}

async function piped(cli: Invocation, inspector: Inspector, signal?: AbortSignal): Promise<number> {
  const entry = new ExpressionLines();
  for (let line; (line = await cli.terminal.input.line(signal)) !== undefined;) {
    const text = entry.add(line.trim());
    if (text === "exit") return 0;
    if (text !== undefined && !(await answer(cli, inspector, text))) return 1;
  }
  return signal?.aborted || (entry.pending && !(await answer(cli, inspector, entry.take()))) ? 1 : 0;
}

async function interactive(cli: Invocation, inspector: Inspector, signal?: AbortSignal): Promise<number> {
  const { createInterface } = await import("node:readline/promises");
  const { terminal, io } = cli;
  const entry = new ExpressionLines();
  terminal.input.close();
  // History is kept only in memory, because expressions may hold secrets.
  const editor = createInterface({
    input: io.stdin,
    output: io.stdout,
    historySize: 1000,
    signal,
    completer: (line: string) => completions(inspector, line),
  });
  const prompt = (): void => {
    terminal.flush();
    editor.setPrompt(entry.pending ? ". " : "> ");
    editor.prompt();
  };
  editor.on("SIGINT", () => {
    if (!editor.line && !entry.pending) return editor.close();
    entry.take();
    editor.write(null, { ctrl: true, name: "e" });
    editor.write(null, { ctrl: true, name: "u" });
    prompt();
  });
  prompt();
  for await (const line of editor) {
    const text = entry.add(line.trim());
    if (text === "exit") break;
    if (text) await answer(cli, inspector, text);
    prompt();
  }
  editor.close();
  terminal.print();
  return 0;
}

export async function openConsole(cli: Invocation): Promise<number> {
  const signal = cli.takeSignal();
  const session = cli.io.stdin.isTTY ? interactive : piped;
  // Piped lines are expressions, never answers.
  const engine = engineFor(cli, session === piped ? { askVariable: undefined } : {});
  return cli.need(await engine.inspect((inspector) => session(cli, inspector, signal), { signal }));
}
