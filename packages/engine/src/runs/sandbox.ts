import { formatAddress, type InstanceAddress, type ProviderAddress } from "@yuba/addresses";
import type { Configuration, GivenVariable, TestRun } from "@yuba/config";
import { Evaluator, type Host } from "@yuba/evaluator";
import type { Namespace } from "@yuba/hcl";
import { fromStored, ProviderPool } from "@yuba/lifecycle";
import type { Plan } from "@yuba/plans";
import { markSensitive, type Provider, type ProviderSchema } from "@yuba/providers";
import type { CheckStatus, Recorder, State } from "@yuba/state";
import { nullValue, type Value } from "@yuba/values";
import { prepare, settingsFor } from "../configuration/prepare.js";
import { findProviders } from "../providers/find.js";
import { invalidCall } from "../request/check.js";
import { Context } from "../request/context.js";
import { orThrow, outcomeOf, type Outcome, type Report } from "../request/outcome.js";
import { execute, type Applied } from "./apply.js";
import { makePlan, type LockedRun, type PlanOptions } from "./plan.js";
import type { Proposal } from "./proposal.js";

/** A configuration and a state of the caller's making, to be planned in an engine's surroundings. */
export interface SandboxOptions {
  readonly configuration: Configuration;
  readonly variables: ReadonlyMap<string, GivenVariable>;
  readonly state: State;
  readonly plan?: Pick<PlanOptions, "mode" | "refresh" | "targets" | "replace">;
  /** False plans a configuration that is known to be valid without checking it again. */
  readonly validate?: boolean;
  /** Gives what is used in place of a provider, or of one instance's: a mock, or the one that it was handed. */
  readonly standIns?: {
    provider(address: ProviderAddress, real: Provider, schema: ProviderSchema): Provider;
    instance(address: InstanceAddress, provider: Provider): Provider;
  };
}

/** A plan that has nothing to do with the engine's own state, and sends the engine's listener no events. */
export interface Sandbox {
  readonly proposal: Proposal;
  /** Applies the plan, once. The new state is stored nowhere, but the recorder hears of each change. */
  apply(recorder: Recorder): Promise<Outcome<Applied>>;
  /** Judges a condition against what was applied, or else planned. It may use the `supplied` names too. */
  judge(
    rule: TestRun["asserts"][number],
    summary: string,
    supplied: ReadonlyMap<string, Value | Namespace>,
  ): Promise<Outcome<CheckStatus>>;
}

type Run = Omit<LockedRun, "session">;

/** Nothing if planning got nowhere. Every step closes the providers that it starts. */
export async function openSandbox(
  outer: Context,
  report: Report,
  options: SandboxOptions,
): Promise<Sandbox | undefined> {
  const { configuration, variables, state, plan: planning = {}, validate = true, standIns } = options;
  const context = new Context({ ...outer.options, workspace: outer.workspace(), onEvent: undefined });
  const available = await orThrow((own) => findProviders(context, own, configuration, state));
  const providers: ProviderPool = new ProviderPool({
    factories: available.factories,
    substitute:
      standIns && ((address, real) => standIns.provider(address, real, run.blueprint.schemas.get(address.source)!)),
  });
  const prepared = await prepare(context, report, configuration, available, providers, { validating: validate }).catch(
    (thrown: unknown) => providers.closeAll().then(() => Promise.reject(thrown)),
  );
  // A condition must see the values that the run saw. A destroy evaluates twice, so it cannot keep them.
  const memory = (): Run["remembered"] => (planning.mode === "destroy" ? undefined : new Map());
  let run: Run = {
    ...prepared,
    configuration,
    available,
    variables,
    files: new Map(),
    storage: {
      backend: { type: "sandbox", config: nullValue(), workspace: "" },
      encryption: { remoteState: () => undefined },
    },
    override: standIns && ((address, provider) => standIns.instance(address, provider)),
    remembered: memory(),
  };
  const session = { snapshot: { state, lineage: "", serial: 0 }, inDoubt: [] };
  const proposal = await makePlan(context, report, { ...run, session }, planning).finally(() => providers.closeAll());
  if (!proposal) return undefined;

  const step = <T>(work: (own: Report) => Promise<T>): Promise<Outcome<T>> =>
    outcomeOf((own) => work(own).finally(() => providers.closeAll()));
  let [spent, applied]: [boolean, State?] = [proposal.plan.errored];
  return {
    proposal,
    apply: (recorder) =>
      step(async (own) => {
        if (spent) throw invalidCall("A sandbox's plan can be applied only once, and only if planning succeeded.");
        [spent, run] = [true, { ...run, remembered: memory() }];
        const result = await execute(context, own, proposal, run, recorder, {});
        applied = result.state;
        return result;
      }),
    judge: (rule, summary, supplied) =>
      step((own) => evaluatorAfter(context, own, run, proposal.plan, applied).judge(rule, summary, supplied)),
  };
}

function evaluatorAfter(context: Context, report: Report, run: Run, plan: Plan, applied: State | undefined): Evaluator {
  const { blueprint, providers, variables, remembered } = run;
  const { instances } = applied ?? plan.priorState;
  const changes = applied ? [] : plan.changes.filter(({ deposed, action }) => !deposed && action !== "open");
  const planned = new Map(changes.map(({ address, after }) => [formatAddress(address), after]));
  const host: Host = {
    report: (found) => report.add(found),
    provider: async ({ source }) => providers.unconfigured(source),
    resolve({ name, declaration: { schema } }) {
      const stored = instances.get(name)?.current;
      const value = planned.get(name) ?? (stored && schema && fromStored(stored, schema));
      return { value: value && schema && markSensitive(value, schema.block) };
    },
  };
  const phase = applied ? "apply" : "plan";
  return new Evaluator({
    blueprint,
    host,
    settings: { ...settingsFor(context, phase, variables, plan.timestamp), remembered },
    phase,
    unknownKeys: "unknown",
    conditions: "skip",
    existing: [...instances].flatMap(([name, { address }]) => (planned.has(name) ? [] : address)),
  });
}
