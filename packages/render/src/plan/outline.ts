// A plan as a tree of modules with one entry for each change, the most dangerous first.
import { formatAddress, formatModule, type ModuleAddress } from "@yuba/addresses";
import { likelyRenames, schemaKey, hasMoved, type Action, type Plan, type ResourceChange } from "@yuba/plans";
import type { ResourceSchema } from "@yuba/providers";
import { identical, isMapping, nullValue, compareStrings, formatPath, hasMark, valueAt, type Path } from "@yuba/values";
import { printable } from "../text.js";
import { isShown } from "./change.js";
import { displayAddress, explainReason, isReplacement } from "./heading.js";

/** Words of ours, and users' text, which each format must keep from being read as anything but text. */
export type Phrase = readonly (string | { readonly code: string })[];

export interface Entry {
  readonly action: Action;
  /** Within its module. */
  readonly name: string;
  readonly verb: string;
  readonly remarks: readonly Phrase[];
}

export interface Branch {
  readonly name: string;
  /** The lowest of any entry in or under it. */
  readonly rank: number;
  readonly entries: Entry[];
  readonly branches: Branch[];
}

const ACTIONS: Readonly<Record<Action, readonly [rank: number, verb: string]>> = {
  delete: [0, "destroy"],
  "delete-then-create": [1, "replace"],
  "create-then-delete": [1, "replace, creating first"],
  "forget-then-create": [1, "replace, forgetting the old object"],
  forget: [2, "forget"],
  update: [3, "update"],
  create: [4, "create"],
  read: [5, "read"],
  open: [6, "open"],
  "no-op": [6, "keep"],
};

const rankOf = ({ action }: { action: Action }): number => ACTIONS[action][0];

export function outlinePlan(plan: Plan): Branch {
  const renamed = new Map(likelyRenames(plan).map(({ from, to }) => [from, formatAddress(to)]));
  const branches = new Map<string, Branch>();
  const branchAt = (module: ModuleAddress, rank: number): Branch => {
    const address = formatModule(module);
    let branch = branches.get(address);
    if (!branch) {
      branches.set(address, (branch = { name: formatModule(module.slice(-1)), rank, entries: [], branches: [] }));
      if (module.length > 0) branchAt(module.slice(0, -1), rank).branches.push(branch);
    }
    return branch;
  };
  // Taking the changes in order of rank puts the modules in that order too.
  for (const change of plan.changes.filter(isShown).sort((a, b) => rankOf(a) - rankOf(b))) {
    branchAt(change.address.module, rankOf(change)).entries.push(entryOf(change, plan, renamed.get(change.address)));
  }
  return branchAt([], 0);
}

/** A branch's entries and modules in one order, so that a module with a delete comes before a create. */
export function childrenOf({ entries, branches }: Branch): (Entry | Branch)[] {
  const rank = (child: Entry | Branch): number => ("rank" in child ? child.rank : rankOf(child));
  return [...entries, ...branches].sort((a, b) => rank(a) - rank(b));
}

function entryOf(change: ResourceChange, { schemas }: Plan, twin: string | undefined): Entry {
  const { action, address, importing } = change;
  const remarks: Phrase[] = [];
  if (isReplacement(change) && change.replacePaths.length > 0) {
    const names = new Set(change.replacePaths.map((path) => pathText(path, change)));
    remarks.push(listed("forced by ", names));
  }
  const updated =
    action === "update" ? changedNames(change, schemas.get(schemaKey(change.provider.source, address))) : [];
  if (updated.length > 0) remarks.push(listed("changes ", updated));
  const reason = reasonPhrase(change);
  if (reason) remarks.push(reason);
  if (twin) remarks.push([{ code: twin }, " has the same arguments, so a moved block would keep it"]);
  if (hasMoved(change)) remarks.push(["moved from ", { code: formatAddress(change.previousAddress!) }]);
  if (importing) remarks.push(importing.id ? ["imported from ", { code: oneLine(importing.id) }] : ["imported"]);
  const name = displayAddress({ ...change, address: { ...address, module: [] } });
  return { action, name, verb: ACTIONS[action][1], remarks };
}

const listed = (lead: string, names: Iterable<string>): Phrase =>
  [...names].sort(compareStrings).flatMap((code, i) => [i === 0 ? lead : ", ", { code }]);

/** What the provider only computes afresh is named when nothing else changes. */
function changedNames({ before, after }: ResourceChange, schema: ResourceSchema | undefined): string[] {
  if (!isMapping(before) || !isMapping(after)) return [];
  const changed = [...after.entries].filter(
    ([name, value]) => !identical(before.entries.get(name) ?? nullValue(value.type), value),
  );
  const given = changed.filter(([name]) => {
    const { computed, optional } = schema?.block.attributes.get(name) ?? {};
    return !computed || optional;
  });
  return (given.length > 0 ? given : changed).map(([name]) => oneLine(name));
}

/** The plan's own wording, but where that would repeat an address or a key. */
function reasonPhrase(change: ResourceChange): Phrase | undefined {
  const { reason } = change;
  if (reason === "delete_because_each_key") return ["because its key is not in for_each"];
  if (reason === "delete_because_no_module") return ["because its module is not in configuration"];
  if (reason === "delete_because_no_resource_config" || reason === "delete_because_no_move_target") {
    return ["because it is not in configuration"];
  }
  const text = explainReason(change);
  return text === undefined ? undefined : [text];
}

/** It stops at a sensitive value, whose keys are secret too. */
function pathText(path: Path, { before, after }: ResourceChange): string {
  const isSecret = (length: number): boolean =>
    [before, after].some((value) => {
      const found = valueAt(value, path.slice(0, length));
      return found !== undefined && hasMark(found, "sensitive");
    });
  const end = path.findIndex((_, i) => isSecret(i + 1));
  return oneLine(formatPath(end < 0 ? path : path.slice(0, end + 1)).replace(/^\./, ""));
}

export function oneLine(text: string): string {
  return printable(text.replaceAll("\n", "\\n"));
}
