import { posix } from "node:path";
import { BUILTIN_PROVIDER, type ProviderSource } from "@yuba/addresses";
import { automaticVariableFiles, DEFAULT_TEST_DIRECTORY, parseModuleSource } from "@yuba/config";
import type { Configuration, TestFile, VariableSource } from "@yuba/config";
import type { Blueprint, Settings } from "@yuba/evaluator";
import type { ProviderPool } from "@yuba/lifecycle";
import type { ProviderFactory } from "@yuba/providers";
import type { State } from "@yuba/state";
import type { Context } from "../request/context.js";
import { loadWithTests, loadWorking, type TestDirectoryOptions } from "./load.js";
import type { Tracer } from "../request/options.js";
import { outcomeOf, type Outcome, type Report } from "../request/outcome.js";
import { findProviders, requirementsOf, type Available } from "../providers/find.js";
import { variableSources } from "./variables.js";
import { prepare, settingsFor, withPool } from "./prepare.js";

/** What a test runner needs of a working directory. It gives no way to the real state. */
export interface TestBed {
  readonly configuration: Configuration;
  readonly tests: readonly TestFile[];
  /** The weakest first. The test directory's automatic files come last. */
  readonly variableSources: readonly VariableSource[];
  /** Every provider that the configuration or a test needs. */
  readonly factories: ReadonlyMap<ProviderSource, ProviderFactory>;
  /** Absent for an engine that lives wholly in memory. */
  readonly place?: { readonly directory: string; readonly dataDirectory: string };
  /** The real state is encrypted, so a test's should stay off the disk too. */
  readonly encrypted: boolean;
  readonly trace: Tracer;
  readonly log?: (message: string) => void;
  settings(phase: "plan" | "apply", variables: Settings["variables"], timestamp?: string): Settings;
  /** Readies a configuration for planning against a state, and unless told otherwise validates it. */
  prepare(
    configuration: Configuration,
    state: State,
    providers: ProviderPool,
    options?: { readonly validating?: boolean },
  ): Promise<Outcome<Blueprint>>;
}

/** What `validate` reads. */
export interface ValidateOptions extends TestDirectoryOptions {
  /** False leaves test files unread. */
  readonly tests?: boolean;
}

const narrowed = (available: Available, configuration: Configuration, state?: State): Available => ({
  ...available,
  inUse: [...requirementsOf(configuration, state).keys(), BUILTIN_PROVIDER],
});

export async function testBedOf(context: Context, report: Report, options: TestDirectoryOptions): Promise<TestBed> {
  const { configuration, tests } = await loadWithTests(context, report, options);
  const available = await findProviders(context, report, configuration, undefined, undefined, tests);
  const directory = posix.normalize(options.testDirectory ?? DEFAULT_TEST_DIRECTORY);
  return {
    configuration,
    tests,
    variableSources: [...(await variableSources(context)), ...(await automaticVariableFiles(context.files, directory))],
    factories: available.factories,
    place: context.place,
    encrypted: Boolean(configuration.module.encryption ?? context.env.TF_ENCRYPTION),
    trace: context.trace,
    log: context.options.log,
    settings: (...args) => settingsFor(context, ...args),
    prepare: (tested, state, pool, how) =>
      outcomeOf(
        async (own) => (await prepare(context, own, tested, narrowed(available, tested, state), pool, how)).blueprint,
      ),
  };
}

/** Validates the configuration, the test files, and each local module that a run names. */
export async function validateWithTests(context: Context, report: Report, options: ValidateOptions): Promise<void> {
  const { configuration, tests } =
    options.tests === false
      ? { ...(await loadWorking(context, report)), tests: [] }
      : await loadWithTests(context, report, options);
  const available = await findProviders(context, report, configuration, undefined, undefined, tests);
  const roots = new Map([[configuration.module.directory, configuration]]);
  for (const { problems, runs } of tests) {
    report.add([...problems, ...runs.flatMap((run) => run.problems)]);
    for (const { module, configuration: tested } of runs)
      if (tested && parseModuleSource(module!.source).value?.kind === "local")
        roots.set(tested.module.directory, tested);
  }
  await withPool(available, async (pool) => {
    for (const root of roots.values())
      report.add((await outcomeOf((own) => prepare(context, own, root, narrowed(available, root), pool))).diagnostics);
  });
}
