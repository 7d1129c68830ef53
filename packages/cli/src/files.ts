import { closeSync, fchmodSync, fstatSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import type { Invocation } from "./invocation.js";

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file or directory",
  EISDIR: "it is a directory",
  EACCES: "permission is denied",
  ENOSPC: "the disk is full",
};

export function fileError(summary: string, name: string, thrown: unknown): DiagnosticError {
  const { code = "", message } = thrown as NodeJS.ErrnoException;
  return new DiagnosticError(errorOf("system", summary, `${name}: ${REASONS[code] ?? message}.`));
}

/** Reads a file that the command line names. `what` says what it was meant to be. */
export function readNamed(cli: Invocation, name: string, what: string): Buffer {
  try {
    return readFileSync(cli.path(name));
  } catch (thrown) {
    throw fileError(`Cannot read the ${what}`, name, thrown);
  }
}

/** Opens a file that may come to hold secrets, so that only its owner can read it. It may also be a pipe. */
export function openPrivate(cli: Invocation, name: string, what: string): number {
  try {
    const descriptor = openSync(cli.path(name), "w", 0o600);
    if (fstatSync(descriptor).isFile()) restrict(descriptor);
    return descriptor;
  } catch (thrown) {
    throw fileError(`Cannot write the ${what}`, name, thrown);
  }
}

function restrict(descriptor: number): void {
  try {
    fchmodSync(descriptor, 0o600);
  } catch {
    // Some mounted file systems have no modes.
  }
}

export function writePrivate(cli: Invocation, name: string, what: string, content: Uint8Array | string): void {
  const descriptor = openPrivate(cli, name, what);
  try {
    writeFileSync(descriptor, content);
  } catch (thrown) {
    throw fileError(`Cannot write the ${what}`, name, thrown);
  } finally {
    closeSync(descriptor);
  }
}

/** Prints a result for a person, or with -json as a document; -json-into does both. */
export async function printEither(
  cli: Invocation,
  json: () => string | Promise<string>,
  human: () => void | Promise<void>,
): Promise<void> {
  const into = jsonInto(cli);
  if (into) writePrivate(cli, into, "JSON output", `${await json()}\n`);
  if (cli.flags.bool("json")) cli.terminal.print(await json());
  else await human();
}

export function jsonInto(cli: Invocation): string | undefined {
  const into = cli.flags.text("json-into");
  if (into && cli.flags.bool("json")) cli.misuse("Conflicting flags", "Use -json or -json-into, not both.");
  return into;
}
