import { BUILTIN_PROVIDER } from "@yuba/addresses";
import { backendType } from "@yuba/backends";
import { builtinProvider, remoteStateRequest } from "@yuba/builtin";
import { resolveVariables, type Configuration } from "@yuba/config";
import { hasErrors } from "@yuba/diagnostics";
import { Evaluator, type Host, type ResourceDeclaration } from "@yuba/evaluator";
import { unknownValue, unmarkDeep } from "@yuba/values";
import { remoteStates, storeOf } from "../providers/remote-state.js";
import type { Context } from "../request/context.js";
import { outcomeOf, type Report } from "../request/outcome.js";
import { backendContext, chooseBackend, SUPPLIED, type BackendChoice } from "../storage/backend.js";
import { graphOf, outline } from "./graph.js";
import { loadWorking } from "./load.js";
import { settingsFor } from "./prepare.js";
import { variableSources } from "./variables.js";

/** A configuration's place among others. A store's name is opaque, and the same however the store is spelled. */
export interface Links {
  /** Where its own state is. Absent for a backend that was handed to the engine, or that is not set up. */
  readonly store?: string;
  /** Each `terraform_remote_state`. One has no store if that depends on a resource, a data source or an unset variable. */
  readonly reads: readonly { readonly address: string; readonly store?: string }[];
}

export async function identify(
  context: Context,
  { type, config, workspace }: BackendChoice,
): Promise<string | undefined> {
  if (type === SUPPLIED) return undefined;
  return backendType(type).value?.identify(config, workspace, {
    ...backendContext(context),
    local: context.options.localState,
  });
}

/** What it reads is given even if its own backend is not set up. */
export async function findLinks(context: Context, report: Report): Promise<Links> {
  const { configuration } = await loadWorking(context, report);
  const store = await outcomeOf((own) => identify(context, chooseBackend(context, own, configuration.module)));
  report.add(store.diagnostics);
  return { store: store.value, reads: await findReads(context, configuration) };
}

const isRemoteState = ({ resource }: ResourceDeclaration): boolean =>
  resource.mode === "data" && resource.providerSource === BUILTIN_PROVIDER;

/** Evaluates those blocks alone, with every object unknown and no provider running. Mistakes are left for the plan to tell. */
async function findReads(context: Context, configuration: Configuration): Promise<Links["reads"]> {
  const builtin = builtinProvider(remoteStates(context, undefined))();
  const { value: blueprint } = outline(configuration, new Map([[BUILTIN_PROVIDER, await builtin.schema()]]));
  const blocks = [...blueprint.resources.values()].filter(isRemoteState);
  if (blocks.length === 0) return [];
  // Evaluating a circle of references would never end.
  if (graphOf(blueprint).cycles.length > 0) return blocks.map(({ address }) => ({ address }));

  const { variables: declared } = configuration.module;
  const variables = resolveVariables(declared, await variableSources(context)).value;
  for (const { name, default: fallback } of declared.values())
    if (!fallback && !variables.has(name)) variables.set(name, { value: unknownValue() });

  const reads: Links["reads"][number][] = [];
  let failed = false;
  const host: Host = {
    async resolve(instance) {
      if (!isRemoteState(instance.declaration)) return { value: unknownValue() };
      const config = await (await instance.desire())?.config();
      const request = config && remoteStateRequest(unmarkDeep(config));
      reads.push({
        address: instance.name,
        store: request && (await storeOf(context, request).catch(() => undefined)),
      });
      return { value: unknownValue() };
    },
    unexpanded: (declaration, address) => isRemoteState(declaration) && reads.push({ address }),
    provider: async ({ source }) => (source === BUILTIN_PROVIDER ? builtin : undefined),
    report: (found) => (failed ||= hasErrors(found)),
  };
  const settings = settingsFor(context, "plan", variables);
  const evaluator = new Evaluator({
    blueprint,
    host,
    settings,
    phase: "plan",
    unknownKeys: "defer",
    conditions: "skip",
  });
  await Promise.all(blocks.map((block) => evaluator.evaluateResource(block)));
  return failed ? [...reads, ...blocks.map(({ address }) => ({ address }))] : reads;
}
