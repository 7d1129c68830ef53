import { parseModuleSource } from "@yuba/config";
import { findProviders, narrowed } from "../providers/find.js";
import type { Context } from "../request/context.js";
import { outcomeOf, type Report } from "../request/outcome.js";
import { loadWithTests, loadWorking, type TestDirectoryOptions } from "./load.js";
import { prepare, withPool } from "./prepare.js";

/** What `validate` reads. */
export interface ValidateOptions extends TestDirectoryOptions {
  /** False leaves test files unread. */
  readonly tests?: boolean;
  /** True checks the query files, in place of the test files. */
  readonly queries?: boolean;
}

/** Validates the configuration, the test files, and each local module that a run names. */
export async function validateWithTests(context: Context, report: Report, options: ValidateOptions): Promise<void> {
  const { configuration, tests } =
    options.tests === false || options.queries
      ? { ...(await loadWorking(context, report, undefined, options)), tests: [] }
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
