// The comment lines above a resource's diff: what will happen to it, and why.
import { formatAddress, formatModule } from "@yuba/addresses";
import { hasMoved, type ResourceChange } from "@yuba/plans";
import { quoteString, stringifyJson } from "@yuba/values";
import { printable, type Palette } from "../text.js";

export function displayAddress({ address, deposed }: ResourceChange): string {
  return formatAddress(address) + (deposed === undefined ? "" : ` (deposed object ${printable(deposed)})`);
}

export function isReplacement({ action }: ResourceChange): boolean {
  return action.includes("-then-");
}

export function printHeading(change: ResourceChange, isDrift: boolean, paint: Palette): string {
  const { action, importing, deposed } = change;
  const origin = hasMoved(change) ? formatAddress(change.previousAddress!) : undefined;
  const onlyMoves = action === "no-op" && origin !== undefined;
  const lines = [
    onlyMoves
      ? `${paint.bold(`  # ${origin}`)} has moved to ${paint.bold(displayAddress(change))}`
      : `${paint.bold(`  # ${displayAddress(change)}`)} ${fate(change, isDrift, paint)}`,
  ];
  const note = (text: string | undefined): unknown => text && lines.push(`  # (${text})`);
  if (action === "read" || action === "delete") note(explainReason(change));
  if (deposed !== undefined && (action === "delete" || action === "forget")) {
    note("left over from a partially-failed replacement of this instance");
  }
  if (origin !== undefined && !onlyMoves) note(`moved from ${origin}`);
  if (importing && action === "no-op" && !onlyMoves) note(change.generatedConfig && "config will be generated");
  else if (importing) note(importing.id ? `imported from ${quotedId(importing.id)}` : "will be imported first");
  if (importing && action.includes("delete")) {
    lines.push(`  # ${paint.yellow("Warning: this will destroy the imported resource")}`);
  }
  return `${lines.join("\n")}\n`;
}

/** Quotes in an id are left as they are, since some ids are JSON. */
function quotedId(id: string): string {
  return id.includes("\n") ? quoteString(id) : `"${printable(id)}"`;
}

function fate({ action, reason, importing }: ResourceChange, isDrift: boolean, { bold, red }: Palette): string {
  const stress = (text: string): string => bold(red(text));
  switch (action) {
    case "no-op":
      return importing ? "will be imported" : "is unchanged";
    case "open":
      return "will be opened";
    case "create":
      return "will be created";
    case "read":
      return "will be read during apply";
    case "update":
      return isDrift ? "has changed" : "will be updated in-place";
    case "delete":
      return isDrift ? "has been deleted" : `will be ${stress("destroyed")}`;
    case "forget":
      return `will be removed from the Yuba state ${stress("but will not be destroyed")}`;
    case "forget-then-create":
      return `must be ${stress("replaced")}; the old object will be forgotten, not destroyed`;
    case "create-then-delete":
    case "delete-then-create":
      if (reason === "replace_because_tainted") return `is tainted, so it must be ${stress("replaced")}`;
      if (reason === "replace_by_request") return `will be ${stress("replaced")}, as requested`;
      if (reason === "replace_by_triggers")
        return `will be ${stress("replaced")} due to changes in replace_triggered_by`;
      return `must be ${stress("replaced")}`;
  }
}

export function explainReason({ reason, address, previousAddress = address }: ResourceChange): string | undefined {
  const { key } = address;
  switch (reason) {
    case undefined:
    case "replace_because_cannot_update":
      return undefined;
    case "replace_because_tainted":
      return "because it is tainted";
    case "replace_by_request":
      return "as requested";
    case "replace_by_triggers":
      return "because of replace_triggered_by";
    case "read_because_config_unknown":
      return "config refers to values not yet known";
    case "read_because_dependency_pending":
      return "depends on a resource or a module with changes pending";
    case "read_because_check_nested":
      return "config will be reloaded to verify a check block";
    case "delete_because_no_resource_config":
      return `because ${address.type}.${address.name} is not in configuration`;
    case "delete_because_no_move_target":
      return `because ${formatAddress(previousAddress)} was moved to ${formatAddress(address)}, which is not in configuration`;
    case "delete_because_no_module":
      return `because ${formatModule(address.module)} is not in configuration`;
    case "delete_because_wrong_repetition":
      if (key === undefined) return "because resource uses count or for_each";
      return `because resource does not use ${typeof key === "number" ? "count" : "for_each"}`;
    case "delete_because_count_index":
      return `because index [${key}] is out of range for count`;
    case "delete_because_each_key":
      return `because key [${printable(stringifyJson(key))}] is not in for_each map`;
    case "delete_because_enabled_false":
      return "because enabled is false";
  }
}
