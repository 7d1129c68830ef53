import { formatTarget, parseSelector, targetFromTraversal, type InstanceAddress, type Selector } from "@yuba/addresses";
import type { TestFile, TestRun } from "@yuba/config";
import { diagnosticsOf, distinct, error, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import type { TestBed } from "@yuba/engine";
import type { Traversal } from "@yuba/hcl";
import type { PlanOptions } from "@yuba/planning";
import type { Value } from "@yuba/values";
import { judgeAssertions, type Ending } from "./assertions.js";
import { atBench, type Bench } from "./bench.js";
import { failedTooEarly, isFromCheck, withExpectations } from "./expectations.js";
import type { RunResult } from "./results.js";
import type { Sandbox } from "./sandbox.js";
import { subjectOf } from "./subject.js";

/** Carries out one run block. `runs` holds the outputs of those before it. It never rejects. */
export async function executeRun(
  bed: TestBed,
  file: TestFile,
  run: TestRun,
  sandbox: Sandbox,
  runs: Value,
): Promise<RunResult> {
  const started = Date.now();
  const diagnostics = [...file.problems, ...run.problems];
  const attempt = async (): Promise<Pick<RunResult, "status" | "details"> | undefined> => {
    const { functions } = bed.settings("apply", new Map());
    const subject = subjectOf(
      bed.configuration,
      file,
      run,
      { sources: bed.variableSources, functions, runs },
      diagnostics,
    );
    const options = planOptions(run, diagnostics);
    if (hasErrors(diagnostics)) return undefined;
    return atBench(bed, subject, sandbox, diagnostics, async (bench) => {
      const ending = await planAndApply(bench, options, diagnostics);
      if (!ending || hasErrors(diagnostics)) return undefined;
      const { configuration } = subject;
      return {
        status: await judgeAssertions(bench, ending, runs, diagnostics),
        details: { configuration, schemas: bench.blueprint.schemas, plan: ending.plan, state: ending.applied },
      };
    });
  };
  const ended = await attempt().catch((thrown: unknown) => void diagnostics.push(...diagnosticsOf(thrown)));
  return {
    name: run.name,
    status: "error",
    ...ended,
    diagnostics: distinct(diagnostics),
    milliseconds: Date.now() - started,
  };
}

async function planAndApply(
  bench: Bench,
  options: PlanOptions,
  diagnostics: Diagnostic[],
): Promise<Ending | undefined> {
  const { run } = bench.subject;
  const { value: plan, diagnostics: found, settings } = await bench.plan(options);
  if (run.command === "plan") {
    diagnostics.push(...withExpectations(run, found));
    return plan && { plan, settings };
  }
  // The checks are judged again by the apply.
  diagnostics.push(...found.filter((one) => !isFromCheck(one)));
  if (!plan || hasErrors(found)) return void diagnostics.push(...failedTooEarly(run, found));
  const applied = await bench.apply(plan);
  diagnostics.push(...withExpectations(run, applied.diagnostics));
  return { plan, applied: applied.value, settings: applied.settings };
}

function planOptions({ mode, refresh, targets, replace }: TestRun, diagnostics: Diagnostic[]): PlanOptions {
  const read = (traversal: Traversal) => {
    const result = targetFromTraversal(traversal);
    diagnostics.push(...result.diagnostics);
    return result.value;
  };
  const selector = (traversal: Traversal): Selector | [] => {
    const target = read(traversal);
    return (target && parseSelector(formatTarget(target)).value) ?? [];
  };
  const instance = (traversal: Traversal): InstanceAddress | [] => {
    const target = read(traversal);
    if (target?.kind === "resource" && target.mode === "managed") return target;
    if (target)
      diagnostics.push(error("Invalid replace address", "Name an instance of a managed resource.", traversal.range));
    return [];
  };
  return { mode, refresh, targets: targets.flatMap(selector), replace: replace.flatMap(instance) };
}
