import { DiagnosticError, diagnosticsOf } from "@yuba/diagnostics";
import { parseFlags } from "./args/flags.js";
import { route } from "./args/route.js";
import { AlreadyReported, Invocation } from "./invocation.js";
import type { Io } from "./io.js";
import { checkOutputFiles } from "./output-files.js";
import { isRecursive } from "./recursive/detect.js";
import { Terminal } from "./terminal/terminal.js";

/** Runs one command line, without the program's name, and gives its exit code. It never rejects. */
export async function run(argv: readonly string[], io: Io): Promise<number> {
  const terminal = new Terminal(io);
  const cli = new Invocation(io, terminal);
  let code = 1;
  try {
    code = await Promise.race([dispatch(argv, cli), cli.abandoned]);
  } catch (thrown) {
    if (!(thrown instanceof AlreadyReported)) cli.view.diagnostics(diagnosticsOf(thrown));
  }
  const reason: unknown = io.interrupt?.reason;
  if (reason instanceof DiagnosticError) cli.view.diagnostics(reason.diagnostics);
  await cli.close();
  return reason instanceof DiagnosticError ? 1 : code;
}

async function dispatch(argv: readonly string[], cli: Invocation): Promise<number> {
  const { env } = cli.io;
  if (env.COMP_LINE) return (await import("./completion.js")).complete(cli, env.COMP_LINE);
  const routed = route(argv, env);
  if (routed.kind === "install-completion") return (await import("./completion.js")).install(cli, routed.remove);
  if (routed.kind === "help") {
    const text = (await import("./help.js")).helpFor(routed.command);
    if (routed.exitCode === 0) cli.terminal.print(text);
    else cli.terminal.printError(text);
    return routed.exitCode;
  }
  const { command, words, directory } = routed;
  const { value: parsed, diagnostics } = parseFlags(command, words);
  cli.begin(command.name, parsed, directory);
  const refusals = checkOutputFiles(cli, command);
  // A view opens the file that -json-into names.
  if (command.narrates && !(refusals.length > 0 && cli.flags.text("json-into")))
    cli.view = await (await import("./views/choose.js")).chooseView(cli);
  if (env.OTEL_TRACES_EXPORTER === "otlp")
    cli.tracing = await (await import("./telemetry/tracing.js")).startTracing(env);
  if (diagnostics.length + refusals.length > 0) throw new DiagnosticError([...diagnostics, ...refusals]);
  // A command that only groups others is routed to its help.
  const handler = await (command.loadRecursive && isRecursive(cli, command) ? command.loadRecursive : command.load!)();
  return (await cli.traced(() => handler(cli))) ?? 0;
}
