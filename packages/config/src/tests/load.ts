import { posix } from "node:path";
import type { Result } from "@yuba/diagnostics";
import { bodyContent, createScope, parse, type Block, type Body, type FunctionDefinition } from "@yuba/hcl";
import { compareStrings } from "@yuba/values";
import { cleanPath, reasonOf, type ModuleFiles } from "../files.js";
import { loadConfiguration, type ConfigurationOptions, type ModuleResolver } from "../load.js";
import type { Configuration, ModuleCall } from "../model.js";
import { Report } from "../report.js";
import { readTestFile } from "./file.js";
import type { TestFile, TestProvider, TestRun } from "./model.js";
import { MOCK_FILE, readMockData, type TestReading } from "./stand-ins.js";

/** The folder that holds test files, besides the root module's own, unless another is named. */
export const DEFAULT_TEST_DIRECTORY = "tests";

/** Where test files, and the modules that their runs name, are read from. */
export interface TestsOptions extends ConfigurationOptions {
  /** Where test files are besides the root module's own folder, relative to it. "tests" by default. */
  readonly testDirectory?: string;
  /** For the values of mocks and overrides. The early scope's by default. */
  readonly functions?: ReadonlyMap<string, FunctionDefinition>;
}

/** Reads a root module's test files, in the order of their paths, and the modules that their runs name. */
export async function loadTests(options: TestsOptions): Promise<Result<readonly TestFile[]>> {
  const report = new Report();
  const root = cleanPath(options.directory ?? ".");
  const reading = { report, scope: createScope({ functions: options.functions ?? options.early.functions }) };
  const tests: TestFile[] = [];
  for (const path of await findTests(options.files, root, options.testDirectory, report)) {
    const body = await readBody(options.files, posix.join(root, path), report);
    if (!body) continue;
    const file = readTestFile(path, body, reading);
    const providers = new Map<string, TestProvider>();
    for (const [key, provider] of file.providers)
      providers.set(key, await withMockFiles(provider, options.files, root, reading));
    const runs: TestRun[] = [];
    for (const run of file.runs)
      runs.push({ ...run, configuration: run.module && (await loadUnderTest(options, path, run.module, report)) });
    tests.push({ ...file, providers, runs });
  }
  return report.result(tests);
}

const unreadable = (path: string, report: Report) => (cause: unknown) =>
  report.error("Unreadable tests", `${path} cannot be read: ${reasonOf(cause)}.`);

/** Adds what the files of a mock's `source` hold. The mock's own blocks win. */
async function withMockFiles(
  provider: TestProvider,
  files: ModuleFiles,
  root: string,
  reading: TestReading,
): Promise<TestProvider> {
  const { mock, mockSource } = provider;
  if (!mock || !mockSource) return provider;
  const { report } = reading;
  const directory = cleanPath(
    posix.isAbsolute(mockSource.directory) ? mockSource.directory : `${root}/${mockSource.directory}`,
  );
  const names = await files.list(directory).catch(unreadable(directory, report));
  const detail = `There is no folder ${JSON.stringify(directory)}. Name one with .tfmock.hcl files, from the root module's folder.`;
  if (!names) report.error("Mock folder not found", detail, mockSource.range);
  const blocks: Block[] = [];
  for (const name of names?.filter((one) => /^[^.].*\.tfmock\.(hcl|json)$/s.test(one)).sort(compareStrings) ?? []) {
    const body = await readBody(files, `${directory}/${name}`, report);
    if (body) blocks.push(...report.take(bodyContent(body, MOCK_FILE)).blocks);
  }
  const shared = readMockData(blocks, reading);
  const defaults = new Map([...shared.defaults, ...mock.defaults]);
  return { ...provider, mock: { defaults, overrides: new Map([...shared.overrides, ...mock.overrides]) } };
}

async function readBody(files: ModuleFiles, path: string, report: Report): Promise<Body | undefined> {
  const content = await files.read(path).catch(unreadable(path, report));
  return content
    ? report.take(parse(content, path, { syntax: path.endsWith(".json") ? "json" : "native" }))
    : undefined;
}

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
