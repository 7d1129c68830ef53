import { formatTarget, targetFromTraversal } from "@yuba/addresses";
import type { TestFile, TestRun } from "@yuba/config";
import { diagnosticsOf, distinct, error, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import type { SandboxOptions, TestInputs } from "@yuba/engine";
import type { Traversal } from "@yuba/hcl";
import type { Value } from "@yuba/values";
import { judgeAssertions } from "./assertions.js";
import { failedTooEarly, isFromCheck, withExpectations } from "./expectations.js";
import type { RunResult } from "./results.js";
import { subjectOf } from "./subject.js";
import type { Planned, TestState } from "./test-state.js";

/** Carries out one run block. `runs` holds the outputs of those before it. It never rejects. */
export async function executeRun(
  inputs: TestInputs,
  file: TestFile,
  run: TestRun,
  testState: TestState,
  runs: Value,
): Promise<RunResult> {
  const started = Date.now();
  const diagnostics = [...file.problems, ...run.problems];
  const attempt = async (): Promise<Pick<RunResult, "status" | "details"> | undefined> => {
    const { configuration, variableSources: sources, functions } = inputs;
    const subject = subjectOf(configuration, file, run, { sources, functions, runs }, diagnostics);
    const plan = planOptions(run, diagnostics);
    if (hasErrors(diagnostics)) return undefined;
    const planned = await testState.plan(subject, { plan });
    diagnostics.push(...(await conclude(run, planned)));
    const { sandbox } = planned;
    if (!sandbox || hasErrors(diagnostics)) return undefined;
    const { proposal } = sandbox;
    const state = run.command === "plan" ? undefined : testState.state;
    return {
      status: await judgeAssertions(subject, sandbox, state, runs, diagnostics),
      details: { configuration: subject.configuration, schemas: await proposal.schemas(), plan: proposal.plan, state },
    };
  };
  const ended = await attempt().catch((thrown: unknown) => {
    diagnostics.push(...diagnosticsOf(thrown));
  });
  return {
    name: run.name,
    status: "error",
    ...ended,
    diagnostics: distinct(diagnostics),
    milliseconds: Date.now() - started,
  };
}

/** Applies the plan unless the run only plans, and gives what went otherwise than the run expects. */
async function conclude(run: TestRun, { sandbox, diagnostics, apply }: Planned): Promise<readonly Diagnostic[]> {
  if (!sandbox) return diagnostics;
  if (run.command === "plan") return withExpectations(run, diagnostics);
  // The checks are judged again by the apply.
  const planning = diagnostics.filter((one) => !isFromCheck(one));
  return [
    ...planning,
    ...(hasErrors(diagnostics) ? failedTooEarly(run, diagnostics) : withExpectations(run, await apply())),
  ];
}

function planOptions({ mode, refresh, targets, replace }: TestRun, diagnostics: Diagnostic[]): SandboxOptions["plan"] {
  const read = (traversal: Traversal, managed: boolean): string[] => {
    const { value: target, diagnostics: found } = targetFromTraversal(traversal);
    diagnostics.push(...found);
    if (managed && target && (target.kind !== "resource" || target.mode !== "managed"))
      diagnostics.push(error("Invalid replace address", "Name an instance of a managed resource.", traversal.range));
    return target ? [formatTarget(target)] : [];
  };
  return {
    mode,
    refresh,
    targets: targets.length > 0 ? targets.flatMap((one) => read(one, false)) : undefined,
    replace: replace.flatMap((one) => read(one, true)),
  };
}
