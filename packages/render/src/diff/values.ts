// Diffs of values, by their type where there is one and by their shape where there is not.
import { dynamicType, type Type } from "@yuba/values";
import { align } from "./align.js";
import { ABSENT, contentOf, isNothing, revealed, type Item } from "./item.js";
import type { Diff, Edit } from "./model.js";
import {
  attribute,
  containerEdit,
  entry,
  forces,
  keysOf,
  matched,
  pairOf,
  positionsOf,
  withItems,
  type Pair,
} from "./pair.js";

export type Differ = (pair: Pair) => Diff;

interface OpaqueOptions {
  readonly isBlock?: boolean;
  /** What the old value is compared with when the new one is unknown. The default is nothing. */
  readonly unknownAs?: () => Item;
}

/** Deals with a value that is sensitive or unknown, and leaves any other to `plain`. */
export function diffOpaque(pair: Pair, plain: Differ, options: OpaqueOptions = {}): Diff {
  const { before, after } = pair;
  if (before.sensitive || after.sensitive) {
    const inner = diffOpaque(withItems(pair, revealed(before), revealed(after)), plain, options);
    return sensitiveDiff(pair, inner, options.isBlock ?? false, forces(pair));
  }
  if (after.kind !== "unknown") return plain(pair);
  const old = isNothing(before) ? undefined : plain(withItems(pair, before, options.unknownAs?.() ?? ABSENT));
  return { kind: "unknown", edit: old ? "update" : "create", forces: forces(pair), before: old };
}

export function sensitiveDiff({ before, after }: Pair, inner: Diff, isBlock: boolean, forcing: boolean): Diff {
  const [wasSensitive, isSensitive] = [before.sensitive, after.sensitive];
  const onlyRemarked = inner.edit === "keep" && wasSensitive !== isSensitive && before.kind !== "absent";
  const edit = onlyRemarked ? "update" : inner.edit;
  return { kind: "sensitive", edit, forces: forcing, isBlock, inner, wasSensitive, isSensitive };
}

export function diffValue(pair: Pair, type: Type): Diff {
  return diffOpaque(pair, (plain) => (fits(plain, type) ? diffTyped(plain, type) : diffUntyped(plain)));
}

/** An object that was stored under an older schema may not be what the type says. */
function fits({ before, after }: Pair, { kind }: Type): boolean {
  const isSequence = kind === "list" || kind === "set" || kind === "tuple";
  const shape = isSequence ? "sequence" : kind === "map" || kind === "object" ? "mapping" : kind;
  return (before.kind === shape || isNothing(before)) && (after.kind === shape || isNothing(after));
}

function diffTyped(pair: Pair, type: Type): Diff {
  switch (type.kind) {
    case "dynamic":
      return diffUntyped(pair);
    case "string":
    case "number":
    case "bool":
      return diffPrimitive(pair, type.kind === "string");
    case "list": {
      const isObject = type.element.kind === "object";
      const elements = alignedElements(pair, () => isObject).map((one) => diffValue(one, type.element));
      return sequenceDiff(pair, "list", elements);
    }
    case "set": {
      const elements = setElements(pair).map((one) => diffValue(one, type.element));
      return sequenceDiff(pair, "set", elements);
    }
    case "tuple": {
      const elements = positionsOf(pair).map((one, i) => diffValue(one, type.elements[i] ?? dynamicType));
      return sequenceDiff(pair, "list", elements);
    }
    case "map":
      return mappingDiff(
        pair,
        "map",
        diffEntries(pair, (one) => diffValue(one, type.element)),
      );
    case "object": {
      const members = new Map<string, Diff>();
      for (const [name, each] of type.attributes) {
        const member = attribute(pair, name);
        if (!isUnset(member)) members.set(name, diffValue(member, each));
      }
      return mappingDiff(pair, "object", members);
    }
  }
}

/** With no type to go by, OpenTofu says of nothing in a value that it forces a replacement. */
export function diffUntyped({ before, after, relevant }: Pair): Diff {
  return diffOpaque({ before, after, forcing: undefined, relevant }, diffByShape);
}

function diffByShape(pair: Pair): Diff {
  const { before, after } = pair;
  if (before.kind !== after.kind && before.kind !== "absent" && after.kind !== "absent") {
    const [old, fresh] = [diffByShape(withItems(pair, before, ABSENT)), diffByShape(pairOf(ABSENT, after))];
    return { kind: "retyped", edit: "update", forces: false, before: old, after: fresh };
  }
  const { kind } = before.kind === "absent" ? after : before;
  if (kind === "mapping") return mappingDiff(pair, "object", diffEntries(pair, diffUntyped));
  if (kind !== "sequence") return diffPrimitive(pair);
  const elements = alignedElements(pair, (a, b) => a.kind === "mapping" && b.kind === "mapping");
  return sequenceDiff(pair, "list", elements.map(diffUntyped));
}

function diffPrimitive(pair: Pair, ofStrings = false): Diff {
  const { before, after } = pair;
  let edit: Edit = before.kind === "absent" ? "create" : after.kind === "absent" ? "delete" : "update";
  if (before.kind === after.kind && before.text === after.text) edit = "keep";
  return { kind: "primitive", edit, forces: forces(pair), before, after, ofStrings };
}

export function isUnset({ before, after }: Pair): boolean {
  return before.kind === "absent" && after.kind === "absent";
}

export function diffEntries(pair: Pair, differ: Differ): Map<string, Diff> {
  return new Map(keysOf(pair).map((key) => [key, differ(entry(pair, key))]));
}

export function sequenceDiff(pair: Pair, kind: "list" | "set", elements: readonly Diff[], nested = false): Diff {
  return { kind, edit: containerEdit(pair, elements), forces: forces(pair), nested, elements };
}

export function mappingDiff(pair: Pair, kind: "map" | "object", members: Map<string, Diff>, nested = false): Diff {
  return { kind, edit: containerEdit(pair, members.values()), forces: forces(pair), nested, members };
}

function alignedElements(pair: Pair, areObjects: (before: Item, after: Item) => boolean): Pair[] {
  const [before, after] = [pair.before.items, pair.after.items];
  if (before.length === 0 || after.length === 0 || before === after) {
    return Array.from({ length: Math.max(before.length, after.length) }, (_, i) => matched(pair, i, i));
  }
  const lineSets = new Map<Item, ReadonlySet<string>>();
  const linesOf = (one: Item): ReadonlySet<string> => {
    if (!lineSets.has(one)) lineSets.set(one, new Set(one.text.split("\n")));
    return lineSets.get(one)!;
  };
  const shareLine = (a: Item, b: Item): boolean => {
    if (a.kind !== "string" || b.kind !== "string") return false;
    const [few, many] = [linesOf(a), linesOf(b)].sort((x, y) => x.size - y.size);
    return [...few!].some((line) => many!.has(line));
  };
  const alike = (from: number, to: number): boolean =>
    areObjects(before[from]!, after[to]!) || shareLine(before[from]!, after[to]!);
  return align(before.map(contentOf), after.map(contentOf), alike).map(([from, to]) => matched(pair, from, to));
}

/** The old elements, each with its equal if it stays, and then the new ones. */
export function setElements(pair: Pair): Pair[] {
  const { before, after } = pair;
  const places = new Map(before.items.length > 0 ? after.items.map((one, at) => [contentOf(one), at]) : []);
  const kept = new Set<number>();
  const elements = before.items.map((one, from) => {
    const to = places.get(contentOf(one)) ?? -1;
    kept.add(to);
    return matched(pair, from, to);
  });
  for (let to = 0; to < after.items.length; to++) if (!kept.has(to)) elements.push(matched(pair, -1, to));
  return elements;
}
