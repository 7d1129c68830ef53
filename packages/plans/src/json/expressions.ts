import { formatResourceName, formatSubject, parseReference } from "@yuba/addresses";
import { hasErrors, type Result } from "@yuba/diagnostics";
import {
  createScope,
  evaluate,
  functionCalls,
  justAttributes,
  partialContent,
  references,
  type Block,
  type Body,
  type BodySchema,
  type Expression,
  type Step,
  type Traversal,
} from "@yuba/hcl";
import { bodyReferences, decodeBody, type BlockSchema, type BodyReferences } from "@yuba/providers";
import {
  formatFloat,
  listValue,
  quoteString,
  setValue,
  type Json,
  type JsonObject,
  type Type,
  type Value,
} from "@yuba/values";
import { list, object, table } from "./build.js";
import { contentJson } from "./values.js";

/** An expression is described by its value if it is constant, and by what it refers to. */
export function expressionJson(expression: Expression): JsonObject {
  return describe(evaluate(expression), { references: references(expression), calls: functionCalls(expression) });
}

function describe({ value, diagnostics }: Result<Value>, ...uses: BodyReferences[]): JsonObject {
  const names = [
    ...uses.flatMap((use) => use.references.flatMap(referenceNames)),
    ...uses.flatMap(({ calls }) => calls.map(({ name }) => name).filter((name) => name.startsWith("provider::"))),
  ];
  return object({
    constant_value: hasErrors(diagnostics) || !value.whollyKnown ? undefined : contentJson(value),
    references: list(names, (name) => name),
  });
}

/** The reference, and then each shorter one that holds it. */
function referenceNames(traversal: Traversal): string[] {
  const referent = parseReference(traversal).value;
  if (!referent) return [];
  const { subject, rest } = referent;
  const names = [formatSubject(subject)];
  for (const step of rest) names.push(names.at(-1) + stepText(step));
  names.reverse();
  if (subject.kind === "resource" && subject.key !== undefined) names.push(formatResourceName(subject.resource));
  if (subject.kind === "module") {
    const { kind, name, key, output } = subject;
    if (output !== undefined) names.push(formatSubject({ kind, name, key }));
    else if (key !== undefined) names.push(formatSubject({ kind, name, key: undefined }));
  }
  return names;
}

function stepText(step: Step): string {
  if (step.kind === "attribute") return `.${step.name}`;
  const { key } = step;
  if (key.kind === "string") return `[${quoteString(key.value)}]`;
  return `[${key.kind === "number" ? formatFloat(key.value, "g", 10) : "..."}]`;
}

export function dependsOnJson(traversals: readonly Traversal[]): Json | undefined {
  return list(traversals, (traversal) => {
    const referent = parseReference(traversal).value;
    return referent ? formatSubject(referent.subject) : "";
  });
}

/** A body's arguments and blocks, or nothing if it has none. `dynamic` blocks are not described. */
export function bodyJson(body: Body, block: BlockSchema | undefined): JsonObject | undefined {
  if (!block) return table(justAttributes(body).value, ({ expression }) => expressionJson(expression));
  const { usual, asBlocks } = bodySchemas(block);
  const { attributes, blocks, rest } = partialContent(body, usual).value;
  const members = new Map<string, Json>();
  for (const [name, { expression }] of attributes) members.set(name, expressionJson(expression));
  for (const [type, group] of byType(blocks)) {
    const { nesting, block: inner } = block.blocks.get(type)!;
    const innerJson = (one: Block): Json => bodyJson(one.body, inner) ?? new Map();
    if (nesting === "list" || nesting === "set") members.set(type, group.map(innerJson));
    else if (nesting !== "map") members.set(type, innerJson(group.at(-1)!));
    else members.set(type, table(new Map(group.map((one) => [one.labels[0]!, one])), innerJson)!);
  }
  for (const [name, group] of asBlocks ? byType(partialContent(rest, asBlocks).value.blocks) : []) {
    members.set(name, blocksAsAttributeJson(group, block.attributes.get(name)!.type));
  }
  return table(members, (member) => member);
}

function byType(blocks: readonly Block[]): Map<string, Block[]> {
  const groups = new Map<string, Block[]>();
  for (const block of blocks) {
    const group = groups.get(block.type);
    if (group) group.push(block);
    else groups.set(block.type, [block]);
  }
  return groups;
}

/** The older SDK lets an attribute that holds objects be written as blocks. Together they count as one expression. */
function blocksAsAttributeJson(blocks: readonly Block[], type: Type): Json {
  const attributes = Array.from(objectsHeld(type)!, ([name, each]) => [name, { type: each, optional: true }] as const);
  const schema: BlockSchema = { attributes: new Map(attributes), blocks: new Map() };
  const decoded = blocks.map(({ body }) => decodeBody(body, schema, createScope({})));
  const items = decoded.map(({ value }) => value);
  return describe(
    {
      value: type.kind === "set" ? setValue(items) : listValue(items),
      diagnostics: decoded.flatMap(({ diagnostics }) => diagnostics),
    },
    ...blocks.map(({ body }) => bodyReferences(body, schema)),
  );
}

function objectsHeld(type: Type): ReadonlyMap<string, Type> | undefined {
  if (type.kind !== "list" && type.kind !== "set") return undefined;
  return type.element.kind === "object" ? type.element.attributes : undefined;
}

interface BodySchemas {
  readonly usual: BodySchema;
  readonly asBlocks: BodySchema | undefined;
}

const knownSchemas = new WeakMap<BlockSchema, BodySchemas>();

function bodySchemas(block: BlockSchema): BodySchemas {
  let schemas = knownSchemas.get(block);
  if (!schemas) {
    const either = [...block.attributes].filter(([, { type, nested }]) => !nested && objectsHeld(type));
    schemas = {
      usual: {
        attributes: Array.from(block.attributes.keys(), (name) => ({ name })),
        blocks: Array.from(block.blocks, ([type, { nesting }]) => ({ type, labels: nesting === "map" ? ["key"] : [] })),
      },
      asBlocks: either.length > 0 ? { blocks: either.map(([type]) => ({ type })) } : undefined,
    };
    knownSchemas.set(block, schemas);
  }
  return schemas;
}
