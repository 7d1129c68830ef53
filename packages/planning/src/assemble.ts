import { compareAddresses } from "@yuba/addresses";
import { breathe, eachInSteps, paced, type Steps } from "@yuba/dag";
import { distinct, hasErrors, type Result } from "@yuba/diagnostics";
import { join, NOTHING, type Dependency } from "@yuba/evaluator";
import type { ExecutionGraph } from "@yuba/execgraph";
import { schemaKey, type OutputChange, type Plan, type ResourceChange, type Schemas } from "@yuba/plans";
import type { ResourceSchema } from "@yuba/providers";
import type { State } from "@yuba/state";
import { compareStrings, unmarkDeep } from "@yuba/values";
import { decideOutputs, knownModuleOutputs } from "./decide/outputs.js";
import type { Decision } from "./decision.js";
import { buildGraphInSteps } from "./graph/build.js";
import { namedWork } from "./graph/named.js";
import { checkFlagsMatched } from "./modes/request.js";
import type { Walked } from "./modes/walk.js";
import type { PlanInputs } from "./options.js";
import { overlay } from "./prior/objects.js";
import { spreadAlongState } from "./reconcile/create-first.js";
import { holdBackDeletes, type Decided } from "./reconcile/deferrals.js";
import type { Waits } from "./reconcile/order.js";
import { settle } from "./reconcile/settle.js";
import { relevantAttributes } from "./relevant.js";
import type { Scope } from "./scope.js";

/** Reconciles what the last walk decided, and makes the plan's changes and its graph from that. */
export async function assemblePlan(walked: Walked, storedOutputs: State["outputs"]): Promise<Result<Plan>> {
  const { scope, priors, named, checks } = walked;
  const { inputs, options, selection, moves } = scope;
  const { blueprint } = inputs;
  const { mode = "normal", targets = [], excludes = [] } = options;
  await breathe();
  const instances = overlay(moves.instances, priors);
  await breathe();
  const outputs = decideOutputs(scope, named, storedOutputs);
  const found = hasErrors(walked.diagnostics)
    ? walked.diagnostics
    : [...walked.diagnostics, ...checkFlagsMatched(walked)];
  const reconciled = hasErrors(found)
    ? { value: { ...walked, graph: { operations: [] } }, diagnostics: [] }
    : await reconcile(walked, instances, outputs.changes);
  await breathe();
  const { decisions, deferred, graph } = reconciled.value;
  const diagnostics = distinct([...found, ...reconciled.diagnostics]);
  if (mode === "destroy" && !selection.partial) {
    for (const output of blueprint.root.outputs.values()) checks.declare(output, [output.address]);
  }

  const changes = decisions.flatMap(({ details, action }) => (details ? { action, ...details } : [])).sort(byAddress);
  await breathe();
  const triggered = decisions.flatMap(({ invocations = [], skipped }) => (skipped ? [] : invocations));
  const invocations = [...triggered, ...walked.invoked].map(({ invocation }) => invocation);
  const value: Plan = {
    mode,
    changes,
    drift: priors.flatMap(({ drift }) => drift ?? []).sort(byAddress),
    outputs: outputs.changes,
    ...(invocations.length > 0 && { invocations }),
    moduleOutputs: mode === "normal" ? knownModuleOutputs(named) : undefined,
    deferred: deferred.toSorted((a, b) => compareStrings(a.address, b.address)),
    checks: checks.results(),
    relevantAttributes: relevantAttributes(blueprint, changes, outputs.changes, named),
    priorState: { instances, outputs: outputs.refreshed, checks: [] },
    refreshChangedState: priors.some(({ changed }) => changed),
    graph,
    schemas: await paced(schemasInUse(inputs, [instances.values(), changes])),
    ...variablesOf(inputs),
    targets: targets.map(({ text }) => text),
    excludes: excludes.map(({ text }) => text),
    skippedRefreshes: options.refresh === "changed" ? priors.filter(({ unread }) => unread).length : undefined,
    timestamp: inputs.timestamp,
    errored: hasErrors(diagnostics),
  };
  return { value, diagnostics };
}

async function reconcile(
  walked: Walked,
  prior: State["instances"],
  outputs: readonly OutputChange[],
): Promise<Result<Decided & { readonly graph: ExecutionGraph }>> {
  const { scope, named } = walked;
  const { value: held, diagnostics: knots } = holdBackDeletes(scope, prior, walked);
  let decisions = held.decisions.toSorted(byBlock);
  for (;;) {
    await breathe();
    const { value: settled, diagnostics: leftOut } = settle(scope, decisions);
    const building = buildGraphInSteps({
      instances: settled.decisions,
      providers: providerWaits(scope, settled.waits),
      named: namedWork(scope, settled, named, outputs),
      invoked: walked.invoked,
      destroying: scope.purpose === "destroy" && !scope.selection.partial,
    });
    const { value: graph, diagnostics } = await paced(building);
    const spread = hasErrors(diagnostics) && spreadAlongState(decisions);
    if (!spread) {
      return {
        value: { decisions: settled.decisions, deferred: held.deferred, graph },
        diagnostics: [...knots, ...leftOut, ...diagnostics],
      };
    }
    decisions = spread;
  }
}

function providerWaits({ connections, inputs }: Scope, waits: Waits): Map<string, Dependency> {
  return new Map(
    Array.from(connections.configs, ([name, { address, after }]) => [
      name,
      join([after, waits.get(inputs.blueprint.provider(address)!) ?? NOTHING]),
    ]),
  );
}

function byAddress(a: ResourceChange, b: ResourceChange): number {
  return compareAddresses(a.address, b.address) || compareStrings(a.deposed ?? "", b.deposed ?? "");
}

/** The order in which independent work starts. */
function byBlock(a: Decision, b: Decision): number {
  return (
    compareStrings(a.declaration, b.declaration) ||
    a.address.length - b.address.length ||
    compareStrings(a.address, b.address)
  );
}

function* schemasInUse(
  { blueprint }: PlanInputs,
  groups: readonly Iterable<Pick<ResourceChange, "provider" | "address">>[],
): Steps<Schemas> {
  const schemas = new Map<string, ResourceSchema>();
  const add = (source: string, name: Parameters<typeof schemaKey>[1]): void => {
    const schema = blueprint.schemas.get(source)?.resource(name.mode, name.type);
    if (schema) schemas.set(schemaKey(source, name), schema);
  };
  for (const { resource } of blueprint.resources.values()) add(resource.providerSource, resource);
  for (const declaration of blueprint.declarations) {
    if (declaration.kind === "action")
      add(declaration.call.providerSource, { mode: "action", type: declaration.call.type });
  }
  for (const group of groups) yield* eachInSteps(group, ({ provider, address }) => add(provider.source, address));
  return schemas;
}

function variablesOf({ blueprint, settings }: PlanInputs): Pick<Plan, "variables" | "ephemeralVariables"> {
  const declared = Array.from(blueprint.root.inputs.values(), ({ variable }) => variable);
  const values = declared.flatMap((variable) => {
    const known = settings.variables.get(variable.name)?.value ?? variable.default;
    return known && !variable.ephemeral ? [[variable.name, unmarkDeep(known)] as const] : [];
  });
  const ephemeral = declared.filter(({ name, ephemeral }) => ephemeral && settings.variables.has(name));
  return { variables: new Map(values), ephemeralVariables: ephemeral.map(({ name }) => name) };
}
