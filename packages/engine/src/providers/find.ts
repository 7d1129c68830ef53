import { join } from "node:path";
import { BUILTIN_PROVIDER, parseProviderSource, type ProviderSource } from "@yuba/addresses";
import { builtinProvider } from "@yuba/builtin";
import { allModules, providerRequirements, providerUsers, type Configuration, type TestFile } from "@yuba/config";
import type { Encryption } from "@yuba/encryption";
import { loadCliConfig, locateProviders, type Locks } from "@yuba/installer";
import { parseReattachedProviders, pluginFactory, reattachedFactory } from "@yuba/plugins";
import type { ProviderFactory } from "@yuba/providers";
import type { State } from "@yuba/state";
import type { Context } from "../request/context.js";
import { withCurrentProviders } from "./former-registry.js";
import type { Report } from "../request/outcome.js";
import { remoteStates } from "./remote-state.js";

export type Requirements = ReturnType<typeof providerRequirements>;

export interface Available {
  readonly factories: ReadonlyMap<ProviderSource, ProviderFactory>;
  /** Those that some block or stored object uses, and whose schemas are therefore needed. */
  readonly inUse: readonly ProviderSource[];
  readonly locks: Locks;
}

/** What a configuration requires, and what only the objects in a state still do. */
export function requirementsOf(
  configuration: Configuration,
  state: State | undefined,
  tests?: readonly TestFile[],
): Requirements {
  const requirements = new Map(providerRequirements(configuration, tests));
  for (const {
    provider: { source },
  } of state?.instances.values() ?? []) {
    if (source !== BUILTIN_PROVIDER && !requirements.has(source)) requirements.set(source, []);
  }
  return requirements;
}

export function usesBuiltin(configuration: Configuration, state: State | undefined): boolean {
  const declared = allModules(configuration).flatMap(({ module }) => [
    ...[...module.requiredProviders.values(), ...module.providers.values()].map(({ source }) => source),
    ...providerUsers(module).map(({ providerSource }) => providerSource),
  ]);
  const stored = Array.from(state?.instances.values() ?? [], ({ provider }) => provider.source);
  return declared.includes(BUILTIN_PROVIDER) || stored.includes(BUILTIN_PROVIDER);
}

const onCall = ({ options: { trace } }: Context, provider: string) =>
  trace && (<T>(method: string, run: () => Promise<T>) => trace(method, { provider }, run));

/** The providers that need no installing: those handed to the engine, and those already running under a debugger. */
export function suppliedProviders(context: Context, report: Report): Map<ProviderSource, ProviderFactory> {
  const reattached = report.take(parseReattachedProviders(context.env.TF_REATTACH_PROVIDERS));
  return new Map([
    ...Array.from(
      reattached,
      ([source, options]) => [source, reattachedFactory({ ...options, onCall: onCall(context, source) })] as const,
    ),
    ...Object.entries(context.options.providers ?? {}).map(
      ([source, factory]) => [report.take(parseProviderSource(source))!, factory] as const,
    ),
  ]);
}

/** Finds and verifies every provider that a configuration and a state need. None is started. */
export async function findProviders(
  context: Context,
  report: Report,
  configuration: Configuration,
  state: State | undefined,
  encryption?: Encryption,
  tests?: readonly TestFile[],
): Promise<Available> {
  const { place, env, directory, options } = context;
  const factories = suppliedProviders(context, report);
  const skip = new Set(factories.keys());
  const requirements = requirementsOf(configuration, withCurrentProviders(context, configuration, state), tests);
  const inUse = [...requirements.keys(), BUILTIN_PROVIDER];
  factories.set(BUILTIN_PROVIDER, builtinProvider(remoteStates(context, encryption)));
  if (!place || inUse.every((source) => factories.has(source))) return { factories, inUse, locks: new Map() };

  // What is installed can run without it.
  const { value: cliConfig, diagnostics } = await loadCliConfig(place);
  report.add(diagnostics.map((one) => ({ ...one, severity: "warning" })));
  const { locks, providers } = report.take(await locateProviders({ ...place, cliConfig, requirements, skip }));
  for (const [source, { executable, cacheKey }] of providers) {
    const schemaCache =
      cacheKey === undefined ? undefined : { directory: join(place.dataDirectory, "schemas"), key: cacheKey };
    const log = options.providerLog && ((line: string) => options.providerLog?.(source, line));
    factories.set(
      source,
      pluginFactory({
        executable,
        name: source,
        env,
        cwd: directory,
        schemaCache,
        sharedWith: options.commons,
        log,
        onCall: onCall(context, source),
      }),
    );
  }
  return { factories, inUse, locks };
}

/** The same providers, with only those in use that one configuration needs. */
export function narrowed(available: Available, configuration: Configuration): Available {
  return { ...available, inUse: [...requirementsOf(configuration, undefined).keys(), BUILTIN_PROVIDER] };
}
