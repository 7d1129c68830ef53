import { DEFAULT_REGISTRY } from "@yuba/addresses";
import { providerRequirements, type Configuration } from "@yuba/config";
import { emptyState, replaceProvider, type State } from "@yuba/state";
import type { Context } from "../request/context.js";

const FORMER = "registry.terraform.io/";

/** A state that Terraform wrote names its own registry. Those providers are the default registry's, unless the configuration names that host too. */
export function withCurrentProviders({ env }: Context, configuration: Configuration, state: State = emptyState): State {
  if (env.OPENTOFU_STATEFILE_PROVIDER_ADDRESS_TRANSLATION === "0") return state;
  const former = new Set<string>();
  for (const { provider } of state.instances.values())
    if (provider.source.startsWith(FORMER)) former.add(provider.source);
  if (former.size === 0) return state;
  const required = providerRequirements(configuration);
  const moved = [...former].filter((source) => !required.has(source));
  return moved.reduce(
    (before, source) => replaceProvider(before, source, source.replace(FORMER, `${DEFAULT_REGISTRY}/`)).state,
    state,
  );
}
