import type { Invocation } from "../invocation.js";
import type { Usage } from "./flags.js";

/** Gives the exit code, or nothing for 0. */
export type Handler = (cli: Invocation) => Promise<number | void>;

export interface Command extends Usage {
  readonly aliases?: readonly string[];
  readonly summary: string;
  readonly description?: string;
  /** It tells of its progress, as lines for a person or as the stream of `-json` messages. */
  readonly narrates?: boolean;
  /** Absent for a command that only groups others. */
  readonly load?: () => Promise<Handler>;
  /** Takes the place of `load` with -recursive or -root, or when the command line names a plan of many roots. */
  readonly loadRecursive?: () => Promise<Handler>;
}
