import { compareStrings, formatNumber, type Path } from "@yuba/values";
import { ABSENT, isNothing, unsetIfNull, type Item } from "./item.js";
import type { Edit } from "./model.js";

/** A set of paths, as a tree to be walked beside a value. */
export interface PathTree {
  /** One of the paths ends here. */
  ends: boolean;
  readonly below: Map<string, PathTree>;
}

export function pathTree(paths: readonly Path[]): PathTree {
  const root: PathTree = { ends: false, below: new Map() };
  for (const path of paths) {
    let node = root;
    for (const step of path) {
      const name = step.kind === "attribute" ? step.name : keyText(step.key);
      if (!node.below.has(name)) node.below.set(name, { ends: false, below: new Map() });
      node = node.below.get(name)!;
    }
    node.ends = true;
  }
  return root;
}

function keyText(key: Extract<Path[number], { kind: "index" }>["key"]): string {
  return key.kind === "string" ? key.value : key.kind === "number" ? formatNumber(key.value) : "";
}

export const EVERYTHING: PathTree = pathTree([[]]);

/** One place in a value, before and after. */
export interface Pair {
  readonly before: Item;
  readonly after: Item;
  /** The paths from here that force a replacement. */
  readonly forcing: PathTree | undefined;
  /** The paths from here in or under which a change is worth showing. */
  readonly relevant: PathTree | undefined;
}

export function pairOf(before: Item, after: Item, forcing?: PathTree, relevant: PathTree = EVERYTHING): Pair {
  return { before, after, forcing, relevant };
}

export function withItems({ forcing, relevant }: Pair, before: Item, after: Item): Pair {
  return { before, after, forcing, relevant };
}

function descend({ forcing, relevant }: Pair, slot: string, before = ABSENT, after = ABSENT): Pair {
  const relevantHere = relevant?.ends ? relevant : relevant?.below.get(slot);
  return { before, after: relevantHere ? after : before, forcing: forcing?.below.get(slot), relevant: relevantHere };
}

/** An entry of a map, where a null is shown. What is not relevant counts as unchanged. */
export function entry(pair: Pair, key: string): Pair {
  return descend(pair, key, pair.before.entries.get(key), pair.after.entries.get(key));
}

/** An attribute of an object, where a null is not shown. */
export function attribute(pair: Pair, name: string): Pair {
  const member = entry(pair, name);
  return withItems(member, unsetIfNull(member.before), unsetIfNull(member.after));
}

/** The elements at one position. */
export function position(pair: Pair, index: number): Pair {
  return descend(pair, String(index), pair.before.items[index], pair.after.items[index]);
}

/** Two elements matched by content; an index of -1 stands for none. Positions shift, so all in them is relevant. */
export function matched({ before, after, forcing }: Pair, from: number, to: number): Pair {
  const old = before.items[from];
  return pairOf(old ?? ABSENT, after.items[to] ?? ABSENT, forcing?.below.get(String(old ? from : to)));
}

export function keysOf({ before, after }: Pair): string[] {
  if (before.entries.size === 0) return [...after.entries.keys()];
  const keys = [...before.entries.keys()];
  for (const key of after.entries.keys()) if (!before.entries.has(key)) keys.push(key);
  return keys.length === before.entries.size ? keys : keys.sort(compareStrings);
}

export function positionsOf(pair: Pair): Pair[] {
  const length = Math.max(pair.before.items.length, pair.after.items.length);
  return Array.from({ length }, (_, index) => position(pair, index));
}

export function forces({ forcing }: Pair): boolean {
  return forcing?.ends ?? false;
}

/** What happens to a container, given what happens to its parts. */
export function containerEdit({ before, after }: Pair, parts: Iterable<{ readonly edit: Edit }>): Edit {
  const own = isNothing(before) === isNothing(after) ? "keep" : isNothing(before) ? "create" : "delete";
  for (const { edit } of parts) if (edit !== "keep" && edit !== own) return "update";
  return own;
}
