import { earlyVariables, loadConfiguration, loadModule, loadTests, localModules, memoryFiles } from "@yuba/config";
import type {
  Configuration,
  EarlyInputs,
  Module,
  ModuleFiles,
  ModuleResolver,
  TestFile,
  Variable,
  VariableSource,
} from "@yuba/config";
import { error, hasErrors, type Result } from "@yuba/diagnostics";
import { installedModules } from "@yuba/installer";
import { followLinks } from "@yuba/paths";
import type { SavedPlan } from "@yuba/plans";
import type { Context } from "../request/context.js";
import { outcomeOf, type Outcome, type Report } from "../request/outcome.js";
import { askFor, variableSources } from "./variables.js";

/** A configuration, and the files that it was read from, which a saved plan carries. */
export interface Loaded {
  readonly configuration: Configuration;
  readonly files: ReadonlyMap<string, Uint8Array>;
}

/** Evaluation cannot wait for a prompt, so what asked for a missing variable is done again once it has one. */
async function withEarlyInputs<T>(
  context: Context,
  load: (early: EarlyInputs) => Promise<Result<T>>,
  extra: readonly VariableSource[] = [],
): Promise<Result<T>> {
  for (;;) {
    const given = earlyVariables([...(await variableSources(context)), ...extra]);
    const missing: Variable[] = [];
    const result = await load({
      functions: context.functions("unknown"),
      workspace: context.workspace(),
      cwd: context.cwd,
      variable(variable) {
        const found = given(variable);
        if (!found.value && !variable.default) missing.push(variable);
        return found;
      },
    });
    if (!hasErrors(result.diagnostics) || !(await askFor(context, missing))) return result;
  }
}

/** Does something with the root module's own settings, such as its backend, before any module is installed. */
export function withRootSettings<T>(
  context: Context,
  use: (root: Module) => Promise<Outcome<T> | Result<T>>,
): Promise<Result<T | undefined>> {
  return withEarlyInputs<T | undefined>(context, async (early) => {
    const root = await loadModule({
      files: context.files,
      directory: context.options.configurationDirectory,
      early,
      settingsOnly: true,
    });
    return hasErrors(root.diagnostics)
      ? { ...root, value: undefined }
      : { value: undefined, ...(await use(root.value)) };
  });
}

/** What one folder declares, whatever it calls. */
export function loadAlone(context: Context, directory: string): Promise<Result<Module>> {
  return withEarlyInputs(context, (early) => loadModule({ files: context.files, directory, early }));
}

async function modulesAtHand({ place, options }: Context): Promise<ModuleResolver> {
  if (!place) return localModules;
  const installed = await installedModules(place);
  if (!options.files) return installed;
  // A local module's folder may be among the files in memory, where the installer does not look.
  return {
    async resolve(request) {
      const local = await localModules.resolve(request);
      if (!local.value) return installed.resolve(request);
      return { ...local, value: { directory: followLinks(place.directory, local.value.directory) } };
    },
  };
}

/** The working directory's configuration, with the modules that are installed unless another resolver is given. */
export async function loadWorking(
  context: Context,
  report: Report,
  given?: ModuleResolver,
  { queries = false } = {},
): Promise<Loaded> {
  const resolver = given ?? (await modulesAtHand(context));
  const read = new Map<string, Uint8Array>();
  const files: ModuleFiles = {
    ...context.files,
    read: async (path) => read.get(path) ?? read.set(path, await context.files.read(path)).get(path)!,
  };
  const load = () =>
    withEarlyInputs(context, (early) =>
      loadConfiguration({ files, directory: context.options.configurationDirectory, resolver, early, queries }),
    );
  return { configuration: report.take(await context.trace("Load configuration", {}, load)), files: read };
}

/** Where to look for test files. */
export interface TestDirectoryOptions {
  /** Where test files are besides the root module's own folder. "tests" by default. */
  readonly testDirectory?: string;
}

export interface LoadedWithTests extends Loaded {
  readonly tests: readonly TestFile[];
}

/** The same, with the test files and the modules that their runs name. */
export async function loadWithTests(
  context: Context,
  report: Report,
  { testDirectory }: TestDirectoryOptions,
  given?: ModuleResolver,
): Promise<LoadedWithTests> {
  const resolver = given ?? (await modulesAtHand(context));
  const loaded = await outcomeOf((own) => loadWorking(context, own, resolver));
  const { files, options } = context;
  const tests = await withEarlyInputs(context, (early) =>
    loadTests({
      files,
      directory: options.configurationDirectory,
      resolver,
      early,
      testDirectory,
      functions: context.functions("call"),
    }),
  );
  report.check([...loaded.diagnostics, ...tests.diagnostics]);
  return { ...loaded.value!, tests: tests.value };
}

/** Ends the request unless every module loads and accepts this version. Their warnings are for other requests to give. */
export async function checkConfiguration(context: Context, report: Report): Promise<void> {
  const { diagnostics } = await outcomeOf((own) => loadWorking(context, own));
  report.check(diagnostics.filter(({ severity }) => severity === "error"));
}

/** The configuration that a plan was made from, whatever the directory holds now. */
export async function loadSaved(
  context: Context,
  report: Report,
  { plan, files, modules }: SavedPlan,
): Promise<Configuration> {
  const resolver: ModuleResolver = {
    async resolve({ path, call }) {
      const value = modules.get(path.join("."));
      return {
        value,
        diagnostics: value
          ? []
          : [error("Invalid plan", `It lacks the files of module "${call.name}". Make a new plan.`)],
      };
    },
  };
  const saved = memoryFiles(files);
  // A module with no files at all is still a module.
  const lenient: ModuleFiles = { list: async (directory) => (await saved.list(directory)) ?? [], read: saved.read };
  const planned = Array.from(plan.variables, ([name, value]) => ({ kind: "value", name, value }) as const);
  const { value, diagnostics } = await withEarlyInputs(
    context,
    (early) => loadConfiguration({ files: lenient, resolver, early }),
    planned,
  );
  // Its warnings were given when the plan was made.
  report.check(diagnostics.filter(({ severity }) => severity === "error"));
  return value;
}
