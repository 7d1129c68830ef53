import { error, formatRange, type Diagnostic, type Result } from "@yuba/diagnostics";
import { evaluate, expandedContent, type Attribute, type Body, type ExpandedBlock, type Scope } from "@yuba/hcl";
import {
  commonType,
  convert,
  dynamicType,
  formatPath,
  listValue,
  mapValue,
  objectValue,
  setType,
  setValue,
  tupleValue,
  unknownValue,
  withMarks,
  withoutOptional,
  type Value,
} from "@yuba/values";
import { attributeConstraint, blockType, emptyValue, isLooselyTyped, nestedBlockType } from "./implied.js";
import { layoutOf, type Layout } from "./layout.js";
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "./schema.js";

/** A body to decode, with what its `dynamic` block, if any, gave it. */
type Source = Pick<ExpandedBlock, "body" | "scope" | "unknown" | "marks">;

/** Evaluates a body to an object of the block's type. Marks are kept, and what fails is unknown. */
export function decodeBody(body: Body, block: BlockSchema, scope: Scope): Result<Value> {
  const diagnostics: Diagnostic[] = [];
  const value = decodeBlock({ body, scope, unknown: false, marks: [] }, layoutOf(block), diagnostics);
  return { value, diagnostics };
}

function decodeBlock(source: Source, layout: Layout, diagnostics: Diagnostic[]): Value {
  const { block } = layout;
  const content = expandedContent(source.body, layout.schemaFor(source.body), source.scope);
  for (const diagnostic of content.diagnostics) diagnostics.push(diagnostic);

  const entries = new Map(emptyValue(block).entries);
  for (const [name, attribute] of content.value.attributes) {
    const value = decodeAttribute(attribute, block.attributes.get(name)!, source, diagnostics);
    entries.set(name, withMarks(value, source.marks));
  }

  const byType = groupByType(content.value.blocks, source.unknown);
  for (const [type, blocks] of byType) {
    const nested = layout.nested(type);
    const values = blocks.map((child) => decodeBlock(child, nested.layout, diagnostics));
    checkCount(type, nested.schema, blocks, source.body, diagnostics);
    // As in OpenTofu, in the older SDK's kind of schema a secret `for_each` marks only the arguments.
    const sources = layout.olderSdk ? blocks.map((child) => ({ ...child, marks: [] })) : blocks;
    entries.set(type, combine(nested.schema, sources, values, diagnostics));
  }
  for (const [type, nested] of block.blocks) {
    if (nested.minItems && !source.unknown && !byType.has(type)) checkCount(type, nested, [], source.body, diagnostics);
  }
  return objectValue(entries);
}

function groupByType(blocks: readonly ExpandedBlock[], unknown: boolean): ReadonlyMap<string, ExpandedBlock[]> {
  const byType = new Map<string, ExpandedBlock[]>();
  for (const written of blocks) {
    const block = unknown ? { ...written, unknown } : written;
    const group = byType.get(block.type);
    if (group) group.push(block);
    else byType.set(block.type, [block]);
  }
  return byType;
}

function decodeAttribute(
  { name, expression }: Attribute,
  schema: AttributeSchema,
  { scope, unknown }: Source,
  diagnostics: Diagnostic[],
): Value {
  if (unknown) return unknownValue(withoutOptional(schema.type));
  const given = evaluate(expression, scope);
  for (const diagnostic of given.diagnostics) diagnostics.push(diagnostic);
  const converted = convert(given.value, attributeConstraint(schema));
  if (converted.ok) return converted.value;
  const detail = `This value does not suit ${name}${formatPath(converted.path)}: ${converted.message}.`;
  diagnostics.push(error("Wrong type of value", detail, expression.range));
  return unknownValue(withoutOptional(schema.type));
}

function checkCount(
  type: string,
  { nesting, minItems = 0, maxItems = 0 }: NestedBlockSchema,
  blocks: readonly ExpandedBlock[],
  parent: Body,
  diagnostics: Diagnostic[],
): void {
  if (nesting === "single" || nesting === "group") {
    const [first, second] = blocks;
    if (first && second) {
      const detail = `Only one "${type}" block is allowed, and there is one at ${formatRange(first.headerRange)}.`;
      diagnostics.push(error(`Duplicate ${type} block`, detail, second.headerRange));
    } else if (!first && minItems === 1) {
      diagnostics.push(error(`Missing ${type} block`, `Add a "${type}" block here.`, parent.missingRange));
    }
    return;
  }
  if (nesting === "map" || blocks.some(({ unknown }) => unknown)) return;
  if (blocks.length < minItems) {
    const detail = `The number of "${type}" blocks here must be at least ${minItems}, and is ${blocks.length}.`;
    diagnostics.push(error(`Too few ${type} blocks`, detail, parent.missingRange));
  } else if (maxItems > 0 && blocks.length > maxItems) {
    const detail = `The number of "${type}" blocks here may be at most ${maxItems}, and is ${blocks.length}.`;
    diagnostics.push(error(`Too many ${type} blocks`, detail, blocks[maxItems]!.body.missingRange));
  }
}

function combine(
  nested: NestedBlockSchema,
  blocks: readonly ExpandedBlock[],
  values: readonly Value[],
  diagnostics: Diagnostic[],
): Value {
  const { nesting, block } = nested;
  if (nesting === "single" || nesting === "group") return values[0]!;
  if (blocks.some(({ unknown }) => unknown)) return unknownValue(nestedBlockType(nested));
  const items = values.map((value, i) => withMarks(value, blocks[i]!.marks));
  const loose = isLooselyTyped(block);
  switch (nesting) {
    case "list":
      return loose ? tupleValue(items) : listValue(items, blockType(block));
    case "set":
      return loose && !commonType(items) ? unifySet(blocks[0]!, items, diagnostics) : setValue(items);
    case "map": {
      const entries = byLabel(blocks, items, diagnostics);
      return loose ? objectValue(entries) : mapValue(entries, blockType(block));
    }
  }
}

function unifySet(first: ExpandedBlock, items: readonly Value[], diagnostics: Diagnostic[]): Value {
  const unified = convert(tupleValue(items), setType(dynamicType));
  if (unified.ok) return unified.value;
  const detail = `Each argument must have the same type in all "${first.type}" blocks.`;
  diagnostics.push(error(`Inconsistent ${first.type} blocks`, detail, first.body.missingRange));
  return unknownValue();
}

function byLabel(
  blocks: readonly ExpandedBlock[],
  items: readonly Value[],
  diagnostics: Diagnostic[],
): ReadonlyMap<string, Value> {
  const entries = new Map<string, Value>();
  blocks.forEach(({ type, labels: [key = ""], headerRange }, i) => {
    if (!entries.has(key)) entries.set(key, items[i]!);
    else diagnostics.push(error(`Duplicate ${type} block`, `Give each "${type}" block its own label.`, headerRange));
  });
  return entries;
}
