import { DiagnosticError, diagnosticsOf } from "@yuba/diagnostics";
import { run } from "./run.js";
import { tuneRuntime } from "./runtime.js";

/** One Ctrl-C can arrive twice: from the terminal, and from a wrapper such as npm that passes it on. */
const ECHO_MS = 200;

const interrupt = new AbortController();
const quit = new AbortController();
let interruptedAt: number | undefined;

for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(name, () => {
    interruptedAt ??= Date.now();
    (Date.now() - interruptedAt > ECHO_MS ? quit : interrupt).abort();
  });
}

// Libraries warn of Node.js versions and deprecations, which a user can do nothing about.
process.removeAllListeners("warning");

// A bug stops the run as an interrupt does, so that the state is still saved and unlocked.
process.on("uncaughtException", (thrown) => interrupt.abort(new DiagnosticError(diagnosticsOf(thrown))));
process.on("beforeExit", () =>
  quit.abort(new DiagnosticError(diagnosticsOf("the run stalled with nothing to wait for"))),
);

tuneRuntime();

void run(process.argv.slice(2), {
  get cwd() {
    return process.cwd();
  },
  env: { ...process.env },
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  interrupt: interrupt.signal,
  quit: quit.signal,
}).then((code) => process.exit(code));
