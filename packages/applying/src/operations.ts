import { parseProviderAddress } from "@yuba/addresses";
import { errorOf } from "@yuba/diagnostics";
import type { Operations, Site } from "@yuba/execgraph";
import { asLive } from "@yuba/lifecycle";
import { invocationName } from "@yuba/plans";
import { unknownAsNull, unmarkDeep } from "@yuba/values";
import { invokeAction } from "./invoke.js";
import { provisionCreated, provisionDoomed } from "./provision.js";
import { openLease, readObject } from "./reads.js";
import type { Results } from "./results.js";
import { invalidPlan, type Run } from "./run.js";
import { finalPlan, removeObject, writeObject } from "./writes.js";

/** What each operation of the graph does. None of them decides anything. */
export function operationsOf(run: Run): Operations<Results> {
  const { evaluator, ledger } = run;
  const { plan, providers, blueprint } = run.inputs;
  const plannedOutputs = new Map(plan.outputs.map(({ name, after }) => [name, after]));
  const invocations = new Map(plan.invocations?.map((invocation) => [invocationName(invocation), invocation]));
  const mismatch = ({ subject }: Site): undefined => {
    const detail = `The plan works on ${subject}, but the configuration as it is evaluated now does not have it. Make a new plan.`;
    run.report([errorOf("stale-plan", "Configuration differs from the plan", detail)]);
    return undefined;
  };

  return {
    providerConfig(site) {
      const address = parseProviderAddress(site.subject);
      return address && blueprint.provider(address) ? evaluator.providerConfig(address) : mismatch(site);
    },
    openProvider: (_, { config }) => run.openProvider(config),
    closeProvider: (_, { provider }) => providers.close(provider).then(() => true),

    async desired(site) {
      const found = await evaluator.find(run.changeAt(site).address);
      if (typeof found === "string") return found === "failed" ? undefined : mismatch(site);
      const desired = await found.desire();
      if (desired) run.reach(found.declaration, found.address.module);
      return desired;
    },
    prior(site) {
      const { subject, deposed } = site;
      const change = run.changeAt(site);
      const instance = plan.priorState.instances.get(subject);
      const stored = deposed ? instance?.deposed.get(deposed) : instance?.current;
      if (!stored) throw invalidPlan(`Its prior state lacks ${subject}.`);
      return { change, live: asLive(stored, change.before), stored, deposed };
    },
    precondition: (_, { desired }) => desired.check("precondition"),
    postcondition: (_, { desired, object }) => desired.check("postcondition", object.live.value),

    finalPlan: (site, operands) => finalPlan(run, site, operands),
    depose: ({ subject }, { prior }) => ({ ...prior, deposed: ledger.unusedDeposedKey(subject) }),
    create: (site, { plan, replaced }) => writeObject(run, site, plan, replaced),
    update: (site, { plan }) => writeObject(run, site, plan),
    delete: (site, { provider, object }) => removeObject(run, site, provider, object),
    async forget(site) {
      const { address } = run.changeAt(site);
      const activity =
        address.mode === "managed" ? run.begin({ action: "forget", address, deposed: site.deposed }) : undefined;
      await run.safely(ledger.write({ address, name: site.subject, objects: [[site.deposed, undefined]] }));
      activity?.end(true);
      return true;
    },
    provision: (site, { desired, object }) => provisionCreated(run, site, desired, object),
    provisionDestroy: (site, { object }) => provisionDoomed(run, site, object),

    read: (site, operands) => readObject(run, site, operands),
    openEphemeral: (site, operands) => openLease(run, site, operands),
    ephemeralState(site, { lease: { value } }) {
      run.values.set(site.subject, value);
      return { change: run.changeAt(site), live: { value } };
    },
    closeEphemeral: async (_, { lease }) => lease.desired.report(await lease.close()),

    invoke: (site, { provider }) => invokeAction(run, site, invocations.get(site.subject), provider),

    check: async ({ subject }) => (await evaluator.evaluateNamed(subject)) !== undefined,
    async output({ subject: name }) {
      const planned = plannedOutputs.get(name);
      const evaluated = await (planned ? evaluator : run.lenientEvaluator).evaluateNamed(`output.${name}`);
      // One that the plan left out may need what is not there yet, and then it keeps its old value.
      if (!evaluated) return !planned;
      const value = planned?.whollyKnown ? planned : unmarkDeep(evaluated);
      const { sensitive, deprecated } = blueprint.root.outputs.get(name)!.output;
      if (value.kind === "null") ledger.outputs.delete(name);
      else ledger.outputs.set(name, { value: unknownAsNull(value), sensitive, deprecated });
      return true;
    },
    removeOutput({ subject }) {
      ledger.outputs.delete(subject);
      return true;
    },
  };
}
