import { formatResourceName, impliedProvider, shortProviderSource } from "@yuba/addresses";
import { rangeText, type SourceRange } from "@yuba/diagnostics";
import { references, type Expression } from "@yuba/hcl";
import { isProviderName, providerKey } from "./blocks/provider-reference.js";
import type { Configuration, Module, ModuleCall, ProviderReference, Repetition } from "./model.js";
import { checkPassedProviders } from "./provider-passing.js";
import type { Report } from "./report.js";
import { parseConstraints } from "./versions.js";

/** Checks how every module of a tree names, configures and passes on its providers. */
export function checkProviderUse(root: Configuration, report: Report): void {
  const checked = new Set<string>();
  const visit = (configuration: Configuration, restriction: SourceRange | undefined): void => {
    const { module } = configuration;
    if (!checked.has(module.directory)) {
      checked.add(module.directory);
      checkNames(module, report);
      checkConstraints(module, report);
      checkInstanceKeys(module, report);
    }
    checkPassedProviders(configuration, restriction, report);
    for (const child of configuration.children.values()) visit(child, restrictionOf(child.call!) ?? restriction);
  };
  visit(root, undefined);
  checkImports(root.module, report);
}

/** The argument, if any, that forbids provider blocks in the called module and below it. */
function restrictionOf({ repetition, dependsOn }: ModuleCall): SourceRange | undefined {
  return repetition?.expression.range ?? dependsOn[0]?.range;
}

function checkNames({ requiredProviders, providers, resources }: Module, report: Report): void {
  const summary = "Provider has two local names";
  const names = new Map<string, string>();
  const blockNames = new Set(Array.from(providers.values(), ({ name }) => name));
  for (const { name, source, range } of requiredProviders.values()) {
    const [short, type] = [shortProviderSource(source), source.slice(source.lastIndexOf("/") + 1)];
    const first = names.get(source);
    if (first !== undefined) {
      report.warn(summary, `${short} is already required as "${first}". Give it one local name.`, range);
    } else if (name !== type && source === impliedProvider(type) && blockNames.has(type)) {
      report.warn(
        summary,
        `${short} is named "${name}" here, and "${type}" in its provider block. Use one name.`,
        range,
      );
    }
    names.set(source, first ?? name);
  }
  for (const { provider, providerSource, type, range } of resources.values()) {
    if (!provider.implied || requiredProviders.has(provider.name)) continue;
    const declared = names.get(providerSource);
    if (!isProviderName(provider.name)) {
      const detail = `The type "${type}" does not start with a provider's name. Add a "provider" argument.`;
      report.error("Unsuitable name for a provider", detail, range);
    } else if (declared !== undefined) {
      const detail = `This resource's provider is required as "${declared}". Add "provider = ${declared}" to it.`;
      report.warn(summary, detail, range);
    }
  }
}

/** The blocks accept the looser dialect of modules, in which providers cannot be selected. */
function checkConstraints({ requiredProviders, providers }: Module, report: Report): void {
  for (const { versionConstraint, range } of [...requiredProviders.values(), ...providers.values()]) {
    if (versionConstraint === undefined || parseConstraints(versionConstraint, "provider")) continue;
    const detail = 'A provider\'s version has at most three numbers and no leading "v", as in ">= 1.2.0".';
    report.error("Invalid version constraint", detail, range);
  }
}

function checkInstanceKeys(module: Module, report: Report): void {
  for (const { provider, mode, repetition } of module.resources.values()) {
    if (!provider.implied) checkInstanceKey(provider, mode === "managed" ? repetition : undefined, module, report);
  }
  for (const { provider } of module.providerCalls.values()) {
    if (!provider.implied) checkInstanceKey(provider, undefined, module, report);
  }
  for (const { providers, repetition } of module.calls.values()) {
    for (const { inChild, inParent } of providers) {
      if (inChild.key) {
        report.error("Wrong use of a provider's key", "A key belongs only on the right of the =.", inChild.key.range);
      }
      checkInstanceKey(inParent, repetition, module, report);
    }
  }
}

function checkInstanceKey(
  reference: ProviderReference,
  repetition: Repetition | undefined,
  { providers }: Module,
  report: Report,
): void {
  const name = providerKey(reference);
  const forEach = providers.get(name)?.forEach;
  if (reference.key && !forEach) {
    const detail = `A key needs a provider block for ${name} in this module that uses "for_each".`;
    report.error("Wrong use of a provider's key", detail, reference.range);
  } else if (!reference.key && forEach) {
    const detail = `${name} uses "for_each", so pick one of its instances: ${name}[KEY].`;
    report.error("Missing provider instance key", detail, reference.range);
  } else if (forEach && repetition?.kind === "for_each" && sameCollection(forEach, repetition.expression)) {
    const detail =
      `Removing an element would remove an instance of ${name} together with the objects that it must destroy. ` +
      "Let the provider's for_each keep a key for one more apply than this one does.";
    report.warn("Provider has the same for_each as its user", detail, repetition.expression.range);
  }
}

/** A constant collection is exempt: editing one copy leaves the other. */
function sameCollection(a: Expression, b: Expression): boolean {
  const text = (expression: Expression): string =>
    expression.kind === "parentheses" ? text(expression.inner) : rangeText(expression.range).replace(/[\s,]/g, "");
  return references(a).length > 0 && text(a) === text(b);
}

function checkImports({ imports, resources }: Module, report: Report): void {
  for (const { to, provider } of imports) {
    const target = to.module.length === 0 ? resources.get(formatResourceName(to.resource)) : undefined;
    if (!target || provider.implied) continue;
    if (!target.provider.implied && providerKey(target.provider) === providerKey(provider)) continue;
    const detail = `Give ${formatResourceName(target)} the same "provider" argument, or remove this one.`;
    report.error("Wrong provider for this import", detail, provider.range);
  }
}
