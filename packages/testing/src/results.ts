import type { Configuration } from "@yuba/config";
import type { Diagnostic } from "@yuba/diagnostics";
import type { ProviderSchema } from "@yuba/providers";
import type { Plan } from "@yuba/plans";
import type { State } from "@yuba/state";

export interface TestOptions {
  /** Where test files are besides the working directory. "tests" by default. */
  readonly testDirectory?: string;
  /** The paths of the only files to run. */
  readonly filter?: readonly string[];
  /** Keeps each run's plan or state in its result. */
  readonly verbose?: boolean;
  /** Aborting lets the current run finish, skips the rest, and still cleans up. */
  readonly signal?: AbortSignal;
  /** The caller is about to exit without waiting. Aborting sends an "abandoned" event at once, and stops nothing. */
  readonly abandon?: AbortSignal;
  /** What it throws is ignored: a listener cannot keep the clean-up from happening. */
  readonly onEvent?: (event: TestEvent) => void;
}

/** "fail" is an assertion that does not hold. "error" is anything else, and skips the rest of the file. */
export type TestStatus = "skip" | "pass" | "fail" | "error";

export interface RunResult {
  readonly name: string;
  readonly status: TestStatus;
  readonly diagnostics: readonly Diagnostic[];
  readonly milliseconds: number;
  /** With `verbose`, for a run that got as far as its assertions. `state` is there if it applied. */
  readonly details?: {
    readonly configuration: Configuration;
    readonly schemas: ReadonlyMap<string, ProviderSchema>;
    readonly plan: Plan;
    readonly state?: State;
  };
}

export interface Leftover {
  readonly address: string;
  readonly deposed?: string;
}

/** How destroying one of a file's states went. */
export interface CleanupResult {
  /** The last run that applied to this state. */
  readonly run: string;
  readonly diagnostics: readonly Diagnostic[];
  /** The objects that still exist. */
  readonly leftovers: readonly Leftover[];
  /** The state that holds them. */
  readonly state: State;
  /** The file that it was written to, if there are leftovers and the engine has a directory. */
  readonly savedAs?: string;
}

export interface FileResult {
  readonly path: string;
  readonly status: TestStatus;
  readonly runs: readonly RunResult[];
  readonly cleanups: readonly CleanupResult[];
}

export interface SuiteResult {
  readonly status: TestStatus;
  /** How many runs ended each way. */
  readonly counts: Readonly<Record<TestStatus, number>>;
  readonly files: readonly FileResult[];
}

export type TestEvent =
  /** Warnings from before the first run. The outcome has them too. */
  | { readonly type: "warnings"; readonly diagnostics: readonly Diagnostic[] }
  /** The names of the runs, by file. */
  | { readonly type: "found"; readonly files: ReadonlyMap<string, readonly string[]> }
  /** A file's runs are over, and its clean-up comes next. */
  | ({ readonly type: "file" } & Omit<FileResult, "cleanups">)
  | ({ readonly type: "cleanup"; readonly path: string } & CleanupResult)
  | {
      readonly type: "abandoned";
      readonly path: string;
      /** What exists, for each state. `run` is absent for the root module's. */
      readonly states: readonly { readonly run?: string; readonly leftovers: readonly Leftover[] }[];
      /** What providers were asked to create and have not confirmed. */
      readonly pending: readonly string[];
    };

const SEVERITY: readonly TestStatus[] = ["skip", "pass", "fail", "error"];

/** Where nothing went wrong, that is a pass. */
export function worstOf(parts: readonly { readonly status: TestStatus }[]): TestStatus {
  return SEVERITY[parts.reduce((worst, { status }) => Math.max(worst, SEVERITY.indexOf(status)), 1)]!;
}
