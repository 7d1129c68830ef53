import { formatAddress } from "@yuba/addresses";
import { error, type Diagnostic } from "@yuba/diagnostics";
import { Evaluator, type Host, type Settings } from "@yuba/evaluator";
import type { Namespace } from "@yuba/hcl";
import { fromStored } from "@yuba/lifecycle";
import type { Plan } from "@yuba/plans";
import { markSensitive } from "@yuba/providers";
import type { State } from "@yuba/state";
import { dynamicType, mark, nullValue, objectValue, unknownAsNull, type Value } from "@yuba/values";
import type { Bench } from "./bench.js";
import { worstOf, type TestStatus } from "./results.js";

/** How a run ended. Without `applied` its assertions are about the plan. */
export interface Ending {
  readonly plan: Plan;
  readonly applied?: State;
  readonly settings: Settings;
}

export async function judgeAssertions(
  { subject, blueprint, providers }: Bench,
  ending: Ending,
  runs: Value,
  diagnostics: Diagnostic[],
): Promise<TestStatus> {
  const { plan, applied, settings } = ending;
  const state = applied ?? plan.priorState;
  const changes = applied ? [] : plan.changes.filter(({ deposed, action }) => !deposed && action !== "open");
  const planned = new Map(changes.map(({ address, after }) => [formatAddress(address), after]));
  const host: Host = {
    report: (found) => void diagnostics.push(...found),
    provider: async ({ source }) => providers.unconfigured(source),
    resolve({ name, declaration: { schema } }) {
      const stored = state.instances.get(name)?.current;
      const value = planned.get(name) ?? (stored && schema && fromStored(stored, schema));
      return { value: value && schema && markSensitive(value, schema.block) };
    },
  };
  const evaluator = new Evaluator({
    blueprint,
    host,
    settings,
    phase: applied ? "apply" : "plan",
    unknownKeys: "unknown",
    conditions: "skip",
    existing: [...state.instances].flatMap(([name, { address }]) => (planned.has(name) ? [] : address)),
  });
  const supplied = new Map<string, Value | Namespace>([
    ["var", subject.variables.asWritten],
    ["output", outputsOf(subject.configuration.module.outputs.values(), ending)],
    ["run", runs],
  ]);
  const verdicts: { status: TestStatus }[] = [];
  for (const rule of subject.run.asserts) {
    const status = await evaluator.judge(rule, "Test assertion failed", supplied);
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
function outputsOf(declared: Iterable<{ name: string; sensitive: boolean }>, { plan, applied }: Ending): Value {
  const planned = new Map(applied ? [] : plan.outputs.map(({ name, after }) => [name, unknownAsNull(after)]));
  const { outputs } = applied ?? plan.priorState;
  return objectValue(
    Array.from(declared, ({ name, sensitive }) => {
      const value = planned.get(name) ?? outputs.get(name)?.value ?? nullValue(dynamicType);
      return [name, sensitive ? mark(value, "sensitive") : value];
    }),
  );
}
