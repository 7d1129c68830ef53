import { admits, conforms, equals, identical, isMapping, isSequence, valueKey } from "@yuba/values";
import type { Path, SequenceValue, Value } from "@yuba/values";
import type { Breach } from "./conversation.js";
import { attributeOf, elementAt, into, nestOf, sizeOf, slotsOf, type Nest, type Shape } from "./parts.js";
import { cluesLike, indexBy } from "./set-index.js";

/** What a plan knew must stay as it was; only its unknown parts may be filled in. Both values are unmarked. */
export function resultBreaches(shape: Shape, planned: Value, actual: Value): Breach[] {
  return [...checkObject(shape, planned, actual, [])];
}

const holds = (breaches: Generator<Breach>): boolean => breaches.next().done === true;

function* checkObject(shape: Shape, planned: Value, actual: Value, path: Path): Generator<Breach> {
  if ((planned.kind === "null") !== (actual.kind === "null")) {
    return yield {
      path,
      problem: planned.kind === "null" ? "was planned to be absent but is present" : "was planned but is absent",
    };
  }
  if (planned.kind === "null") return;
  for (const name of shape.attributes.keys()) {
    const [before, after] = [attributeOf(planned, name), attributeOf(actual, name)];
    if (!identical(before, after)) yield* checkValue(before, after, [...path, { kind: "attribute", name }]);
  }
  for (const [name, block] of shape.blocks ?? []) {
    yield* checkBlocks(nestOf(block)!, attributeOf(planned, name), attributeOf(actual, name), [
      ...path,
      { kind: "attribute", name },
    ]);
  }
}

function* checkBlocks({ nesting, shape }: Nest, planned: Value, actual: Value, path: Path): Generator<Breach> {
  if (planned.kind === "unknown" || identical(planned, actual)) return;
  if (nesting === "single" || nesting === "group") return yield* checkObject(shape, planned, actual, path);
  if (planned.kind === "null" || actual.kind === "null" || actual.kind === "unknown") return;
  if (planned.kind === "set" && actual.kind === "set") {
    return yield* checkSet(planned, actual, path, (before, after) => holds(checkObject(shape, before, after, path)));
  }
  if (sizeOf(planned) !== sizeOf(actual)) return yield { path, problem: "does not have the planned number of blocks" };
  for (const [slot, before] of slotsOf(planned)) {
    const after = elementAt(actual, slot);
    if (after) yield* checkObject(shape, before, after, into(path, planned, slot));
  }
}

function* checkValue(planned: Value, actual: Value, path: Path): Generator<Breach> {
  if (planned.type.kind === "dynamic") return;
  if (!conforms(actual.type, planned.type)) return yield { path, problem: "does not have the planned type" };
  if (planned.kind === "unknown") {
    if (!admits(planned, actual)) yield { path, problem: "is not what the plan promised of it" };
  } else if (actual.kind === "unknown") {
    yield { path, problem: "was known in the plan but is now unknown" };
  } else if (planned.kind === "set" && actual.kind === "set") {
    yield* checkSet(planned, actual, path, (before, after) => holds(checkValue(before, after, path)));
  } else if (planned.kind === actual.kind && (isSequence(planned) || isMapping(planned))) {
    for (const [slot, before] of slotsOf(planned)) {
      const after = elementAt(actual, slot);
      if (after) yield* checkValue(before, after, into(path, planned, slot));
      else yield { path: into(path, planned, slot), problem: "was planned but is absent" };
    }
    for (const [slot] of slotsOf(actual)) {
      if (!elementAt(planned, slot)) yield { path: into(path, actual, slot), problem: "was not in the plan" };
    }
  } else if (!isEqual(planned, actual)) {
    yield { path, problem: "is not the planned value" };
  }
}

/** Elements that were unknown may have turned out equal, so a set may shrink but not grow. */
function* checkSet(
  planned: SequenceValue,
  actual: SequenceValue,
  path: Path,
  fits: (planned: Value, actual: Value) => boolean,
): Generator<Breach> {
  const keys = ({ items }: SequenceValue): Set<string> =>
    new Set(items.filter((item) => item.whollyKnown).map(valueKey));
  const [plannedKeys, actualKeys] = [keys(planned), keys(actual)];
  const among = (known: Set<string>, item: Value): boolean => item.whollyKnown && known.has(valueKey(item));
  const open = planned.items.filter((before) => !among(actualKeys, before));
  const likely = indexBy(open.length > 0 ? actual.items : [], cluesLike(open));
  const rivals = new Map<readonly Value[], Value[]>();
  for (const before of open) {
    const [partners, isFit] = [likely(before), (after: Value): boolean => fits(before, after)];
    if (!partners.some(isFit) && !actual.items.some(isFit))
      return yield { path, problem: "lacks an element that was planned" };
    if (!rivals.get(partners)?.push(before)) rivals.set(partners, [before]);
  }
  const unpaired = new Set(actual.items.filter((after) => !among(plannedKeys, after)));
  for (const [partners, group] of rivals)
    for (const after of partners)
      if (unpaired.has(after) && group.some((before) => fits(before, after))) unpaired.delete(after);
  if (
    actual.items.length > planned.items.length ||
    ![...unpaired].every((after) => planned.items.some((before) => fits(before, after)))
  ) {
    yield { path, problem: "holds an element that was not planned" };
  }
}

/** Certainly equal, as `==` would have it. */
export function isEqual(a: Value, b: Value): boolean {
  if (!a.whollyKnown || !b.whollyKnown) return false;
  const result = equals(a, b);
  return result.kind === "bool" && result.value;
}
