import { compareAddresses, formatTarget, holdersOf, targetContains, type Target } from "@yuba/addresses";
import { errorOf, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { State, StoredInstance } from "../model.js";

const byAddress = (a: StoredInstance, b: StoredInstance): number => compareAddresses(a.address, b.address);

export function instancesOf(state: State, target?: Target): StoredInstance[] {
  const all = [...state.instances.values()];
  const chosen = target ? all.filter(({ address }) => targetContains(target, address)) : all;
  return chosen.sort(byAddress);
}

/** The instances of each target, from one pass over the state however many targets there are. */
export function instancesOfEach(state: State, targets: readonly Target[]): StoredInstance[][] {
  const held = new Map(targets.map((target) => [formatTarget(target), [] as StoredInstance[]]));
  for (const instance of state.instances.values())
    for (const holder of holdersOf(instance.address)) held.get(holder)?.push(instance);
  return targets.map((target) => held.get(formatTarget(target))!.sort(byAddress));
}

function unknownTarget(target: Target): Diagnostic {
  const what = target.kind === "module" ? "module" : target.key === undefined ? "resource" : "resource instance";
  const detail = `The state has no ${what} ${formatTarget(target)}. If it is new in the configuration, apply first.`;
  return errorOf("no-such-instance", `Unknown ${what}`, detail);
}

/** The instances of each target in turn, or with no targets all of them, in the order of `state list`. */
export function listInstances(state: State, targets: readonly Target[] = []): Result<readonly StoredInstance[]> {
  if (targets.length === 0) return { value: instancesOf(state), diagnostics: [] };
  const found = instancesOfEach(state, targets);
  return { value: found.flat(), diagnostics: targets.filter((_, i) => found[i]!.length === 0).map(unknownTarget) };
}
