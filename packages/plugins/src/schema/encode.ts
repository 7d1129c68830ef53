import type { AttributeSchema, BlockSchema, ParameterSchema, ProviderSchema, SchemaKind } from "@yuba/providers";
import { stringifyJson, typeToJson, type Type } from "@yuba/values";
import type { Protocol } from "../wire/methods.js";
import { encode, type Data } from "../wire/protobuf.js";
import { ATTRIBUTE_5, ATTRIBUTE_6, BLOCK, NESTED_ATTRIBUTES, NESTINGS } from "../wire/schema-messages.js";
import { PROVIDER_SCHEMA, type PARAMETER } from "../wire/schema-messages.js";

export const encodeType = (type: Type): Buffer => Buffer.from(stringifyJson(typeToJson(type)));
const kindOf = ({ descriptionKind }: Pick<BlockSchema, "descriptionKind">): number =>
  descriptionKind === "markdown" ? 1 : 0;

function encodeAttributes(attributes: ReadonlyMap<string, AttributeSchema>, protocol: Protocol): Buffer[] {
  return Array.from(attributes, ([name, { type, nested, ...flags }]) => {
    const fields = { ...flags, name, descriptionKind: kindOf(flags) };
    // Protocol 5 has no nested attributes, so there they are plain objects.
    if (protocol === 5) return encode(ATTRIBUTE_5, { ...fields, type: encodeType(type) });
    if (!nested) return encode(ATTRIBUTE_6, { ...fields, type: encodeType(type) });
    const inner = { attributes: encodeAttributes(nested.attributes, 6), nesting: NESTINGS.indexOf(nested.nesting) };
    return encode(ATTRIBUTE_6, { ...fields, nested: encode(NESTED_ATTRIBUTES, inner) });
  });
}

function encodeBlock(block: BlockSchema, protocol: Protocol): Buffer {
  return encode(BLOCK, {
    ...block,
    descriptionKind: kindOf(block),
    attributes: encodeAttributes(block.attributes, protocol),
    blocks: Array.from(block.blocks, ([name, nested]) => ({
      ...nested,
      name,
      nesting: NESTINGS.indexOf(nested.nesting),
      block: encodeBlock(nested.block, protocol),
    })),
  });
}

function packParameter(parameter: ParameterSchema): Data<typeof PARAMETER> {
  return { ...parameter, type: encodeType(parameter.type), descriptionKind: kindOf(parameter) };
}

/** The answer to `GetProviderSchema`. With `mustAsk`, a client that has it cached is told to ask all the same. */
export function encodeSchema(schema: ProviderSchema, protocol: Protocol, mustAsk: boolean): Buffer {
  const entries = (mode: SchemaKind): Data<typeof PROVIDER_SCHEMA>["managed"] =>
    schema.resourceTypes(mode).map((name) => {
      const { version, block } = schema.resource(mode, name)!;
      return { name, schema: { version, block: encodeBlock(block, protocol) } };
    });
  return encode(PROVIDER_SCHEMA, {
    provider: { block: encodeBlock(schema.provider, protocol) },
    providerMeta: schema.providerMeta && { block: encodeBlock(schema.providerMeta, protocol) },
    managed: entries("managed"),
    data: entries("data"),
    ephemeral: entries("ephemeral"),
    list: entries("list"),
    action: entries("action")?.map(({ name, schema }) => ({ name, wrapped: { schema } })),
    capabilities: { plansDestroy: schema.plansDestroy, schemaOptional: !mustAsk, movesState: true },
    functions: Array.from(schema.functions, ([name, definition]) => ({
      name,
      definition: {
        ...definition,
        descriptionKind: kindOf(definition),
        parameters: definition.parameters.map(packParameter),
        variadic: definition.variadic && packParameter(definition.variadic),
        returns: { type: encodeType(definition.returns) },
      },
    })),
  });
}
