import { BUILTIN_PROVIDER, shortProviderSource, type ProviderSource } from "@yuba/addresses";
import { parseConstraints, parseVersion, satisfies, type Constraint } from "@yuba/config";
import { warningOf, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import type { CliConfig } from "../cli-config/model.js";
import { failAs } from "../failure.js";

/** One version constraint on a provider, and where it was written. */
export interface Requirement {
  readonly constraint: string;
  readonly range?: SourceRange;
}

/** The providers that a configuration and its state need. */
export interface ProviderNeeds {
  /** A provider that any version will do for has an empty list. */
  readonly requirements: ReadonlyMap<ProviderSource, readonly Requirement[]>;
  /** Providers that need no package, because they are injected or already running. */
  readonly skip?: ReadonlySet<ProviderSource>;
}

export function neededProviders({ requirements, skip }: ProviderNeeds): ProviderSource[] {
  return [...requirements.keys()].filter((provider) => provider !== BUILTIN_PROVIDER && !skip?.has(provider)).sort();
}

export function constraintsOf({ requirements }: ProviderNeeds, provider: ProviderSource): Constraint[] {
  return (requirements.get(provider) ?? []).flatMap(
    ({ constraint, range }) =>
      parseConstraints(constraint) ??
      failAs(
        "invalid-input",
        "Invalid version constraint",
        `${JSON.stringify(constraint)} is not of the form ">= 1.2, < 2.0".`,
        range,
      ),
  );
}

export function allows(constraints: readonly Constraint[], version: string): boolean {
  return satisfies(parseVersion(version)!, constraints);
}

export function aboutProvider(provider: ProviderSource): string {
  return `Provider ${shortProviderSource(provider)}`;
}

export function overridesWarning({ devOverrides }: CliConfig): Diagnostic[] {
  if (devOverrides.size === 0) return [];
  const list = [...devOverrides].map(([provider, folder]) => ` - ${shortProviderSource(provider)} in ${folder}\n`);
  const detail =
    `The CLI configuration replaces these providers with local builds:\n${list.join("")}\n` +
    "They may not behave like any release, and may write a state that no release can read.";
  return [warningOf("dev-overrides", "Local builds stand in for providers", detail)];
}
