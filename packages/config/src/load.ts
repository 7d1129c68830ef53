import { posix } from "node:path";
import { formatModulePath, type ModulePath } from "@yuba/addresses";
import { error, errorOf, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";
import { parse } from "@yuba/hcl";
import { bindDeclarations } from "./bind.js";
import { checkVersion } from "./blocks/settings.js";
import { Early, type EarlyInputs } from "./early.js";
import { readFile, type FileBlocks } from "./file.js";
import { cleanPath, configurationFiles, queryFiles, reasonOf, type ModuleFiles } from "./files.js";
import { mergeFiles, type Declarations } from "./merge.js";
import type { Configuration, Module, ModuleCall } from "./model.js";
import { parseModuleSource } from "./module-source.js";
import { checkProviderUse } from "./provider-use.js";
import { Report } from "./report.js";

/** A module call whose folder is wanted. */
export interface ModuleRequest {
  readonly path: ModulePath;
  readonly call: ModuleCall;
  readonly parentDirectory: string;
}

/** Where a called module's files are. */
export interface ResolvedModule {
  readonly directory: string;
  readonly version?: string;
}

/** Finds, and perhaps first fetches, the folder of each call. Calls are asked about concurrently, parents first. */
export interface ModuleResolver {
  /** With no folder, the call is left out of the tree. */
  resolve(request: ModuleRequest): Promise<Result<ResolvedModule | undefined>>;
}

/** Follows sources that start with `./` or `../`, and refuses the rest. */
export const localModules: ModuleResolver = {
  async resolve({ call, parentDirectory }) {
    const source = parseModuleSource(call.source).value;
    if (source?.kind === "local") {
      return { value: { directory: cleanPath(posix.join(parentDirectory, source.path)) }, diagnostics: [] };
    }
    const detail = `Module "${call.name}" is not in a local folder. Run "yuba init" to install it.`;
    return { value: undefined, diagnostics: [errorOf("not-initialized", "Module not installed", detail, call.range)] };
  },
};

/** Where one module is read from, and what its early scope knows. */
export interface ModuleOptions {
  readonly files: ModuleFiles;
  /** "." by default. */
  readonly directory?: string;
  readonly early: EarlyInputs;
}

/** Where a module tree is read from, and how its calls are found. */
export interface ConfigurationOptions extends ModuleOptions {
  readonly resolver: ModuleResolver;
  /** Adds the root folder's `.tfquery.hcl` files to the root module. */
  readonly queries?: boolean;
}

const DEEPEST_NESTING = 100;
const MOST_MODULES = 100_000;

interface Folder {
  readonly directory: string;
  readonly files: readonly string[];
  readonly declarations: Declarations;
  readonly exists: boolean;
}

/**
 * Reads one folder without the modules that it calls, and without judging its `required_version`. With
 * `settingsOnly` it has no calls or providers, so that finding the backend asks for no variable that only they need.
 */
export async function loadModule(
  options: ModuleOptions & { readonly settingsOnly?: boolean },
): Promise<Result<Module>> {
  const report = new Report();
  const folder = report.take(await readFolder(options.files, cleanPath(options.directory ?? ".")));
  if (!folder.exists) report.add([missingFolder(folder.directory)]);
  const declarations = options.settingsOnly
    ? { ...folder.declarations, calls: new Map(), providers: new Map() }
    : folder.declarations;
  return report.result(bind({ ...folder, declarations }, undefined, options.early, report));
}

/** Reads a root module and all that it calls. After errors the tree holds whatever could be read. */
export async function loadConfiguration(options: ConfigurationOptions): Promise<Result<Configuration>> {
  const { value: root, diagnostics } = await new TreeLoader(options).root();
  const report = new Report();
  report.add(diagnostics);
  if (root.sound) checkProviderUse(root.configuration, report);
  return { value: root.configuration, diagnostics: withoutRepeats(report.diagnostics) };
}

/** A folder that is called many times makes the same mistake in each. */
function withoutRepeats(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const key = ({ summary, detail, subject }: Diagnostic): string =>
    [summary, detail, subject?.file.name, subject?.start].join("\n");
  return [...new Map(diagnostics.map((diagnostic) => [key(diagnostic), diagnostic])).values()];
}

async function readFolder(files: ModuleFiles, directory: string, withQueries = false): Promise<Result<Folder>> {
  const report = new Report();
  const unreadable = (what: string, path: string) => (cause: unknown) =>
    report.error(`Unreadable ${what}`, `${path} cannot be read: ${reasonOf(cause)}.`);
  const names = await files.list(directory).catch(unreadable("folder", directory));
  const paths: string[] = [];
  const [normal, overrides]: [FileBlocks[], FileBlocks[]] = [[], []];
  const queries = withQueries ? queryFiles(names ?? []) : [];
  const wanted = [...configurationFiles(names ?? []), ...queries.map((name) => ({ name, override: false }))];
  for (const { name, override } of wanted) {
    const path = posix.join(directory, name);
    const content = await files.read(path).catch(unreadable("file", path));
    if (!content) continue;
    const body = report.take(
      (files.parse ?? parse)(content, path, { syntax: name.endsWith(".json") ? "json" : "native" }),
    );
    (override ? overrides : normal).push(readFile(body, { report, override }, queries.includes(name)));
    paths.push(path);
  }
  const exists = names !== undefined || report.errors > 0;
  return report.result({ directory, files: paths, declarations: mergeFiles(normal, overrides, report), exists });
}

function missingFolder(directory: string, range?: SourceRange): Diagnostic {
  return error("Module folder not found", `There is no folder ${JSON.stringify(directory)}.`, range);
}

/** `rootDirectory` is absent for the root module itself. */
function bind(folder: Folder, rootDirectory: string | undefined, inputs: EarlyInputs, report: Report): Module {
  const { directory, files, declarations } = folder;
  const { versions, ...declared } = declarations;
  const early = new Early({ ...declared, directory }, rootDirectory ?? directory, inputs);
  const bound = bindDeclarations(declarations, early, rootDirectory === undefined, report);
  return { ...declared, ...bound, directory, files, early };
}

type Growing = Configuration & { readonly children: Map<string, Configuration> };

class TreeLoader {
  readonly #options: ConfigurationOptions;
  readonly #rootDirectory: string;
  readonly #folders = new Map<string, Promise<Result<Folder>>>();
  #modules = 0;
  #givenUp = false;

  constructor(options: ConfigurationOptions) {
    this.#options = options;
    this.#rootDirectory = cleanPath(options.directory ?? ".");
  }

  /** `sound` says that the root module itself has no errors. */
  async root(): Promise<Result<{ configuration: Configuration; sound: boolean }>> {
    const report = new Report();
    const folder = report.take(await this.#folder(this.#rootDirectory));
    if (!folder.exists) report.add([missingFolder(folder.directory)]);
    const module = bind(folder, undefined, this.#options.early, report);
    const sound = report.errors === 0;
    const configuration: Growing = { path: [], module, children: new Map() };
    await this.#addChildren(configuration, report);
    return report.result({ configuration, sound });
  }

  #folder(directory: string): Promise<Result<Folder>> {
    let folder = this.#folders.get(directory);
    if (!folder) {
      const { files, queries } = this.#options;
      folder = readFolder(files, directory, queries && directory === this.#rootDirectory).then((read) => {
        const report = new Report();
        for (const requirement of read.value.declarations.versions) checkVersion(requirement, report);
        return report.result(report.take(read));
      });
      this.#folders.set(directory, folder);
    }
    return folder;
  }

  async #addChildren(parent: Growing, report: Report): Promise<void> {
    const loading: Promise<Result<Configuration | undefined>>[] = [];
    // A module that calls itself twice doubles with each level, so it goes depth first and meets the limit at once.
    const oneByOne = isRecursive(parent);
    for (const call of parent.module.calls.values()) {
      if (call.source === "") {
        // The cause may lie in any of the callers, so say which instance of this folder it struck.
        const detail = `The source of ${formatModulePath([...parent.path, call.name])} could not be worked out.`;
        if (parent.call) report.error("Module not loaded", detail, call.range);
        continue;
      }
      const child = this.#child(parent, call);
      loading.push(child);
      if (oneByOne) await child;
    }
    for (const result of await Promise.all(loading)) {
      const child = report.take(result);
      if (child) parent.children.set(child.path.at(-1)!, child);
    }
  }

  async #child(parent: Configuration, call: ModuleCall): Promise<Result<Configuration | undefined>> {
    const report = new Report();
    const path = [...parent.path, call.name];
    if (!this.#withinLimits(path, call, report)) return report.result(undefined);
    const request = { path, call, parentDirectory: parent.module.directory };
    const resolved = report.take(await this.#options.resolver.resolve(request));
    if (!resolved) return report.result(undefined);
    const folder = report.take(await this.#folder(cleanPath(resolved.directory)));
    if (!folder.exists) return { value: undefined, diagnostics: [missingFolder(folder.directory, call.range)] };

    const module = bind(folder, this.#rootDirectory, inputsFrom(parent, call, this.#options.early), report);
    refuseRootOnlyBlocks(module, report);
    const { version } = resolved;
    const child: Growing = {
      path,
      module,
      parent,
      call,
      ...(version !== undefined && { version }),
      children: new Map(),
    };
    await this.#addChildren(child, report);
    return report.result(child);
  }

  #withinLimits(path: ModulePath, call: ModuleCall, report: Report): boolean {
    if (this.#givenUp) return false;
    if (path.length > DEEPEST_NESTING) {
      const detail =
        `Modules are nested more than ${DEEPEST_NESTING} deep, starting at ${formatModulePath(path.slice(0, 3))}. ` +
        "Most likely a module calls itself, directly or through others.";
      report.error("Modules nested too deeply", detail, call.range);
    } else if (++this.#modules > MOST_MODULES) {
      report.error("Too many modules", `A configuration can hold at most ${MOST_MODULES} module calls.`, call.range);
    }
    this.#givenUp = report.errors > 0;
    return !this.#givenUp;
  }
}

/** A fetched module has a new folder at each level, so its source tells too. */
function isRecursive({ module, call, parent }: Configuration): boolean {
  for (let above = parent; above; above = above.parent) {
    if (above.module.directory === module.directory || above.call?.source === call?.source) return true;
  }
  return false;
}

/** A child's variables take their early values from its call's arguments. */
function inputsFrom(parent: Configuration, call: ModuleCall, root: EarlyInputs): EarlyInputs {
  return {
    functions: root.functions,
    workspace: root.workspace,
    cwd: root.cwd,
    variable({ name, default: fallback }) {
      const argument = call.arguments.get(name);
      if (argument) return parent.module.early.evaluate(argument.expression, `"${name}" of module.${call.name}`);
      const missing = error("Missing required argument", `This module needs "${name}".`, call.body.missingRange);
      return { value: undefined, diagnostics: fallback ? [] : [missing] };
    },
  };
}

function refuseRootOnlyBlocks({ backend, imports }: Module, report: Report): void {
  if (backend) {
    const detail = "Only the root module chooses where state is kept, so this block has no effect in a called module.";
    report.warn("Backend has no effect here", detail, backend.range);
  }
  for (const { range } of imports) {
    report.error("Import in a called module", "Move this block to the root module, with its full address.", range);
  }
}
