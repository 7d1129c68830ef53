import { posix } from "node:path";
import { automaticVariableFiles, DEFAULT_TEST_DIRECTORY } from "@yuba/config";
import type { Configuration, TestFile, VariableSource } from "@yuba/config";
import type { FunctionDefinition } from "@yuba/hcl";
import type { Cipher } from "@yuba/state";
import { findProviders } from "../providers/find.js";
import type { Context } from "../request/context.js";
import type { Tracer } from "../request/options.js";
import { orThrow, type Report } from "../request/outcome.js";
import { rootEncryption } from "../storage/session.js";
import { loadWithTests, type TestDirectoryOptions } from "./load.js";
import { variableSources } from "./variables.js";

/** What a test runner reads of a working directory. It gives no way to the real state. */
export interface TestInputs {
  readonly configuration: Configuration;
  readonly tests: readonly TestFile[];
  /** The weakest first. The test directory's automatic files come last. */
  readonly variableSources: readonly VariableSource[];
  /** For the expressions in a test file. */
  readonly functions: ReadonlyMap<string, FunctionDefinition>;
  /** Absent for an engine that lives wholly in memory. */
  readonly directory?: string;
  /** Where working files may be kept: in the first that can be written. */
  readonly scratchDirectories: readonly string[];
  /** What the configuration encrypts its state with, if anything. Rejects with a `DiagnosticError`. */
  cipher(): Promise<Cipher | undefined>;
  readonly trace: Tracer;
}

export async function testInputsOf(
  context: Context,
  report: Report,
  options: TestDirectoryOptions,
): Promise<TestInputs> {
  const { configuration, tests } = await loadWithTests(context, report, options);
  // A provider that is missing is found out before any test has run.
  await findProviders(context, report, configuration, undefined, undefined, tests);
  const testDirectory = posix.normalize(options.testDirectory ?? DEFAULT_TEST_DIRECTORY);
  const { place, files, trace } = context;
  let cipher: Promise<Cipher | undefined> | undefined;
  return {
    configuration,
    tests,
    variableSources: [...(await variableSources(context)), ...(await automaticVariableFiles(files, testDirectory))],
    functions: context.functions("call"),
    directory: place?.directory,
    scratchDirectories: place ? [place.dataDirectory, ...context.journalDirectories.slice(1)] : [],
    cipher: () => (cipher ??= orThrow(async (own) => own.take(await rootEncryption(context))!.state)),
    trace,
  };
}
