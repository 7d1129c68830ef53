// Diffs of what a schema describes: blocks and nested attributes.
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "@yuba/providers";
import { compareStrings, dynamicType } from "@yuba/values";
import { ABSENT, UNKNOWN, unset, type Item } from "./item.js";
import type { BlockGroup, Diff, Edit } from "./model.js";
import { attribute, containerEdit, forces, keysOf, positionsOf, withItems, type Pair } from "./pair.js";
import {
  diffEntries,
  diffValue,
  diffOpaque,
  isUnset,
  mappingDiff,
  sensitiveDiff,
  sequenceDiff,
  setElements,
} from "./values.js";

type Attributes = ReadonlyMap<string, AttributeSchema>;

/** With no schema, each member is taken for an attribute of any type. */
export function diffResource(pair: Pair, block: BlockSchema | undefined): Diff {
  if (block) return diffBlock(pair, block);
  return diffBlock(pair, {
    attributes: new Map(keysOf(pair).map((name) => [name, { type: dynamicType }])),
    blocks: new Map(),
  });
}

function diffBlock(pair: Pair, block: BlockSchema): Diff {
  const unknownAs = (): Item => allUnknown(block.attributes);
  return diffOpaque(pair, (plain) => diffBody(plain, block), { isBlock: true, unknownAs });
}

function allUnknown(attributes: Attributes): Item {
  return { ...ABSENT, entries: new Map(Array.from(attributes.keys(), (name) => [name, UNKNOWN])) };
}

function diffBody(pair: Pair, block: BlockSchema): Diff {
  const attributes = diffAttributes(pair, block.attributes, true);
  const blocks: BlockGroup[] = [];
  for (const [type, nested] of inOrder(block.blocks)) {
    const member = attribute(pair, type);
    if (!isUnset(member)) blocks.push(diffGroup(member, type, nested, block));
  }
  const edit = containerEdit(pair, [...attributes.values(), ...blocks]);
  return { kind: "block", edit, forces: forces(pair), attributes, blocks };
}

function diffGroup(pair: Pair, type: string, { nesting, block }: NestedBlockSchema, parent: BlockSchema): BlockGroup {
  const { before, after } = pair;
  const isSingle = nesting === "single" || nesting === "group";
  let blocks: BlockGroup["blocks"];
  if (after.kind === "unknown") {
    // OpenTofu lists the enclosing block's attributes here, and the lines of a diff are kept the same as its.
    blocks = [{ diff: diffBlock(pair, parent) }];
  } else if (isSingle) blocks = [{ diff: diffBlock(pair, block) }];
  else if (nesting === "map") {
    const diffs = diffEntries(pair, (one) => diffBlock(one, block));
    blocks = Array.from(diffs, ([label, diff]) => ({ label, diff }));
  } else blocks = (nesting === "set" ? setElements : positionsOf)(pair).map((one) => ({ diff: diffBlock(one, block) }));

  const diffs = blocks.map(({ diff }) => diff);
  const edit = isSingle || after.kind === "unknown" ? diffs[0]!.edit : containerEdit(pair, diffs);
  const hideIfSecret = (diff: Diff): Diff => {
    const isSecret = (diff.edit !== "create" && before.sensitive) || (diff.edit !== "delete" && after.sensitive);
    return isSecret ? sensitiveDiff(pair, diff, true, diff.forces) : diff;
  };
  return { type, edit, forces: forces(pair), blocks: blocks.map((one) => ({ ...one, diff: hideIfSecret(one.diff) })) };
}

function diffAttributes(pair: Pair, attributes: Attributes, inBlock: boolean): Map<string, Diff> {
  const diffs = new Map<string, Diff>();
  const writeOnly: string[] = [];
  for (const [name, schema] of inOrder(attributes)) {
    const member = inBlock ? withoutEmptyStrings(attribute(pair, name)) : attribute(pair, name);
    if (schema.writeOnly) {
      writeOnly.push(name);
      diffs.set(name, writeOnlyDiff(member, "keep"));
    } else if (!isUnset(member)) diffs.set(name, diffAttribute(member, schema));
  }
  // A write-only value is never kept, so it is taken to share the fate of its neighbours.
  for (const name of writeOnly) {
    const diff = writeOnlyDiff(attribute(pair, name), containerEdit(pair, diffs.values()));
    if (inBlock || diff.edit !== "keep") diffs.set(name, diff);
    else diffs.delete(name);
  }
  return diffs;
}

function writeOnlyDiff(pair: Pair, edit: Edit): Diff {
  return { kind: "write-only", edit: edit === "keep" && forces(pair) ? "update" : edit, forces: forces(pair) };
}

/** The older SDK cannot tell an empty string from an unset one. */
function withoutEmptyStrings(pair: Pair): Pair {
  const tidy = (one: Item): Item => (one.kind === "string" && one.text === "" ? unset(one) : one);
  return withItems(pair, tidy(pair.before), tidy(pair.after));
}

function diffAttribute(pair: Pair, { type, nested }: AttributeSchema): Diff {
  if (!nested) return diffValue(pair, type);
  const { nesting, attributes } = nested;
  const diffObject = (one: Pair): Diff =>
    diffOpaque(one, (plain) => mappingDiff(plain, "object", diffAttributes(plain, attributes, false), true), {
      unknownAs: () => allUnknown(attributes),
    });
  if (nesting === "single") return diffObject(pair);
  return diffOpaque(pair, (plain) => {
    if (nesting === "map") return mappingDiff(plain, "map", diffEntries(plain, diffObject), true);
    return sequenceDiff(plain, nesting, (nesting === "set" ? setElements : positionsOf)(plain).map(diffObject), true);
  });
}

const sortedEntries = new WeakMap<object, readonly (readonly [string, unknown])[]>();

function inOrder<T>(map: ReadonlyMap<string, T>): readonly (readonly [string, T])[] {
  if (!sortedEntries.has(map)) {
    sortedEntries.set(
      map,
      [...map].sort(([a], [b]) => compareStrings(a, b)),
    );
  }
  return sortedEntries.get(map) as readonly (readonly [string, T])[];
}
