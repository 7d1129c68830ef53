// What the commands have in common: arguments, exit codes and interruptions.

/** A mistake in the arguments, or something missing from the machine. It is shown without a stack trace. */
export class UsageError extends Error {}

/** Resolves to whether everything passed. */
export type Command = (args: string[]) => Promise<boolean>;

/** Exits with 0 when all passed, 1 when something fell short, and 2 when the command could not run. */
export function runProgram(command: Command): void {
  // npm runs scripts in the repository's root, but paths are typed from where the user stands.
  process.chdir(process.env.INIT_CWD ?? ".");
  process.exitCode = 2;
  command(process.argv.slice(2)).then(
    (passed) => (process.exitCode = passed ? 0 : 1),
    (error: NodeJS.ErrnoException) =>
      console.error(error instanceof UsageError || error.code?.startsWith("ERR_PARSE_ARGS") ? error.message : error),
  );
}

export function positiveInteger(option: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new UsageError(`${option} takes a whole number above 0, not "${text}".`);
  return Number(text);
}

/** The programs under test have process groups of their own, so a Ctrl-C here does not reach them. */
export function onInterrupt(cleanUp: () => void | Promise<void>): void {
  const leave = (): void => {
    void Promise.resolve(cleanUp()).finally(() => process.exit(130));
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, leave);
  process.stdout.on("error", leave);
}

/** Ends the current case as failed unless the condition holds. */
export function need(condition: unknown, problem: string): asserts condition {
  if (!condition) throw new Error(problem);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
