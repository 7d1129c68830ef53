import { posix } from "node:path";
import { formatModuleSource, parseModuleSource, type TestFile, type TestRun } from "@yuba/config";
import { didYouMean, hasErrors, warning, type Diagnostic } from "@yuba/diagnostics";
import type { Engine, Outcome, TestInputs } from "@yuba/engine";
import { objectValue, type Value } from "@yuba/values";
import { cleanUp } from "./cleanup.js";
import { checkOptions, type TestOptions } from "./options.js";
import { worstOf } from "./results.js";
import type { CleanupResult, FileResult, RunResult, SuiteResult, TestEvent } from "./results.js";
import { executeRun } from "./run.js";
import { TestState } from "./test-state.js";
import { leftoversOf, recoverAbandoned } from "./storage.js";
import { checkSources } from "./variables.js";

type Emit = (event: TestEvent) => void;

/**
 * Runs an engine's test files, one after another, and never touches its real state. The outcome is `ok` if the tests
 * could be run at all; whether they passed is in its value.
 */
export async function runTests(engine: Engine, options: TestOptions = {}): Promise<Outcome<SuiteResult>> {
  const mistakes = checkOptions(options);
  if (mistakes.length > 0) return { ok: false, diagnostics: mistakes };
  const loaded = await engine.testInputs({ testDirectory: options.testDirectory });
  if (!loaded.ok) return { ok: false, diagnostics: loaded.diagnostics };
  const inputs = loaded.value;
  const diagnostics = [...loaded.diagnostics, ...checkSources(inputs.configuration.module, inputs.variableSources)];
  if (hasErrors(diagnostics)) return { ok: false, diagnostics };
  const chosen = choose(inputs.tests, options.filter ?? [], diagnostics);
  diagnostics.push(...(await recoverAbandoned(inputs)));
  if (hasErrors(diagnostics)) return { ok: false, diagnostics };

  const tell = async (event: TestEvent): Promise<unknown> => options.onEvent?.(event);
  const emit: Emit = (event) => tell(event).catch(() => {});
  if (diagnostics.length > 0) emit({ type: "warnings", diagnostics });
  emit({ type: "found", files: new Map(chosen.map(({ path, runs }) => [path, runs.map(({ name }) => name)])) });
  const files: FileResult[] = [];
  for (const file of chosen)
    files.push(
      await inputs.trace("Test file", { path: file.path }, () => runFile(engine, inputs, file, options, emit)),
    );
  const counts = { pass: 0, fail: 0, error: 0, skip: 0 };
  for (const { status } of files.flatMap(({ runs }) => runs)) counts[status]++;
  return { ok: true, value: { status: worstOf(files), counts, files }, diagnostics };
}

/** Keeps a member that holds secrets out of whatever logs or serialises its object. */
function unlisted<const T extends object>(object: T, key: keyof T): T {
  const value = object[key];
  return Object.defineProperty(object, key, { get: () => value, enumerable: false });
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

/** Runs of one key, or else of one source, share a state. The root module's has the empty name. */
const stateName = ({ module, stateKey }: TestRun): string =>
  stateKey ?? (module ? formatModuleSource(parseModuleSource(module.source).value!) : "");

async function runFile(
  engine: Engine,
  inputs: TestInputs,
  file: TestFile,
  options: TestOptions,
  emit: Emit,
): Promise<FileResult> {
  const { path } = file;
  /** In the order in which they were last applied to. */
  const states = new Map<string, TestState>();
  const tellAbandoned = (): void =>
    emit({
      type: "abandoned",
      path,
      states: Array.from(states, ([name, { last, live }]) => ({
        run: name ? last?.run.name : undefined,
        leftovers: leftoversOf(live),
      })).filter(({ leftovers }) => leftovers.length > 0),
      pending: [...states.values()].flatMap(({ pending }) => [...pending]),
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
    const testState = states.get(name) ?? states.set(name, new TestState(engine, inputs)).get(name)!;
    const earlier = objectValue(new Map(outputs));
    const result = await inputs.trace("Test run", { name: run.name }, () =>
      executeRun(inputs, file, run, testState, earlier),
    );
    runs.push(unlisted({ ...result, details: options.verbose ? result.details : undefined }, "details"));
    if (testState.last?.run !== run) continue;
    states.delete(name);
    states.set(name, testState);
    outputs.set(run.name, objectValue(Array.from(testState.state.outputs, ([key, { value }]) => [key, value])));
  }
  const status = worstOf(runs);
  emit({ type: "file", path, status, runs });

  const cleanups: CleanupResult[] = [];
  for (const testState of [...states.values()].reverse()) {
    const { last } = testState;
    if (!last) continue;
    const cleanup = await inputs.trace("Test clean-up", { name: last.run.name }, () =>
      cleanUp(inputs, testState, last),
    );
    emit(unlisted({ type: "cleanup", path, ...cleanup }, "state"));
    cleanups.push(unlisted(cleanup, "state"));
  }
  options.abandon?.removeEventListener("abort", tellAbandoned);
  return { path, status, runs, cleanups };
}
