import { error, type Diagnostic } from "@yuba/diagnostics";
import type { Sandbox } from "@yuba/engine";
import type { Namespace } from "@yuba/hcl";
import type { Plan } from "@yuba/plans";
import type { State } from "@yuba/state";
import { dynamicType, mark, nullValue, objectValue, unknownAsNull, type Value } from "@yuba/values";
import { worstOf, type TestStatus } from "./results.js";
import type { Subject } from "./subject.js";

/** Without `applied`, a run's assertions are about its plan. */
export async function judgeAssertions(
  subject: Subject,
  sandbox: Sandbox,
  applied: State | undefined,
  runs: Value,
  diagnostics: Diagnostic[],
): Promise<TestStatus> {
  const supplied = new Map<string, Value | Namespace>([
    ["var", subject.variables.asWritten],
    ["output", outputsOf(subject.configuration.module.outputs.values(), sandbox.proposal.plan, applied)],
    ["run", runs],
  ]);
  const verdicts: { status: TestStatus }[] = [];
  for (const rule of subject.run.asserts) {
    const { value: status = "error", diagnostics: found } = await sandbox.judge(
      rule,
      "Test assertion failed",
      supplied,
    );
    diagnostics.push(...found);
    const remedy = applied ? "Make it use only what this run applied." : 'Use "command = apply" for this run.';
    if (status === "unknown")
      diagnostics.push(
        error("Unknown condition", `It depends on a value that is not known yet. ${remedy}`, rule.condition.range),
      );
    verdicts.push({ status: status === "unknown" ? "error" : status });
  }
  return worstOf(verdicts);
}

/** As in OpenTofu, whatever a plan does not know of an output is null. */
function outputsOf(
  declared: Iterable<{ name: string; sensitive: boolean }>,
  plan: Plan,
  applied: State | undefined,
): Value {
  const planned = new Map(applied ? [] : plan.outputs.map(({ name, after }) => [name, unknownAsNull(after)]));
  const { outputs } = applied ?? plan.priorState;
  return objectValue(
    Array.from(declared, ({ name, sensitive }) => {
      const value = planned.get(name) ?? outputs.get(name)?.value ?? nullValue(dynamicType);
      return [name, sensitive ? mark(value, "sensitive") : value];
    }),
  );
}
