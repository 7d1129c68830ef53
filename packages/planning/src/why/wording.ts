import type { Action, ActionReason } from "@yuba/plans";
import { formatValue } from "@yuba/hcl";
import type { Value } from "@yuba/values";

export const ACTIONS: Readonly<Record<Action, string>> = {
  "no-op": "does not change",
  create: "is created",
  read: "is read while applying",
  update: "is updated",
  delete: "is deleted",
  forget: "is forgotten",
  "delete-then-create": "is replaced",
  "create-then-delete": "is replaced",
  "forget-then-create": "is replaced",
  open: "is opened",
};

/** The reasons that are a whole explanation by themselves, or the start of one. */
export const REASONS: Readonly<Partial<Record<ActionReason, string>>> = {
  replace_because_tainted: "it is tainted",
  replace_by_request: "-replace asks for it",
  replace_by_triggers: "replace_triggered_by fires",
  delete_because_no_resource_config: "its block is no longer in the configuration",
  delete_because_no_move_target: "it was moved to an address that no block declares",
  delete_because_no_module: "its module instance is no longer in the configuration",
  delete_because_wrong_repetition: "its key does not fit the way that its block is now repeated",
  delete_because_count_index: "count no longer reaches its index",
  delete_because_each_key: "for_each no longer has its key",
  delete_because_enabled_false: "enabled is now false",
  read_because_dependency_pending: "something that it depends on changes first",
  read_because_check_nested: "a check's data source is read again after every apply",
};

const LONGEST_SHOWN = 60;

/** A value in a few words; nothing for one that is secret or long. */
function brief(value: Value | undefined): string | undefined {
  if (!value || value.containsMarks || !value.whollyKnown) return undefined;
  const text = formatValue(value).replace(/\n\s*/g, " ");
  return text.length <= LONGEST_SHOWN ? text : undefined;
}

export function describeChange(before: Value | undefined, after: Value | undefined): string {
  if (after && !after.whollyKnown) return "is unknown until apply";
  const [from, to] = [brief(before), brief(after)];
  return from && to && from !== to ? `changes from ${from} to ${to}` : "changes";
}
