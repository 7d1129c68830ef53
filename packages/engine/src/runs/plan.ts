import { existsSync, writeFileSync } from "node:fs";
import {
  parseActionAddress,
  parseAddress,
  parseProviderSource,
  parseSelector,
  type ProviderSource,
} from "@yuba/addresses";
import { allModules, providerSourceOf, type Configuration, type GivenVariable } from "@yuba/config";
import { PHRASES, didYouMean, error, hasErrors } from "@yuba/diagnostics";
import type { SlotOptions } from "@yuba/lifecycle";
import { resolvePath } from "@yuba/paths";
import { changedReads, createPlan, type PlanOptions as PlannerOptions } from "@yuba/planning";
import type { Plan, SavedPlan } from "@yuba/plans";
import type { StateSession } from "@yuba/state";
import type { Context } from "../request/context.js";
import { withCurrentProviders } from "../providers/former-registry.js";
import { loadWorking, type Loaded } from "../configuration/load.js";
import type { Report } from "../request/outcome.js";
import { hideRemoteSecrets } from "./remote-secrets.js";
import { propose, type Proposal } from "./proposal.js";
import { findProviders, type Available } from "../providers/find.js";
import { storageOf, withSession, type Hold, type LockingOptions, type Storage } from "../storage/session.js";
import { addressesInDoubt, doubtWarnings } from "../storage/doubts.js";
import { givenVariables } from "../configuration/variables.js";
import { prepare, settingsFor, withPool, type Prepared } from "../configuration/prepare.js";

export interface ParallelismOptions {
  /** How many objects are worked on at once. 10 by default. */
  readonly parallelism?: number;
  /** Lower limits for single providers, by local name or source address: `{ github: 2 }`. */
  readonly providerParallelism?: Readonly<Record<string, number>>;
}

/** What to plan. */
export interface PlanOptions
  extends LockingOptions, ParallelismOptions, Pick<PlannerOptions, "mode" | "refresh" | "allowDeferral" | "order"> {
  /** Addresses, or patterns with `*` and `[*]`. An empty list of targets is refused. */
  readonly targets?: readonly string[];
  readonly excludes?: readonly string[];
  /** The addresses of instances to replace even though nothing calls for it. */
  readonly replace?: readonly string[];
  /** The address of an action to run. The plan then changes no object. */
  readonly invoke?: string;
  /** Plans a directory with no configuration files, which is otherwise refused except to destroy. */
  readonly allowEmpty?: boolean;
  /** A new file, to which a resource block is written for each import that has none. */
  readonly generateConfigOut?: string;
}

/** Everything that planning in the working directory holds while it has the lock. */
export interface LockedRun<Session = StateSession> extends Loaded, Prepared {
  readonly storage: Storage;
  readonly session: Session;
  readonly available: Available;
  readonly variables: ReadonlyMap<string, GivenVariable>;
}

type StateView = Pick<StateSession, "snapshot" | "inDoubt">;

/** Loads, locks and validates, does the work, and lets go of it all again. */
export async function withLockedRun<T>(
  context: Context,
  report: Report,
  options: PlanOptions & { readonly operation: string },
  work: (run: LockedRun) => Promise<T>,
  hold?: Hold,
): Promise<T> {
  const loaded = await loadWorking(context, report);
  const { configuration } = loaded;
  if (configuration.module.files.length === 0 && options.mode !== "destroy" && !options.allowEmpty) {
    report.stop(
      error(
        PHRASES.noConfiguration,
        `${context.directory} has no .tf files. To destroy what its state holds, plan with -destroy.`,
      ),
    );
  }
  const variables = await givenVariables(context, report, configuration.module);
  const storage = hold?.storage ?? (await storageOf(context, report, configuration.module));
  const inSession = async (session: StateSession): Promise<T> => {
    const available = await findProviders(context, report, configuration, session.snapshot?.state, storage.encryption);
    return withPool(available, async (pool) => {
      const prepared = await prepare(context, report, configuration, available, pool);
      return work({ ...loaded, ...prepared, storage, session, available, variables });
    });
  };
  return hold ? inSession(hold.session) : withSession(context, report, storage, options, inSession);
}

export function slotOptions(
  { options: { trace, commons } }: Context,
  report: Report,
  configuration: Configuration,
  { factories }: Available,
  options: ParallelismOptions & LockingOptions,
): SlotOptions {
  const { parallelism, providerParallelism = {}, signal } = options;
  const sourceOf = (name: string): ProviderSource | undefined => {
    const meant = name.includes("/")
      ? [parseProviderSource(name).value]
      : allModules(configuration).map(({ module }) => providerSourceOf(module, name));
    const source = meant.find((candidate) => candidate !== undefined && factories.has(candidate));
    // The limit may be meant for another engine's provider.
    if (source) commons?.limitedProviders.add(name);
    if (commons) return source;
    const hint = didYouMean(
      name,
      Array.from(factories.keys(), (known) => known.split("/").at(-1)!),
    );
    return (
      source ??
      report.stop(
        error("Unknown provider", `A limit is set for "${name}", but this configuration uses no such provider.${hint}`),
      )
    );
  };
  return {
    parallelism,
    signal,
    around: trace && ((address, work) => trace("Resource instance", { address }, work)),
    providerParallelism: new Map(
      Object.entries(providerParallelism).flatMap(([name, limit]) => {
        const source = sourceOf(name);
        return source ? [[source, limit] as const] : [];
      }),
    ),
    limiter: commons?.limiter,
  };
}

/** Makes a plan of the session's state. One that failed half way is given too, beside its errors. */
export async function makePlan(
  context: Context,
  report: Report,
  run: LockedRun<StateView>,
  options: PlanOptions,
  more: Pick<PlannerOptions, "adopt" | "earlier"> = {},
): Promise<Proposal | undefined> {
  const { blueprint, providers, fixedLocals, configuration, session, available } = run;
  const { mode, refresh, allowDeferral, order, generateConfigOut } = options;
  const generated = newFileFor(context, report, generateConfigOut);
  const planner: PlannerOptions = {
    ...slotOptions(context, report, configuration, available, options),
    mode,
    refresh,
    allowDeferral,
    order,
    ...more,
    generateConfig: generateConfigOut,
    invoke: options.invoke === undefined ? undefined : report.take(parseActionAddress(options.invoke)),
    targets: options.targets?.map((text) => report.take(parseSelector(text))!),
    excludes: options.excludes?.map((text) => report.take(parseSelector(text))!),
    replace: options.replace?.map((text) => report.take(parseAddress(text))!),
  };
  const timestamp = new Date().toISOString().replace(/\.\d+Z$/, "Z");
  const settings = {
    ...settingsFor(context, "plan", run.variables, timestamp),
    fixedLocals,
    remembered: run.remembered,
  };
  const inputs = {
    blueprint,
    providers,
    settings,
    timestamp,
    override: run.override,
    state: withCurrentProviders(context, configuration, session.snapshot?.state),
    ...context.observers,
  };
  const { value: made, diagnostics } = await context.trace("Plan", { mode: mode ?? "normal" }, () =>
    createPlan(inputs, planner),
  );
  const plan = made && (await hideRemoteSecrets(made, inputs, context.remoteSecrets));
  // A later plan follows an apply, which may have written files.
  fixedLocals.clear();
  await providers.closeAll();
  report.add(diagnostics);
  if (!plan) return undefined;
  if (generated) writeGenerated(generated, plan);
  const inDoubt = addressesInDoubt(session);
  if (!more.adopt) report.add(doubtWarnings(inDoubt));
  return propose({
    saved: savedOf(run, {
      ...plan,
      changedReads: changedReads(session.snapshot?.state, plan),
      ...(inDoubt.length > 0 && { inDoubt }),
    }),
    cipher: run.storage.encryption.plan,
    diagnostics: hasErrors(diagnostics) ? [] : [...report.diagnostics],
    configuration: async () => configuration,
    providerSchemas: async () => blueprint.schemas,
  });
}

function savedOf(
  { configuration, files, available, storage, session: { snapshot } }: LockedRun<StateView>,
  plan: Plan,
): SavedPlan {
  const modules = allModules(configuration).map(
    ({ path, module, version }) => [path.join("."), { directory: module.directory, version }] as const,
  );
  return {
    plan,
    files,
    modules: new Map(modules),
    providers: available.locks,
    backend: storage.backend,
    state: snapshot && { lineage: snapshot.lineage, serial: snapshot.serial },
  };
}

/** The path of the file for generated configuration, if one is asked for. */
export function newFileFor(context: Context, report: Report, name: string | undefined): string | undefined {
  const path = name ? resolvePath(context.directory, name) : undefined;
  const detail = `${name} is never overwritten. Name a new file, or remove that one.`;
  return path && existsSync(path) ? report.stop(error("The file for generated configuration exists", detail)) : path;
}

export const GENERATED_HEADER = "# Generated by Yuba. Review these blocks, and move them into your own files.\n";

function writeGenerated(path: string, { changes }: Plan): void {
  const blocks = changes.flatMap(({ generatedConfig, importing }) =>
    generatedConfig
      ? `# Generated${importing?.id === undefined ? "" : ` from ${JSON.stringify(importing.id)}`}\n${generatedConfig}\n`
      : [],
  );
  if (blocks.length > 0) writeFileSync(path, [GENERATED_HEADER, ...blocks].join("\n"), { flag: "wx" });
}
