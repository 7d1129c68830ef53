import { formatModulePath, impliedProvider, providerParts, shortProviderSource } from "@yuba/addresses";
import type { SourceRange } from "@yuba/diagnostics";
import { providerKey } from "./blocks/provider-reference.js";
import { isEmptyBody } from "./blocks/provider.js";
import { providerSourceOf } from "./merge.js";
import type { Configuration, ModuleCall, ProviderBlock } from "./model.js";
import type { Report } from "./report.js";

type Passed = ModuleCall["providers"][number];

const isConfigured = (block: ProviderBlock | undefined): boolean =>
  block !== undefined && (block.versionConstraint !== undefined || !isEmptyBody(block.body));

/**
 * Checks the providers that a module is given, and those that it hands on.
 * `restriction` is the `count`, `for_each`, `enabled` or `depends_on` of the nearest call above that has one.
 */
export function checkPassedProviders(
  configuration: Configuration,
  restriction: SourceRange | undefined,
  report: Report,
): void {
  const { module, call, path } = configuration;
  const received = new Map(call?.providers.map((passed) => [providerKey(passed.inChild), passed]));
  checkHandedOn(configuration, received, report);
  if (!call) return;

  const address = formatModulePath(path);
  if (restriction && [...module.providers.values()].some(isConfigured)) {
    const detail =
      `${address} has provider blocks of its own, so no call on the way to it can use count, for_each, enabled ` +
      'or depends_on. Move those blocks to the root module, and pass them in with "providers".';
    report.error("Module with provider blocks cannot be repeated or delayed", detail, restriction);
  }
  for (const { name, aliases } of module.requiredProviders.values()) {
    for (const key of aliases.map((alias) => providerKey({ name, alias }))) {
      if (received.has(key) || isConfigured(module.providers.get(key))) continue;
      const detail = `${address} needs a configuration for ${key}. Add it to this block's "providers" argument.`;
      report.error("Provider is not passed to the module", detail, call.range);
    }
  }
  for (const passed of received.values()) checkReceived(configuration, passed, report);
  for (const [key, block] of module.providers) {
    if (isConfigured(block)) continue;
    const remedy = block.alias === undefined ? `list ${key}` : `add ${key} to "configuration_aliases"`;
    const detail = `An empty block is an old way to ask for a provider. Remove it, and ${remedy} in "required_providers".`;
    report.warn("Empty provider block is not needed", detail, block.range);
  }
}

function checkHandedOn({ module, call }: Configuration, received: ReadonlyMap<string, Passed>, report: Report): void {
  for (const { inParent } of [...module.calls.values()].flatMap(({ providers }) => providers)) {
    const { name, alias, range } = inParent;
    if (alias !== undefined || isConfigured(module.providers.get(name))) continue;
    if (!module.requiredProviders.has(name)) warnUndeclared(name, "This module", range, report);
    else if (call && !received.has(name)) {
      const detail = `This module hands on a configuration for ${name}. Pass it one in this block's "providers" argument.`;
      report.warn("Provider is not passed to the module", detail, call.range);
    }
  }
}

function warnUndeclared(name: string, who: string, range: SourceRange, report: Report): void {
  const assumed = shortProviderSource(impliedProvider(name.split(".")[0]!));
  const detail = `${who} does not declare ${name}, so it is taken to be ${assumed}. Add it to its "required_providers".`;
  report.warn("Provider is not declared", detail, range);
}

function checkReceived({ module, parent, path }: Configuration, { inChild, inParent }: Passed, report: Report): void {
  const [key, address] = [providerKey(inChild), formatModulePath(path)];
  const block = module.providers.get(key);
  if (isConfigured(block)) {
    const detail = `${address} has its own provider block for ${key}, so it cannot be given another configuration.`;
    report.error("Module configures this provider itself", detail, inChild.range);
  }

  const wanted = providerSourceOf(module, inChild.name);
  const required = module.requiredProviders.get(inChild.name);
  const declared = required && (inChild.alias === undefined || required.aliases.includes(inChild.alias));
  if (!declared && (!block || isConfigured(block))) {
    if (wanted === impliedProvider(providerParts(wanted).type)) warnUndeclared(key, address, inChild.range, report);
    else {
      const detail = `${address} does not ask for ${key}. Add it to that module's "configuration_aliases".`;
      report.error("Provider is not declared", detail, inChild.range);
    }
  }

  // As in OpenTofu, the caller's own meaning of the child's name comes before that of the name it passes.
  const caller = parent!.module;
  const given = caller.requiredProviders.get(key)?.source ?? providerSourceOf(caller, inParent.name);
  if (given === wanted) return;
  const fitting = [...module.requiredProviders.values()].find(({ source }) => source === given);
  const detail =
    `Here this is a configuration of ${shortProviderSource(given)}, but ${key} in ${address} is ` +
    `${shortProviderSource(wanted)}.${fitting ? ` Pass it as "${fitting.name}" instead.` : ""}`;
  report.error("Passed provider has another source", detail, fitting ? inChild.range : inParent.range);
}
