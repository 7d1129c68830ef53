import { posix } from "node:path";
import { formatModuleSource, parseModuleSource, type TestFile, type TestRun } from "@yuba/config";
import { didYouMean, hasErrors, warning, type Diagnostic } from "@yuba/diagnostics";
import type { Engine, Outcome, TestBed } from "@yuba/engine";
import { objectValue, type Value } from "@yuba/values";
import { cleanUp } from "./cleanup.js";
import { worstOf } from "./results.js";
import type { CleanupResult, FileResult, RunResult, SuiteResult, TestEvent, TestOptions } from "./results.js";
import { executeRun } from "./run.js";
import { Sandbox } from "./sandbox.js";
import { leftoversOf, recoverAbandoned } from "./storage.js";
import { checkSources } from "./variables.js";

type Emit = (event: TestEvent) => void;

/**
 * Runs an engine's test files, one after another, and never touches its real state. The outcome is `ok` if the tests
 * could be run at all; whether they passed is in its value.
 */
export async function runTests(engine: Engine, options: TestOptions = {}): Promise<Outcome<SuiteResult>> {
  const loaded = await engine.testBed({ testDirectory: options.testDirectory });
  if (!loaded.ok) return { ok: false, diagnostics: loaded.diagnostics };
  const bed = loaded.value;
  const diagnostics = [...loaded.diagnostics, ...checkSources(bed.configuration.module, bed.variableSources)];
  if (hasErrors(diagnostics)) return { ok: false, diagnostics };
  const chosen = choose(bed.tests, options.filter ?? [], diagnostics);
  diagnostics.push(...(await recoverAbandoned(bed)));
  if (hasErrors(diagnostics)) return { ok: false, diagnostics };

  const emit: Emit = (event) => {
    try {
      options.onEvent?.(event);
    } catch (thrown) {
      bed.log?.(`a listener failed: ${String(thrown)}`);
    }
  };
  if (diagnostics.length > 0) emit({ type: "warnings", diagnostics });
  emit({ type: "found", files: new Map(chosen.map(({ path, runs }) => [path, runs.map(({ name }) => name)])) });
  const files: FileResult[] = [];
  for (const file of chosen)
    files.push(await bed.trace("Test file", { path: file.path }, () => runFile(bed, file, options, emit)));
  const counts = { pass: 0, fail: 0, error: 0, skip: 0 };
  for (const { status } of files.flatMap(({ runs }) => runs)) counts[status]++;
  return { ok: true, value: { status: worstOf(files), counts, files }, diagnostics };
}

function choose(tests: readonly TestFile[], filter: readonly string[], diagnostics: Diagnostic[]): readonly TestFile[] {
  const wanted = new Set(filter.map((path) => posix.normalize(path.replaceAll("\\", "/"))));
  const paths = tests.map(({ path }) => path);
  for (const path of wanted) {
    const detail = `No test file has the path ${JSON.stringify(path)} from the working directory.${didYouMean(path, paths)}`;
    if (!paths.includes(path)) diagnostics.push(warning("Unknown test file", detail));
  }
  return wanted.size === 0 ? tests : tests.filter(({ path }) => wanted.has(path));
}

/** Runs of one source share a state. The root module's has the empty name. */
const stateName = ({ module }: TestRun): string =>
  module ? formatModuleSource(parseModuleSource(module.source).value!) : "";

async function runFile(bed: TestBed, file: TestFile, options: TestOptions, emit: Emit): Promise<FileResult> {
  const { path } = file;
  /** In the order in which they were last applied to. */
  const sandboxes = new Map<string, Sandbox>();
  const tellAbandoned = (): void =>
    emit({
      type: "abandoned",
      path,
      states: Array.from(sandboxes, ([name, { last, live }]) => ({
        run: name ? last?.run.name : undefined,
        leftovers: leftoversOf(live),
      })).filter(({ leftovers }) => leftovers.length > 0),
      pending: [...sandboxes.values()].flatMap(({ pending }) => [...pending]),
    });
  options.abandon?.addEventListener("abort", tellAbandoned);

  const outputs = new Map<string, Value>();
  const runs: RunResult[] = [];
  for (const run of file.runs) {
    if (options.signal?.aborted || worstOf(runs) === "error") {
      runs.push({ name: run.name, status: "skip", diagnostics: [], milliseconds: 0 });
      continue;
    }
    const name = stateName(run);
    const sandbox = sandboxes.get(name) ?? sandboxes.set(name, new Sandbox(bed)).get(name)!;
    const earlier = objectValue(new Map(outputs));
    const result = await bed.trace("Test run", { name: run.name }, () => executeRun(bed, file, run, sandbox, earlier));
    runs.push(options.verbose ? result : { ...result, details: undefined });
    if (sandbox.last?.run !== run) continue;
    sandboxes.delete(name);
    sandboxes.set(name, sandbox);
    outputs.set(run.name, objectValue(Array.from(sandbox.state.outputs, ([key, { value }]) => [key, value])));
  }
  const status = worstOf(runs);
  emit({ type: "file", path, status, runs });

  const cleanups: CleanupResult[] = [];
  for (const sandbox of [...sandboxes.values()].reverse()) {
    const { last } = sandbox;
    if (!last) continue;
    const cleanup = await bed.trace("Test clean-up", { name: last.run.name }, () => cleanUp(bed, sandbox, last));
    cleanups.push(cleanup);
    emit({ type: "cleanup", path, ...cleanup });
  }
  options.abandon?.removeEventListener("abort", tellAbandoned);
  return { path, status, runs, cleanups };
}
