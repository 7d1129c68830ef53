// A plan as a tree of modules with one entry for each change, the most dangerous first.
import { formatAddress, formatModule, type ModuleAddress } from "@yuba/addresses";
import { hasMoved, type Action, type Plan, type ResourceChange } from "@yuba/plans";
import { compareStrings, formatPath, hasMark, valueAt, type Path } from "@yuba/values";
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

export function outlinePlan({ changes }: Plan): Branch {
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
  for (const change of changes.filter(isShown).sort((a, b) => rankOf(a) - rankOf(b))) {
    branchAt(change.address.module, rankOf(change)).entries.push(entryOf(change));
  }
  return branchAt([], 0);
}

/** A branch's entries and modules in one order, so that a module with a delete comes before a create. */
export function childrenOf({ entries, branches }: Branch): (Entry | Branch)[] {
  const rank = (child: Entry | Branch): number => ("rank" in child ? child.rank : rankOf(child));
  return [...entries, ...branches].sort((a, b) => rank(a) - rank(b));
}

function entryOf(change: ResourceChange): Entry {
  const { action, address, importing } = change;
  const remarks: Phrase[] = [];
  if (isReplacement(change) && change.replacePaths.length > 0) {
    const names = new Set(change.replacePaths.map((path) => pathText(path, change)));
    const parts = [...names].sort(compareStrings).flatMap((code, i) => [i === 0 ? "forced by " : ", ", { code }]);
    remarks.push(parts);
  }
  const reason = reasonPhrase(change);
  if (reason) remarks.push(reason);
  if (hasMoved(change)) remarks.push(["moved from ", { code: formatAddress(change.previousAddress!) }]);
  if (importing) remarks.push(importing.id ? ["imported from ", { code: oneLine(importing.id) }] : ["imported"]);
  const name = displayAddress({ ...change, address: { ...address, module: [] } });
  return { action, name, verb: ACTIONS[action][1], remarks };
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
