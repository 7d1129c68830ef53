import { isLarge, recall, valueKey, type Value } from "@yuba/values";
import { itemsOf } from "../define.js";

/** Where the elements of a sequence are. */
export interface Positions {
  readonly all: readonly number[];
  /** Of the wholly known ones, by `valueKey`. */
  readonly byKey: ReadonlyMap<string, readonly number[]>;
  /** Of the others. */
  readonly open: readonly number[];
}

function indexOf(items: readonly Value[]): Positions {
  const [byKey, open] = [new Map<string, number[]>(), [] as number[]];
  items.forEach((item, at) => {
    const key = item.whollyKnown ? valueKey(item) : undefined;
    if (key === undefined) open.push(at);
    else if (!byKey.get(key)?.push(at)) byKey.set(key, [at]);
  });
  return { all: [...items.keys()], byKey, open };
}

/** A large sequence that is searched again and again is gone through only at first. */
export function positionsIn(sequence: Value): Positions {
  const index = (): Positions => indexOf(itemsOf(sequence));
  return isLarge(sequence) ? recall(indexOf, [sequence], index) : index();
}

/** The positions, in order, of the elements that equal one of these known values. */
export function positionsOf(wanted: readonly Value[], sequence: Value): number[] {
  const { byKey } = positionsIn(sequence);
  return [...new Set(wanted.map(valueKey))].flatMap((key) => byKey.get(key) ?? []).sort((a, b) => a - b);
}
