import { valueKey, type Value } from "@yuba/values";
import { slotsOf } from "./parts.js";

// A set's elements have no names, so pairing those of two sets means comparing them. An index narrows the search.

/** Something that an element shares with any other that it may be paired with. */
type Clue = string;

/** In a set of this size, comparing every pair is quicker than making an index. */
const MOST_SCANNED = 16;

/** Gives the elements, in order, that have the rarest of another element's clues. */
export function indexBy(
  items: readonly Value[],
  cluesOf: (item: Value) => Iterable<Clue>,
): (other: Value) => readonly Value[] {
  if (items.length <= MOST_SCANNED) return () => items;
  const holders = new Map<Clue, Value[]>();
  for (const item of items)
    for (const clue of cluesOf(item)) if (!holders.get(clue)?.push(item)) holders.set(clue, [item]);
  return (other) => {
    let fewest = items;
    for (const clue of cluesOf(other)) {
      const found = holders.get(clue) ?? [];
      if (found.length < fewest.length) fewest = found;
    }
    return fewest;
  };
}

const isPrimitive = ({ kind }: Value): boolean => kind === "string" || kind === "number" || kind === "bool";

/** An object's own attributes that are known text, numbers or bools. */
export function* attributeClues(object: Value): Iterable<Clue> {
  for (const [name, part] of slotsOf(object)) if (isPrimitive(part)) yield `${name}=${valueKey(part)}`;
}

/** Whatever is known at any depth of the elements of a planned set, down to the start of an unknown string. */
export function cluesLike(planned: readonly Value[]): (item: Value) => Iterable<Clue> {
  const lengths = new Set<number>();
  function* cluesOf(value: Value, at: string): Iterable<Clue> {
    if (value.kind === "unknown" && value.refinement.prefix) {
      lengths.add(value.refinement.prefix.length);
      yield `${at}^${value.refinement.prefix}`;
    }
    if (value.kind === "string") for (const length of lengths) yield `${at}^${value.value.slice(0, length)}`;
    if (isPrimitive(value)) yield `${at}=${valueKey(value)}`;
    for (const [slot, part] of slotsOf(value)) yield* cluesOf(part, value.kind === "set" ? at : `${at}.${slot}`);
  }
  // Going through the planned elements first finds the lengths of their prefixes.
  if (planned.length > MOST_SCANNED) for (const item of planned) if (!item.whollyKnown) Array.from(cluesOf(item, ""));
  return (item) => cluesOf(item, "");
}
