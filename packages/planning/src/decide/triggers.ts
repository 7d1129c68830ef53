import { formatAddress, formatResource } from "@yuba/addresses";
import { error, type Result } from "@yuba/diagnostics";
import type { Desired, Evaluator } from "@yuba/evaluator";
import { exactlyAt } from "@yuba/lifecycle";
import type { ResourceChange } from "@yuba/plans";
import { identical, unmarkDeep, type Path } from "@yuba/values";

type Change = Pick<ResourceChange, "before" | "after">;

/** The updates and replacements so far, by resource and then by instance. Nothing else fires a trigger. */
export type Disturbances = ReadonlyMap<string, ReadonlyMap<string, Change>>;

/** Whether `replace_triggered_by` fires. There is no value after a mistake. */
export async function isTriggered(
  evaluator: Evaluator,
  disturbances: Disturbances,
  desired: Desired,
): Promise<Result<boolean | undefined>> {
  const triggers = await desired.triggers();
  for (const { address, everyInstance, path, range } of triggers ?? []) {
    const name = formatAddress(address);
    if (!everyInstance && (await evaluator.find(address)) === "no-key") {
      const missing = error("Invalid replace_triggered_by expression", `There is no instance ${name}.`, range);
      return { value: undefined, diagnostics: [missing] };
    }
    const changes = disturbances.get(formatResource(address));
    const change = changes?.get(name);
    const fires = path.length > 0 ? change && differsAt(change, path) : everyInstance ? changes : change;
    if (fires) return { value: true, diagnostics: [] };
  }
  return { value: triggers && false, diagnostics: [] };
}

function differsAt(change: Change, path: Path): boolean {
  const [before, after] = [exactlyAt(change.before, path), exactlyAt(change.after, path)];
  return before && after ? !identical(unmarkDeep(before), unmarkDeep(after)) : before !== after;
}
