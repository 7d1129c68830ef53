import type { Readable, Writable } from "node:stream";

/** Standard input, which may be a terminal. */
export type InputStream = Readable & { readonly isTTY?: boolean };
/** Standard output or error, which may be a terminal. */
export type OutputStream = Writable & { readonly isTTY?: boolean; readonly columns?: number; readonly rows?: number };
export type Environment = Readonly<Record<string, string | undefined>>;

/** All that a command takes from its process. */
export interface Io {
  readonly cwd: string;
  readonly env: Environment;
  /** Not touched unless the command reads it. */
  readonly stdin: InputStream;
  readonly stdout: OutputStream;
  readonly stderr: OutputStream;
  /** The first interrupt: stop gracefully, save and unlock. A reason that is a `DiagnosticError` is shown. */
  readonly interrupt?: AbortSignal;
  /** The second: `run` gives 1 at once, and the process is expected to exit. */
  readonly quit?: AbortSignal;
}
