import { compareAddresses, formatAddress, formatResource } from "@yuba/addresses";
import { distinct, error, errorOf, hasErrors, warning, type Diagnostic, type Result } from "@yuba/diagnostics";
import { Relations } from "@yuba/evaluator";
import { Slots } from "@yuba/lifecycle";
import { schemaKey, type Plan, type ResourceChange, type Schemas } from "@yuba/plans";
import type { ResourceSchema } from "@yuba/providers";
import type { State } from "@yuba/state";
import { compareStrings, unmarkDeep } from "@yuba/values";
import { graphOf } from "./graph/adjust.js";
import { checkImportsHaveBlocks } from "./imports.js";
import { checkMovesAreSelected, checkRemovedAreGone } from "./moves/checks.js";
import type { PlanInputs, PlanOptions } from "./options.js";
import { planOutputs } from "./outputs.js";
import type { Pass, Planning } from "./pass.js";
import { runPass, runUntilRefreshed, startFrom, type Start } from "./passes.js";
import { relevantAttributes } from "./relevant.js";

/**
 * Decides what must be done to a state to bring it to a configuration that has been validated. After an error
 * there may still be a plan, marked `errored`, of as much as was decided.
 */
export async function createPlan(inputs: PlanInputs, options: PlanOptions = {}): Promise<Result<Plan | undefined>> {
  const refused = checkRequest(inputs, options);
  if (refused.length > 0) return { value: undefined, diagnostics: refused };
  const planning: Planning = {
    inputs,
    options,
    relations: new Relations(inputs.blueprint),
    slots: new Slots(options),
    configured: new Map(),
    upgraded: new WeakMap(),
    answers: options.refresh === "changed" ? { refreshed: new WeakMap(), planned: new Map() } : undefined,
  };
  const start = startFrom(planning, inputs.state.instances, !options.adopt);
  const halfMoves = checkMovesAreSelected(start.moves, start.selection);
  if (halfMoves.length > 0) return { value: undefined, diagnostics: [...start.diagnostics, ...halfMoves] };
  const stop = (): void => void inputs.providers.stop();
  options.signal?.addEventListener("abort", stop);
  try {
    const { pass, outputs } = await lastPass(planning, start);
    if (options.signal?.aborted) return { value: undefined, diagnostics: [interrupted] };
    return outputs && !pass.misled
      ? assemble(pass, outputs)
      : { value: undefined, diagnostics: distinct(pass.diagnostics) };
  } finally {
    options.signal?.removeEventListener("abort", stop);
  }
}

const interrupted = errorOf("interrupted", "Planning was interrupted", "Nothing has been changed.");

function checkRequest({ blueprint }: PlanInputs, options: PlanOptions): Diagnostic[] {
  const { mode = "normal", refresh = true, targets = [], excludes = [], replace = [], generateConfig, adopt } = options;
  const conflicts = [
    targets.length > 0 && excludes.length > 0 && "-target and -exclude cannot be used together.",
    mode === "refresh-only" &&
      refresh !== true &&
      "A refresh-only plan must refresh everything, so it cannot take -refresh.",
    mode === "destroy" &&
      refresh === "changed" &&
      "A destroy changes everything, so -refresh=changed would skip nothing.",
    mode !== "normal" && replace.length > 0 && "-replace can be used only in a normal plan.",
    replace.some((address) => address.mode !== "managed") && "Only a managed resource's instance can be replaced.",
  ];
  const refusals = conflicts.flatMap((detail) => (detail ? error("Incompatible plan options", detail) : []));
  if (mode === "refresh-only" || adopt) return refusals;
  return [
    ...refusals,
    ...checkRemovedAreGone(blueprint),
    ...(mode === "normal" ? checkImportsHaveBlocks(blueprint, generateConfig !== undefined) : []),
  ];
}

/** The pass that decides the plan, and the outputs that it starts from; none if an earlier pass failed. */
async function lastPass(planning: Planning, start: Start): Promise<{ pass: Pass; outputs?: State["outputs"] }> {
  const { mode = "normal", refresh = true, adopt } = planning.options;
  const { instances, outputs } = planning.inputs.state;
  if (refresh === "changed") return { pass: await runUntilRefreshed(planning, start), outputs };
  if (mode !== "destroy")
    return {
      pass: await runPass(planning, start, mode === "normal" && !adopt ? "change" : "refresh", () => refresh && !adopt),
      outputs,
    };
  if (!refresh || instances.size + outputs.size === 0)
    return { pass: await runPass(planning, start, "destroy", () => false), outputs };

  const first = await runPass(planning, start, "before-destroy", () => true);
  if (hasErrors(first.diagnostics)) return { pass: first };
  const pass = await runPass(planning, startFrom(planning, first.instances, false), "destroy", () => false);
  return { pass, outputs: planOutputs(first, outputs).refreshed };
}

function assemble(pass: Pass, storedOutputs: State["outputs"]): Result<Plan> {
  const { inputs, options } = pass.planning;
  const { blueprint, settings } = inputs;
  const { mode = "normal", targets = [], excludes = [] } = options;
  const outputs = planOutputs(pass, storedOutputs);
  if (!hasErrors(pass.diagnostics)) pass.report(checkFlagsMatched(pass));
  const graph = hasErrors(pass.diagnostics)
    ? { value: { operations: [] }, diagnostics: [] }
    : graphOf(pass, outputs.changes);
  const diagnostics = distinct([...pass.diagnostics, ...graph.diagnostics]);
  if (mode === "destroy" && !pass.options.selection.partial) {
    for (const output of blueprint.root.outputs.values()) pass.checks.declare(output, [output.address]);
  }

  const declared = [...blueprint.root.inputs.values()].map(({ variable }) => variable);
  const given = (name: string) => settings.variables.get(name)?.value;
  const value: Plan = {
    mode,
    changes: [...pass.changes.values()].sort(inOrder),
    drift: pass.drift.sort(inOrder),
    outputs: outputs.changes,
    deferred: pass.deferred.sort((a, b) => compareStrings(a.address, b.address)),
    checks: pass.checks.results(),
    relevantAttributes: relevantAttributes(blueprint, pass.changes.values(), outputs.changes, pass.named),
    priorState: { instances: pass.instances, outputs: outputs.refreshed, checks: [] },
    refreshChangedState: pass.refreshChangedState,
    graph: graph.value,
    schemas: schemasInUse(pass),
    variables: new Map(
      declared.flatMap((variable) => {
        const known = given(variable.name) ?? variable.default;
        return known && !variable.ephemeral ? [[variable.name, unmarkDeep(known)]] : [];
      }),
    ),
    ephemeralVariables: declared.filter(({ name, ephemeral }) => ephemeral && given(name)).map(({ name }) => name),
    targets: targets.map(({ text }) => text),
    excludes: excludes.map(({ text }) => text),
    skippedRefreshes: options.refresh === "changed" ? pass.skippedRefreshes : undefined,
    timestamp: inputs.timestamp,
    errored: hasErrors(diagnostics),
  };
  return { value, diagnostics };
}

function inOrder(a: ResourceChange, b: ResourceChange): number {
  return compareAddresses(a.address, b.address) || compareStrings(a.deposed ?? "", b.deposed ?? "");
}

function schemasInUse({ planning, instances, changes }: Pass): Schemas {
  const { blueprint } = planning.inputs;
  const schemas = new Map<string, ResourceSchema>();
  const add = (source: string, name: Parameters<typeof schemaKey>[1]): void => {
    const schema = blueprint.schemas.get(source)?.resource(name.mode, name.type);
    if (schema) schemas.set(schemaKey(source, name), schema);
  };
  for (const { resource } of blueprint.resources.values()) add(resource.providerSource, resource);
  for (const group of [instances, changes])
    for (const { provider, address } of group.values()) add(provider.source, address);
  return schemas;
}

function checkFlagsMatched({ planning, options: { selection, moves }, changes, instances }: Pass): Diagnostic[] {
  const { targets = [], excludes = [], replace = [] } = planning.options;
  if (!selection.partial && replace.length === 0) return [];
  const addresses = [...changes.values(), ...instances.values(), ...moves.instances.values()].map(
    ({ address }) => address,
  );
  const blocks = [...planning.inputs.blueprint.resources.values()];
  const unmatched = [...targets, ...excludes].filter((selector) => {
    if (!selector.isPattern || addresses.some((address) => selector.contains(address))) return false;
    // What is excluded has no changes to match, and what has no instances yet has no addresses.
    return !(
      (selector.takesWholeBlocks || selection.excluding) &&
      blocks.some(({ module, resource }) => selector.touches(module.configuration.path, resource))
    );
  });
  const keyed = new Set(addresses.filter(({ key }) => key !== undefined).map(formatResource));
  const keyless = replace.map(formatAddress).filter((name) => keyed.has(name) && !changes.has(name));
  const partial =
    "This plan leaves out part of the configuration, so it may not hold every change that is due. Keep -target and -exclude for exceptional cases.";
  return [
    ...unmatched.map(({ text }) =>
      error(
        "Pattern matches nothing",
        `Nothing in the configuration or the state matches ${text}. Check its spelling.`,
      ),
    ),
    ...keyless.map((name) =>
      warning(
        "Incompletely-matched force-replace resource instance",
        `-replace=${name} replaces nothing, because that resource's instances have keys. Name each one with its key.`,
      ),
    ),
    ...(selection.partial ? [warning("Resource targeting is in effect", partial)] : []),
  ];
}
