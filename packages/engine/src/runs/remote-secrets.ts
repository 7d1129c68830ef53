// A `terraform_remote_state` gives sensitive outputs as ordinary values, and working configurations and their states
// rely on that. So the plan is made without marks, and where those values went is worked out afterwards.
import { formatAddress } from "@yuba/addresses";
import { markCopiedSecrets } from "@yuba/builtin";
import { Evaluator, type Host } from "@yuba/evaluator";
import { fromStored } from "@yuba/lifecycle";
import type { PlanInputs } from "@yuba/planning";
import type { Invocation, Plan, ResourceChange } from "@yuba/plans";
import { containsMark, identical, isMapping, markedPaths, markPaths, unknownValue, valueAt, walk } from "@yuba/values";
import type { Path, Value } from "@yuba/values";
import type { Context } from "../request/context.js";

type Secrets = Context["remoteSecrets"];

const attributes = (...names: string[]): Path => names.map((name) => ({ kind: "attribute", name }));

const topAttributes = (object: Value): Path[] =>
  isMapping(object) ? Array.from(object.entries.keys(), (name) => attributes(name)) : [];

const sensitiveIn = (value: Value): Path[] =>
  markedPaths(value).flatMap(({ path, marks }) => (marks.includes("sensitive") ? [path] : []));

/** The same plan, with all that comes from another state's sensitive outputs listed as hidden. */
export async function hideRemoteSecrets(plan: Plan, inputs: PlanInputs, secrets: Secrets): Promise<Plan> {
  if (secrets.size === 0) return plan;
  const { paths, harmlessOutputs, evaluator } = await follow(plan, inputs, secrets);
  const copiesIn = copyFinder(secrets);
  const hide = (change: ResourceChange): ResourceChange => {
    const { address, before, after } = change;
    // Evaluating stops where a secret is not allowed, as in for_each, and nothing is known of what lies beyond.
    const hidden = [...(paths.get(formatAddress(address)) ?? topAttributes(after)), ...copiesIn(before, after)];
    return hidden.length > 0 ? { ...change, hidden } : change;
  };
  const outputs = plan.outputs.map((output) => {
    const derived = inputs.blueprint.root.outputs.has(output.name) && !harmlessOutputs.has(output.name);
    return derived || copiesIn(output.before, output.after).length > 0 ? { ...output, sensitive: true } : output;
  });
  // An action is configured afresh when it runs, so its planned configuration can carry the marks itself.
  const hideIn = async (invocation: Invocation): Promise<Invocation> => {
    const found = await evaluator.findCall(invocation.action);
    const marked = typeof found === "string" ? undefined : await found.config();
    const hidden = marked ? sensitiveIn(marked) : topAttributes(invocation.config);
    return {
      ...invocation,
      config: markPaths(
        invocation.config,
        hidden.map((path) => ({ path, marks: ["sensitive"] })),
      ),
    };
  };
  const invocations = plan.invocations && (await Promise.all(plan.invocations.map(hideIn)));
  return { ...plan, changes: plan.changes.map(hide), drift: plan.drift.map(hide), outputs, invocations };
}

/** Evaluates the configuration again, on the planned objects, with the secrets marked. */
async function follow(
  { changes, priorState }: Plan,
  { blueprint, settings, providers }: PlanInputs,
  secrets: Secrets,
): Promise<{
  paths: ReadonlyMap<string, readonly Path[]>;
  harmlessOutputs: ReadonlySet<string>;
  evaluator: Evaluator;
}> {
  const planned = new Map(
    changes.flatMap((change) => (change.deposed ? [] : [[formatAddress(change.address), change]])),
  );
  const paths = new Map<string, readonly Path[]>();
  const harmlessOutputs = new Set<string>();
  const host: Host = {
    async resolve(instance) {
      const { name, address, declaration } = instance;
      const config = await (await instance.desire())?.config();
      if (!config) return undefined;
      const own = secrets.get(name)?.map(([output]) => attributes("outputs", output)) ?? [];
      const found = [...sensitiveIn(config), ...own];
      paths.set(name, found);
      const [change, stored] = [planned.get(name), priorState.instances.get(name)?.current];
      const value =
        change && change.after.kind !== "null" ? change.after : stored && fromStored(stored, declaration.schema!);
      return {
        value: value
          ? markCopiedSecrets(
              address.type,
              markPaths(
                value,
                found.map((path) => ({ path, marks: ["sensitive"] })),
              ),
            )
          : unknownValue(),
      };
    },
    evaluated({ declaration, module, value }) {
      if (declaration.kind === "output" && module.length === 0 && !containsMark(value, "sensitive"))
        harmlessOutputs.add(declaration.output.name);
    },
    provider: async ({ source }) => providers.unconfigured(source),
    report: () => {},
  };
  const evaluator = new Evaluator({
    blueprint,
    host,
    settings,
    phase: "plan",
    unknownKeys: "unknown",
    conditions: "skip",
  });
  await evaluator.evaluateAll();
  return { paths, harmlessOutputs, evaluator };
}

/** The configuration no longer tells where a value that is going away came from, so a secret in it is known by its text. */
function copyFinder(secrets: Secrets): (before: Value, after: Value) => Path[] {
  const texts = new Set<string>();
  for (const [, secret] of [...secrets.values()].flat())
    walk(secret, (value) => {
      if (value.kind === "string" && value.value !== "") texts.add(value.value);
    });
  const holdsOne = (text: string): boolean => [...texts].some((secret) => text.includes(secret));
  return (before, after) => {
    const found: Path[] = [];
    walk(before, (value, path) => {
      if (value.kind !== "string" || !holdsOne(value.value)) return;
      const now = valueAt(after, path);
      if (!now || !identical(now, value)) found.push(path);
    });
    return found;
  };
}
