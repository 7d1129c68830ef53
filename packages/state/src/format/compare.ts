import { formatProvider } from "@yuba/addresses";
import { compareStrings } from "@yuba/values";
import type { State, StoredInstance } from "../model.js";
import { checksText, instanceText, outputsText } from "./write.js";

export function sameInstance(a: StoredInstance | undefined, b: StoredInstance | undefined): boolean {
  if (a === b || !a || !b) return a === b;
  if (a.provider !== b.provider && formatProvider(a.provider) !== formatProvider(b.provider)) return false;
  return (a.current === b.current && a.deposed === b.deposed) || instanceText(a) === instanceText(b);
}

/** OpenTofu writes check results in no particular order. */
function sortedChecks({ checks }: State): string {
  const byAddress = (a: { address: string }, b: { address: string }): number => compareStrings(a.address, b.address);
  const sorted = checks.map((check) => ({ ...check, objects: check.objects?.toSorted(byAddress) })).sort(byAddress);
  return checksText({ checks: sorted });
}

/** Whether two states would be stored alike. */
export function sameState(a: State, b: State): boolean {
  if (a === b) return true;
  if (a.instances.size !== b.instances.size) return false;
  if ((a.emptyResources?.length ?? 0) !== (b.emptyResources?.length ?? 0)) return false;
  for (const [address, instance] of a.instances) if (!sameInstance(instance, b.instances.get(address))) return false;
  return outputsText(a) === outputsText(b) && sortedChecks(a) === sortedChecks(b);
}
