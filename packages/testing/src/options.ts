import { errorOf, type Diagnostic } from "@yuba/diagnostics";
import * as v from "valibot";
import type { TestEvent } from "./results.js";

/** Which tests to run, and who hears of them. */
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
  /** What it throws or rejects with is ignored: a listener cannot keep the clean-up from happening. */
  readonly onEvent?: (event: TestEvent) => void;
}

const signal = v.optional(v.looseObject({ aborted: v.boolean() }));
const OPTIONS = v.strictObject({
  testDirectory: v.optional(v.string()),
  filter: v.optional(v.array(v.string())),
  verbose: v.optional(v.boolean()),
  signal,
  abandon: signal,
  onEvent: v.optional(v.function()),
} satisfies Record<keyof TestOptions, unknown>);

/** A misspelt filter would run every test, and create all their objects. */
export function checkOptions(options: TestOptions): Diagnostic[] {
  return (v.safeParse(OPTIONS, options).issues ?? []).map((issue) => {
    const problem = issue.expected === "never" ? "is not an option" : `must be ${issue.expected}`;
    return errorOf(
      "invalid-call",
      "Invalid call",
      `${["options", v.getDotPath(issue) ?? []].flat().join(".")} ${problem}.`,
    );
  });
}
