import { formatCallName, formatResourceName, impliedProvider, type ProviderSource } from "@yuba/addresses";
import { didYouMean, formatRange, type SourceRange } from "@yuba/diagnostics";
import type { Attribute } from "@yuba/hcl";
import { overrideCall, type CallBlock } from "./blocks/call.js";
import { completeOutput, overrideOutput, type OutputBlock } from "./blocks/output.js";
import type { ProviderCallBlock } from "./blocks/provider-call.js";
import { providerKey } from "./blocks/provider-reference.js";
import { overrideProvider, type DeclaredProvider } from "./blocks/provider.js";
import { completeResource, overrideResource, type CheckBlock, type ResourceBlock } from "./blocks/resource.js";
import type { VersionRequirement } from "./blocks/settings.js";
import { completeVariable, overrideVariable, type VariableBlock } from "./blocks/variable.js";
import type { BackendBlock, FileBlocks } from "./file.js";
import type { Module, RequiredProvider } from "./model.js";
import { mapValues, present } from "./present.js";
import type { Report } from "./report.js";

/** A module with nothing evaluated yet, which is therefore the same for every call of its folder. */
export interface Declarations extends Omit<Module, "directory" | "files" | "calls" | "providers" | "early"> {
  readonly calls: ReadonlyMap<string, CallBlock>;
  readonly providers: ReadonlyMap<string, DeclaredProvider>;
  readonly versions: readonly VersionRequirement[];
}

/** The provider that a local name stands for in a module. */
export function providerSourceOf(module: Pick<Module, "requiredProviders">, localName: string): ProviderSource {
  return module.requiredProviders.get(localName)?.source ?? impliedProvider(localName);
}

interface Placed {
  readonly range: SourceRange;
}

/** How the blocks of one kind are told apart and overridden. */
interface Kind<T> {
  readonly noun: string;
  key(item: T): string;
  /** Absent for a kind that override files do not change. */
  override?(base: T, override: T, report: Report): T;
  /** Whether an override may appear with nothing to override. */
  standsAlone?(item: T): boolean;
}

const byName = ({ name }: { readonly name: string }): string => name;

export function mergeFiles(
  normal: readonly FileBlocks[],
  overrides: readonly FileBlocks[],
  report: Report,
): Declarations {
  const merge = <T extends Placed>(from: (file: FileBlocks) => readonly T[], kind: Kind<T>): Map<string, T> =>
    mergeKind<T>(kind, normal.flatMap(from), overrides.flatMap(from), report);
  const requiredProviders = mergeRequirements(normal, overrides, report);
  const sourceOf = (localName: string): ProviderSource => providerSourceOf({ requiredProviders }, localName);

  const resourceBlocks = merge<ResourceBlock>(
    (file) => [...file.resources, ...file.checks.flatMap(({ data }) => data ?? [])],
    {
      noun: "resource",
      key: formatResourceName,
      override: overrideResource,
    },
  );
  const resources = mapValues(resourceBlocks, (block) => completeResource(block, sourceOf));
  const providerCalls = merge<ProviderCallBlock>((file) => file.providerCalls, { noun: "block", key: formatCallName });
  const checks = merge<CheckBlock>((file) => file.checks, { noun: "check", key: byName });
  const variables = merge<VariableBlock>((file) => file.variables, {
    noun: "variable",
    key: byName,
    override: overrideVariable,
  });
  const outputs = merge<OutputBlock>((file) => file.outputs, { noun: "output", key: byName, override: overrideOutput });
  const meta = merge((file) => file.providerMeta, { noun: "provider_meta", key: ({ name }) => sourceOf(name) });
  merge((file) => file.imports.filter(({ address }) => address !== undefined), {
    noun: "import",
    key: ({ address }) => address!,
  });

  return present({
    variables: mapValues(variables, completeVariable),
    locals: merge<Attribute>((file) => file.locals, {
      noun: "local value",
      key: byName,
      override: (_, local) => local,
    }),
    outputs: mapValues(outputs, completeOutput),
    resources,
    providerCalls: mapValues(providerCalls, (call) => ({ ...call, providerSource: sourceOf(call.provider.name) })),
    calls: merge<CallBlock>((file) => file.calls, { noun: "module call", key: byName, override: overrideCall }),
    providers: merge<DeclaredProvider>((file) => file.providers, {
      noun: "provider configuration",
      key: providerKey,
      override: overrideProvider,
      standsAlone: ({ alias }) => alias === undefined,
    }),
    requiredProviders,
    providerMeta: new Map(Array.from(meta.values(), ({ name, ...block }) => [name, block])),
    checks: mapValues(checks, (check) =>
      present({ ...check, data: check.data && resources.get(formatResourceName(check.data)) }),
    ),
    moved: normal.flatMap((file) => file.moved),
    removed: normal.flatMap((file) => file.removed),
    imports: normal.flatMap((file) =>
      file.imports.map(({ address, ...block }) => ({ ...block, providerSource: sourceOf(block.provider.name) })),
    ),
    backend: mergeBackends(normal, overrides, report),
    encryption: mergeEncryption(normal, overrides, report),
    versions: [
      ...(overrides.findLast((file) => file.requiredVersions.length > 0)?.requiredVersions ??
        normal.flatMap((file) => file.requiredVersions)),
      ...normal.flatMap((file) => file.compatibleVersions),
    ],
  });
}

/** By key. A repeat is an error, and the first stands. */
export function declaredOnce<T extends Placed>(kind: Kind<T>, items: readonly T[], report: Report): Map<string, T> {
  const declared = new Map<string, T>();
  for (const item of items) {
    const key = kind.key(item);
    const first = declared.get(key);
    if (!first) declared.set(key, item);
    else {
      const detail = `"${key}" is already declared at ${formatRange(first.range)}. Rename or remove one of them.`;
      report.error(`Duplicate ${kind.noun}`, detail, item.range);
    }
  }
  return declared;
}

function mergeKind<T extends Placed>(
  kind: Kind<T>,
  normal: readonly T[],
  overrides: readonly T[],
  report: Report,
): Map<string, T> {
  const merged = declaredOnce(kind, normal, report);
  if (!kind.override) return merged;
  for (const item of overrides) {
    const key = kind.key(item);
    const base = merged.get(key);
    if (base || kind.standsAlone?.(item)) merged.set(key, base ? kind.override(base, item, report) : item);
    else {
      const detail = `No normal file declares "${key}", so there is nothing to override.${didYouMean(key, merged.keys())}`;
      report.error(`Missing ${kind.noun} to override`, detail, item.range);
    }
  }
  return merged;
}

function atMostOne<T extends Placed>([first, ...others]: readonly T[], noun: string, report: Report): T | undefined {
  for (const { range } of others) {
    const detail = `A module has only one ${noun} block, and there is one at ${formatRange(first!.range)}.`;
    report.error(`Duplicate ${noun} block`, detail, range);
  }
  return first;
}

function mergeRequirements(
  normal: readonly FileBlocks[],
  overrides: readonly FileBlocks[],
  report: Report,
): ReadonlyMap<string, RequiredProvider> {
  const base = atMostOne(
    normal.flatMap((file) => file.requirements),
    "required_providers",
    report,
  );
  const blocks = [...(base ? [base] : []), ...overrides.flatMap((file) => file.requirements)];
  return new Map(blocks.flatMap(({ providers }) => providers.map((provider) => [provider.name, provider])));
}

function mergeBackends(
  normal: readonly FileBlocks[],
  overrides: readonly FileBlocks[],
  report: Report,
): Module["backend"] {
  const sole = (blocks: readonly BackendBlock[], noun: "backend" | "cloud"): BackendBlock | undefined =>
    atMostOne(
      blocks.filter(({ cloud }) => cloud === (noun === "cloud")),
      noun,
      report,
    );
  const declared = normal.flatMap((file) => file.backends);
  const [backend, cloud] = [sole(declared, "backend"), sole(declared, "cloud")];
  if (backend && cloud) {
    const detail = `The "cloud" block at ${formatRange(cloud.range)} already says where state is kept. Remove one of them.`;
    report.error("Both a backend and a cloud block", detail, backend.range);
  }
  let chosen = backend ?? cloud;
  for (const { backends } of overrides) {
    const [newBackend, newCloud] = [sole(backends, "backend"), sole(backends, "cloud")];
    chosen = newCloud ?? newBackend ?? chosen;
  }
  return chosen && { type: chosen.type, body: chosen.body, range: chosen.range };
}

function mergeEncryption(
  normal: readonly FileBlocks[],
  overrides: readonly FileBlocks[],
  report: Report,
): Module["encryption"] {
  const layers = [normal.flatMap((file) => file.encryptions), ...overrides.map((file) => file.encryptions)];
  const [base, ...rest] = layers.flatMap((blocks) => atMostOne(blocks, "encryption", report) ?? []);
  return base && { ...base, overrides: rest };
}
