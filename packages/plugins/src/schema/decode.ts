import { nestedAttributeType } from "@yuba/providers";
import type { AttributeSchema, BlockSchema, FunctionSchema, NestedBlockSchema } from "@yuba/providers";
import type { ParameterSchema, ProviderDiagnostic, ProviderSchema, ResourceSchema } from "@yuba/providers";
import { compareStrings, typeFromJson, type Type } from "@yuba/values";
import { toText, unpackDiagnostics } from "../wire/convert.js";
import { DIAGNOSTIC, type Protocol } from "../wire/methods.js";
import { decode, type Data } from "../wire/protobuf.js";
import { ATTRIBUTE_5, ATTRIBUTE_6, BLOCK, NESTED_ATTRIBUTES, NESTINGS } from "../wire/schema-messages.js";
import { PROVIDER_SCHEMA, type FUNCTION_ENTRY, type PARAMETER, type SCHEMA } from "../wire/schema-messages.js";

/** A provider's answer to `GetProviderSchema`, as it was sent. */
export interface RawSchema {
  readonly protocol: Protocol;
  readonly bytes: Uint8Array;
}

export interface DecodedSchema {
  readonly schema: ProviderSchema;
  /** Each process of this provider works only after it has been asked for its schema. */
  readonly mustAsk: boolean;
  readonly diagnostics: readonly ProviderDiagnostic[];
}

const NO_BYTES = new Uint8Array();

function sortedByName<T>(entries: (readonly [string, T])[]): Map<string, T> {
  return new Map(entries.sort(([a], [b]) => compareStrings(a, b)));
}

export function decodeType(json: Uint8Array | undefined): Type {
  return typeFromJson(JSON.parse(toText(json)));
}

function described(fields: {
  description?: string;
  descriptionKind?: number;
  deprecated?: boolean;
  deprecationMessage?: string;
}): Pick<BlockSchema, "description" | "descriptionKind" | "deprecated" | "deprecationMessage"> {
  const { description, descriptionKind, deprecated, deprecationMessage } = fields;
  return { description, descriptionKind: descriptionKind === 1 ? "markdown" : "plain", deprecated, deprecationMessage };
}

function decodeAttributes(packed: readonly Uint8Array[] = [], protocol: Protocol): Map<string, AttributeSchema> {
  const entries = packed.map((bytes): [string, AttributeSchema] => {
    const fields: Data<typeof ATTRIBUTE_6> = protocol === 5 ? decode(ATTRIBUTE_5, bytes) : decode(ATTRIBUTE_6, bytes);
    const { name = "", required, optional, computed, sensitive, writeOnly } = fields;
    const flags = { ...described(fields), required, optional, computed, sensitive, writeOnly };
    if (!fields.nested) return [name, { ...flags, type: decodeType(fields.type) }];
    const inner = decode(NESTED_ATTRIBUTES, fields.nested);
    const nesting = NESTINGS[inner.nesting ?? 0];
    if (!nesting || nesting === "group") throw new RangeError(`the attribute "${name}" has an unknown nesting mode`);
    const nested = { nesting, attributes: decodeAttributes(inner.attributes, protocol) };
    return [name, { ...flags, type: nestedAttributeType(nested), nested }];
  });
  return sortedByName(entries);
}

function decodeBlock(bytes: Uint8Array = NO_BYTES, protocol: Protocol): BlockSchema {
  const fields = decode(BLOCK, bytes);
  const blocks = (fields.blocks ?? []).map(
    ({ name = "", minItems, maxItems, ...inner }): [string, NestedBlockSchema] => {
      const nesting = NESTINGS[inner.nesting ?? 0];
      if (!nesting) throw new RangeError(`the block "${name}" has an unknown nesting mode`);
      return [name, { nesting, block: decodeBlock(inner.block, protocol), minItems, maxItems }];
    },
  );
  const attributes = decodeAttributes(fields.attributes, protocol);
  return { ...described(fields), attributes, blocks: sortedByName(blocks) };
}

function decodeParameter(fields: Data<typeof PARAMETER>): ParameterSchema {
  const { name = "", allowNull, allowUnknown } = fields;
  return { ...described(fields), name, type: decodeType(fields.type), allowNull, allowUnknown };
}

export function decodeFunctions(entries: readonly Data<typeof FUNCTION_ENTRY>[] = []): Map<string, FunctionSchema> {
  const functions = entries.map(({ name = "", definition = {} }): [string, FunctionSchema] => [
    name,
    {
      ...described(definition),
      parameters: (definition.parameters ?? []).map(decodeParameter),
      variadic: definition.variadic && decodeParameter(definition.variadic),
      returns: decodeType(definition.returns?.type),
      summary: definition.summary,
    },
  ]);
  return sortedByName(functions);
}

/** Only finds where each resource type lies. A type is decoded when it is first asked for. */
export function decodeSchema({ protocol, bytes }: RawSchema, cached: boolean): DecodedSchema {
  const fields = decode(PROVIDER_SCHEMA, bytes);
  const index = (entries: typeof fields.managed = []): Map<string, Data<typeof SCHEMA>> =>
    new Map(entries.map(({ name = "", schema = {} }) => [name, schema]));
  const packed = {
    managed: index(fields.managed),
    data: index(fields.data),
    ephemeral: index(fields.ephemeral),
    list: index(fields.list),
    action: index(fields.action?.map(({ name, wrapped }) => ({ name, ...wrapped }))),
  };
  const decoded = new Map<Data<typeof SCHEMA>, ResourceSchema>();
  const schema: ProviderSchema = {
    provider: decodeBlock(fields.provider?.block, protocol),
    providerMeta: fields.providerMeta?.block && decodeBlock(fields.providerMeta.block, protocol),
    functions: decodeFunctions(fields.functions),
    plansDestroy: fields.capabilities?.plansDestroy ?? false,
    cached,
    resource(mode, type) {
      const entry = packed[mode].get(type);
      if (entry && !decoded.has(entry)) {
        decoded.set(entry, { version: entry.version ?? 0, block: decodeBlock(entry.block, protocol) });
      }
      return entry && decoded.get(entry);
    },
    resourceTypes: (mode) => [...packed[mode].keys()].sort(compareStrings),
  };
  const diagnostics = unpackDiagnostics(fields.diagnostics?.map((each) => decode(DIAGNOSTIC, each)));
  return { schema, mustAsk: !fields.capabilities?.schemaOptional, diagnostics };
}
