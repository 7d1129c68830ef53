import { formatAddress, formatResource, type InstanceAddress, type ProviderSource, type Target } from "@yuba/addresses";
import { errorOf, type DiagnosticCode, type Result } from "@yuba/diagnostics";
import type { State } from "../model.js";
import { instancesOf, instancesOfEach } from "./select.js";

/** Forgets the targets' instances. A target that matches nothing is passed over. */
export function removeFromState(
  state: State,
  targets: readonly Target[],
): { readonly state: State; readonly removed: readonly InstanceAddress[] } {
  const instances = new Map(state.instances);
  const matched = instancesOfEach(state, targets).flatMap((held) => held.map(({ address }) => address));
  const removed = matched.filter((address) => instances.delete(formatAddress(address)));
  return { state: { ...state, instances }, removed };
}

/** Hands one provider's resources, whose addresses it lists, to another. Modules, aliases and keys stay. */
export function replaceProvider(
  state: State,
  from: ProviderSource,
  to: ProviderSource,
): { readonly state: State; readonly resources: readonly string[] } {
  const instances = new Map(state.instances);
  const resources = new Set<string>();
  for (const instance of instancesOf(state)) {
    if (instance.provider.source !== from) continue;
    instances.set(formatAddress(instance.address), { ...instance, provider: { ...instance.provider, source: to } });
    resources.add(formatResource(instance.address));
  }
  return { state: { ...state, instances }, resources: [...resources] };
}

/** An instance that the state lacks gives an error with the code `no-such-instance`. */
export function setTainted(state: State, address: InstanceAddress, tainted: boolean): Result<State> {
  const name = formatAddress(address);
  const refuse = (summary: string, detail: string, code: DiagnosticCode = "invalid-input"): Result<State> => ({
    value: state,
    diagnostics: [errorOf(code, summary, detail)],
  });
  if (tainted && address.mode !== "managed") {
    return refuse("Cannot taint this resource", `${name} is not a managed resource, so it is never replaced.`);
  }
  const instance = state.instances.get(name);
  if (!instance) {
    const detail = `The state has no instance ${name}. If it is new in the configuration, apply first.`;
    return refuse("No such resource instance", detail, "no-such-instance");
  }
  if (!instance.current) {
    return refuse("No such resource instance", `${name} has only deposed objects. Apply to finish replacing it.`);
  }
  if (!tainted && !instance.current.tainted) {
    return refuse("Nothing to untaint", `${name} is not tainted, so there is nothing to undo.`);
  }
  const instances = new Map(state.instances).set(name, { ...instance, current: { ...instance.current, tainted } });
  return { value: { ...state, instances }, diagnostics: [] };
}
