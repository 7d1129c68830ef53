import { BUILTIN_PROVIDER, type ProviderSource } from "@yuba/addresses";
import type { Diagnostic, SourceRange } from "@yuba/diagnostics";
import { bodyContent } from "@yuba/hcl";
import { warnIgnoredAttributes } from "./blocks/variable.js";
import { providerSourceOf } from "./merge.js";
import type { Configuration, Module } from "./model.js";
import { Report } from "./report.js";
import type { TestFile } from "./tests/model.js";

/** Every module of a tree, each before those that it calls. */
export function allModules(configuration: Configuration): Configuration[] {
  const found: Configuration[] = [];
  const visit = (node: Configuration): void => {
    found.push(node);
    node.children.forEach(visit);
  };
  visit(configuration);
  return found;
}

/** The blocks of a module that each work through a provider. */
export function providerUsers({
  resources,
  providerCalls,
  imports,
}: Module): { readonly providerSource: ProviderSource }[] {
  return [...resources.values(), ...providerCalls.values(), ...imports];
}

/** One version constraint on a provider, and where it was written. */
export interface ProviderConstraint {
  readonly constraint: string;
  readonly range: SourceRange;
}

/**
 * Each provider that a tree and its tests need installed, with its version constraints, if any. The built-in one is
 * left out.
 */
export function providerRequirements(
  configuration: Configuration,
  tests: readonly TestFile[] = [],
): Map<ProviderSource, readonly ProviderConstraint[]> {
  const needed = new Map<ProviderSource, ProviderConstraint[]>();
  const need = (source: ProviderSource): ProviderConstraint[] => {
    if (!needed.has(source)) needed.set(source, []);
    return needed.get(source)!;
  };
  const underTest = tests.flatMap(({ runs }) => runs.flatMap((run) => run.configuration ?? []));
  for (const { module } of [configuration, ...underTest].flatMap(allModules)) {
    for (const { source, versionConstraint, range } of [
      ...module.requiredProviders.values(),
      ...module.providers.values(),
    ]) {
      const constraints = need(source);
      if (versionConstraint !== undefined) constraints.push({ constraint: versionConstraint, range });
    }
    for (const { providerSource } of providerUsers(module)) need(providerSource);
  }
  for (const { name, mock, versionConstraint, range } of tests.flatMap(({ providers }) => [...providers.values()])) {
    const { module } =
      [configuration, ...underTest].find((root) => root.module.requiredProviders.has(name)) ?? configuration;
    const constraints = mock ? [] : need(providerSourceOf(module, name));
    if (versionConstraint !== undefined) constraints.push({ constraint: versionConstraint, range });
  }
  needed.delete(BUILTIN_PROVIDER);
  return needed;
}

/**
 * Checks one call against its module's variables: arguments that are missing or unknown, blocks, and attributes that
 * a type would drop. It is not part of loading, so that `init` can install a module before its call is right.
 */
export function checkArguments({ call, module: { variables } }: Configuration): readonly Diagnostic[] {
  if (!call) return [];
  const report = new Report();
  const attributes = Array.from(variables.values(), (variable) => ({
    name: variable.name,
    required: !variable.default,
  }));
  for (const { name, expression } of report.take(bodyContent(call.body, { attributes })).attributes.values()) {
    warnIgnoredAttributes(expression, variables.get(name)!.type, report);
  }
  return report.diagnostics;
}
