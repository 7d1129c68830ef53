import { error, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { JsonNode } from "../expression.js";
import { addJsonBlocks, jsonAttribute, notAnObject, propertiesOf } from "../json/body.js";
import {
  merged,
  type Attribute,
  type Block,
  type BlockSchema,
  type Body,
  type BodyContent,
  type BodySchema,
  type PartialContent,
} from "./body.js";
import {
  duplicateArgument,
  missingArgument,
  unsupportedArgument,
  unsupportedBlock,
  unsupportedProperty,
  wrongLabels,
} from "./problems.js";

/** Reads a body. Anything that the schema does not name is an error. */
export function bodyContent(body: Body, schema: BodySchema): Result<BodyContent> {
  const index = indexOf(schema);
  let result = index.whole.get(body);
  if (!result) {
    const { attributes, blocks, diagnostics } = read(body, index, { strict: true, required: true });
    index.whole.set(body, (result = { value: { attributes, blocks }, diagnostics }));
  }
  return result;
}

/** Reads what the schema names, and leaves the rest for another schema. */
export function partialContent(body: Body, schema: BodySchema): Result<PartialContent> {
  const index = indexOf(schema);
  let result = index.partial.get(body);
  if (!result) {
    const { attributes, blocks, diagnostics } = read(body, index, { strict: false, required: true });
    index.partial.set(body, (result = { value: { attributes, blocks, rest: without(body, index) }, diagnostics }));
  }
  return result;
}

/** Reads a body whose arguments may have any names, and which holds no blocks. */
export function justAttributes(body: Body): Result<ReadonlyMap<string, Attribute>> {
  const reading = emptyReading();
  const { of: source, hiddenAttributes, hiddenBlocks } = visiblePart(body);
  if (source.kind === "merged") {
    for (const part of [source.first, source.second]) {
      const { value, diagnostics } = justAttributes(part);
      reading.diagnostics = reading.diagnostics.concat(diagnostics);
      for (const attribute of value.values()) addAttribute(reading, attribute, source.mode === "override");
    }
  } else if (source.kind === "native") {
    for (const attribute of source.attributes.values())
      if (!hiddenAttributes.has(attribute.name)) addAttribute(reading, attribute);
    for (const { type, typeRange } of source.blocks) {
      const detail = `Only arguments are allowed here. If "${type}" is one, write "${type} = ...".`;
      if (!hiddenBlocks.has(type)) reading.diagnostics.push(error("Unexpected block", detail, typeRange));
    }
  } else if (source.kind === "json") {
    if (source.node.kind !== "object") reading.diagnostics.push(notAnObject(source.node, "the arguments"));
    else {
      for (const property of source.node.properties) {
        if (property.name !== "//" && !isHidden(property.name, { hiddenAttributes, hiddenBlocks }))
          addAttribute(reading, jsonAttribute(property));
      }
    }
  }
  return { value: reading.attributes, diagnostics: reading.diagnostics };
}

interface SchemaIndex {
  readonly schema: BodySchema;
  readonly attributes: ReadonlySet<string>;
  readonly blocks: ReadonlyMap<string, BlockSchema>;
  readonly whole: WeakMap<Body, Result<BodyContent>>;
  readonly partial: WeakMap<Body, Result<PartialContent>>;
}

const indexes = new WeakMap<BodySchema, SchemaIndex>();

function indexOf(schema: BodySchema): SchemaIndex {
  let index = indexes.get(schema);
  if (!index) {
    const attributes = new Set(schema.attributes?.map(({ name }) => name));
    const blocks = new Map(schema.blocks?.map((block) => [block.type, block]));
    indexes.set(schema, (index = { schema, attributes, blocks, whole: new WeakMap(), partial: new WeakMap() }));
  }
  return index;
}

interface Hidden {
  readonly hiddenAttributes: ReadonlySet<string>;
  readonly hiddenBlocks: ReadonlySet<string>;
}

const NOTHING: ReadonlySet<string> = new Set();

function visiblePart(body: Body): Hidden & { readonly of: Body } {
  return body.kind === "remainder" ? body : { of: body, hiddenAttributes: NOTHING, hiddenBlocks: NOTHING };
}

/** JSON cannot tell an argument from a block, so a name that was read as either is gone. */
function isHidden(name: string, { hiddenAttributes, hiddenBlocks }: Hidden): boolean {
  return hiddenAttributes.has(name) || hiddenBlocks.has(name);
}

function without(body: Body, index: SchemaIndex): Body {
  if (body.kind === "merged") return merged(body.mode, without(body.first, index), without(body.second, index));
  const { of, hiddenAttributes, hiddenBlocks } = visiblePart(body);
  return {
    kind: "remainder",
    of,
    hiddenAttributes:
      hiddenAttributes.size === 0 ? index.attributes : new Set([...hiddenAttributes, ...index.attributes]),
    hiddenBlocks: new Set([...hiddenBlocks, ...index.blocks.keys()]),
    range: body.range,
    missingRange: body.missingRange,
  };
}

interface Reading {
  readonly attributes: Map<string, Attribute>;
  blocks: Block[];
  diagnostics: Diagnostic[];
}

interface Rules {
  /** Report what the schema does not name. */
  readonly strict: boolean;
  /** Report missing arguments. */
  readonly required: boolean;
  /** OpenTofu ignores unknown names in an overridden block, so a configuration with one must go on working. */
  readonly lenient?: boolean;
}

function emptyReading(): Reading {
  return { attributes: new Map(), blocks: [], diagnostics: [] };
}

function addAttribute(reading: Reading, attribute: Attribute, replace = false): void {
  const first = reading.attributes.get(attribute.name);
  if (first && !replace) reading.diagnostics.push(duplicateArgument(first, attribute.nameRange));
  else reading.attributes.set(attribute.name, attribute);
}

function read(body: Body, index: SchemaIndex, rules: Rules): Reading {
  if (body.kind === "merged" && body.mode === "override") return readOverride(body.first, body.second, index, rules);
  const part = visiblePart(body);
  const { of: source } = part;
  const reading = emptyReading();
  const reject = (problem: Diagnostic): void => {
    reading.diagnostics.push(
      rules.lenient ? { ...problem, severity: "warning", detail: `${problem.detail} It is ignored.` } : problem,
    );
  };
  if (source.kind === "native") readNative(source, part, index, reading, rules.strict ? reject : undefined);
  else if (source.kind === "json") readJson(source.node, part, index, reading, rules.strict ? reject : undefined);
  else if (source.kind === "merged") {
    for (const half of [source.first, source.second]) {
      const { attributes, blocks, diagnostics } = read(half, index, { ...rules, required: false });
      reading.blocks = reading.blocks.concat(blocks);
      reading.diagnostics = reading.diagnostics.concat(diagnostics);
      for (const attribute of attributes.values()) addAttribute(reading, attribute);
    }
  }
  for (const { name, required } of (rules.required && index.schema.attributes) || []) {
    if (required && !reading.attributes.has(name)) reading.diagnostics.push(missingArgument(name, body));
  }
  return reading;
}

type Reject = ((problem: Diagnostic) => void) | undefined;

function readNative(body: BodyContent, hidden: Hidden, index: SchemaIndex, reading: Reading, reject: Reject): void {
  for (const attribute of body.attributes.values()) {
    if (hidden.hiddenAttributes.has(attribute.name)) continue;
    if (index.attributes.has(attribute.name)) reading.attributes.set(attribute.name, attribute);
    else reject?.(unsupportedArgument(attribute, index.schema, hidden.hiddenBlocks.has(attribute.name)));
  }
  for (const block of body.blocks) {
    if (hidden.hiddenBlocks.has(block.type)) continue;
    const schema = index.blocks.get(block.type);
    if (!schema) reject?.(unsupportedBlock(block.type, block.typeRange, index.schema));
    else if (block.labels.length === (schema.labels?.length ?? 0)) reading.blocks.push(block);
    else reading.diagnostics.push(wrongLabels(block, schema));
  }
}

function readJson(node: JsonNode, hidden: Hidden, index: SchemaIndex, reading: Reading, reject: Reject): void {
  for (const property of propertiesOf(node, "the arguments and blocks", reading.diagnostics)) {
    const { name } = property;
    if (isHidden(name, hidden)) continue;
    const schema = index.blocks.get(name);
    if (index.attributes.has(name)) addAttribute(reading, jsonAttribute(property));
    else if (schema) addJsonBlocks(property, schema, reading.blocks, reading.diagnostics);
    else if (name !== "//") reject?.(unsupportedProperty(name, property.nameRange, index.schema));
  }
}

/** The base must be complete by itself. A dynamic block counts as a block of the type that it makes. */
function readOverride(base: Body, override: Body, index: SchemaIndex, rules: Rules): Reading {
  const under = read(base, index, { ...rules, lenient: true });
  const over = read(override, index, { ...rules, required: false, lenient: true });
  const typeOf = ({ type, labels }: Block): string => (type === "dynamic" ? (labels[0] ?? type) : type);
  const replaced = new Set(over.blocks.map(typeOf));
  return {
    attributes: new Map([...under.attributes, ...over.attributes]),
    blocks: under.blocks.filter((block) => !replaced.has(typeOf(block))).concat(over.blocks),
    diagnostics: under.diagnostics.concat(over.diagnostics),
  };
}
