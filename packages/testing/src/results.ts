import type { Configuration } from "@yuba/config";
import type { Diagnostic } from "@yuba/diagnostics";
import type { ProviderSchema } from "@yuba/providers";
import type { Plan } from "@yuba/plans";
import type { State } from "@yuba/state";

/** "fail" is an assertion that does not hold. "error" is anything else, and skips the rest of the file. */
export type TestStatus = "skip" | "pass" | "fail" | "error";

/** How one `run` block went. */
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

/** An object that a test made and did not destroy. */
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

/** How one test file went. */
export interface FileResult {
  readonly path: string;
  readonly status: TestStatus;
  readonly runs: readonly RunResult[];
  readonly cleanups: readonly CleanupResult[];
}

/** How all the test files went. */
export interface SuiteResult {
  readonly status: TestStatus;
  /** How many runs ended each way. */
  readonly counts: Readonly<Record<TestStatus, number>>;
  readonly files: readonly FileResult[];
}

/** What a test run tells as it goes. Logging one shows no plan and no state. */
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
