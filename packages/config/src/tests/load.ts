import { posix } from "node:path";
import type { Result } from "@yuba/diagnostics";
import { parse } from "@yuba/hcl";
import { compareStrings } from "@yuba/values";
import { cleanPath, reasonOf, type ModuleFiles } from "../files.js";
import { loadConfiguration, type ConfigurationOptions, type ModuleResolver } from "../load.js";
import type { Configuration, ModuleCall } from "../model.js";
import { Report } from "../report.js";
import { readTestFile } from "./file.js";
import type { TestFile, TestRun } from "./model.js";

/** The folder that holds test files, besides the root module's own, unless another is named. */
export const DEFAULT_TEST_DIRECTORY = "tests";

/** Where test files, and the modules that their runs name, are read from. */
export interface TestsOptions extends ConfigurationOptions {
  /** Where test files are besides the root module's own folder, relative to it. "tests" by default. */
  readonly testDirectory?: string;
}

/** Reads a root module's test files, in the order of their paths, and the modules that their runs name. */
export async function loadTests(options: TestsOptions): Promise<Result<readonly TestFile[]>> {
  const report = new Report();
  const root = cleanPath(options.directory ?? ".");
  const tests: TestFile[] = [];
  for (const path of await findTests(options.files, root, options.testDirectory, report)) {
    const name = posix.join(root, path);
    const content = await options.files.read(name).catch(unreadable(name, report));
    if (!content) continue;
    const body = report.take(parse(content, name, { syntax: path.endsWith(".json") ? "json" : "native" }));
    const file = readTestFile(path, body, report);
    const runs: TestRun[] = [];
    for (const run of file.runs)
      runs.push({ ...run, configuration: run.module && (await loadUnderTest(options, path, run.module, report)) });
    tests.push({ ...file, runs });
  }
  return report.result(tests);
}

const unreadable = (path: string, report: Report) => (cause: unknown) =>
  report.error("Unreadable tests", `${path} cannot be read: ${reasonOf(cause)}.`);

async function findTests(files: ModuleFiles, root: string, given: string | undefined, report: Report) {
  const paths = new Set<string>();
  for (const folder of [cleanPath(given ?? DEFAULT_TEST_DIRECTORY), "."]) {
    const directory = posix.join(root, folder);
    const names = await files.list(directory).catch(unreadable(directory, report));
    if (!names && folder !== DEFAULT_TEST_DIRECTORY && folder !== ".")
      report.warn("Test folder not found", `There is no folder ${JSON.stringify(directory)}.`);
    for (const name of names ?? [])
      if (/^[^.].*\.(tf|tofu)test\.(hcl|json)$/s.test(name)) paths.add(posix.join(folder, name));
  }
  const isHidden = (path: string): boolean => {
    const rival = path.replace(/\.tftest(\.\w+)$/, ".tofutest$1");
    return rival !== path && paths.has(rival);
  };
  return [...paths].filter((path) => !isHidden(path)).sort(compareStrings);
}

async function loadUnderTest(
  options: ConfigurationOptions,
  file: string,
  call: ModuleCall,
  report: Report,
): Promise<Configuration | undefined> {
  // The name under which OpenTofu installs it, so that either tool's init serves the other.
  const path = ["test", ...file.replace(/\.tftest\.hcl$/, "").split("/"), call.name];
  const parentDirectory = cleanPath(options.directory ?? ".");
  const found = report.take(await options.resolver.resolve({ path, call, parentDirectory }));
  if (!found) return undefined;
  const resolver: ModuleResolver = {
    resolve: (request) => options.resolver.resolve({ ...request, path: [...path, ...request.path] }),
  };
  return report.take(await loadConfiguration({ ...options, directory: found.directory, resolver }));
}
