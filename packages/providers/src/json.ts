import { compareStrings, isPrimitiveType, stringifyJson, typeFromJson, typeToJson, type Type } from "@yuba/values";
import { mapTable } from "./define.js";
import { nestedAttributeType } from "./implied.js";
import type {
  AttributeSchema,
  BlockSchema,
  FunctionSchema,
  NestedBlockSchema,
  ParameterSchema,
  ProviderSchema,
  SchemaKind,
} from "./schema.js";

interface DescribedJson {
  readonly description?: string;
  readonly description_kind?: "plain" | "markdown";
  readonly deprecated?: boolean;
}

interface AttributeJson extends DescribedJson {
  readonly type?: unknown;
  readonly nested_type?: {
    readonly attributes?: Readonly<Record<string, AttributeJson>>;
    readonly nesting_mode: NonNullable<AttributeSchema["nested"]>["nesting"];
  };
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  readonly write_only?: boolean;
}

interface NestedBlockJson {
  readonly nesting_mode: NestedBlockSchema["nesting"];
  readonly block: BlockJson;
  readonly min_items?: number;
  readonly max_items?: number;
}

/** A block as `providers schema -json` prints it. */
export interface BlockJson extends DescribedJson {
  readonly attributes?: Readonly<Record<string, AttributeJson>>;
  readonly block_types?: Readonly<Record<string, NestedBlockJson>>;
}

/** The format leaves out whatever is false, zero or empty. */
function compact<T extends object>(object: { [K in keyof T]: T[K] | undefined }): T {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value)) as T;
}

function table<T, U>(items: Iterable<readonly [string, T]>, change: (item: T) => U): Record<string, U> | undefined {
  const sorted = [...items].sort(([a], [b]) => compareStrings(a, b));
  return sorted.length === 0 ? undefined : Object.fromEntries(sorted.map(([name, item]) => [name, change(item)]));
}

/** Plain arrays and objects, so that `JSON.stringify` can write a schema. */
function plainType(type: Type): unknown {
  return isPrimitiveType(type) ? type.kind : JSON.parse(stringifyJson(typeToJson(type)));
}

type Described = Pick<BlockSchema, "description" | "descriptionKind" | "deprecated">;

function describedToJson({ description, descriptionKind = "plain", deprecated }: Described): DescribedJson {
  return compact<DescribedJson>({ description, description_kind: descriptionKind, deprecated });
}

function describedFromJson({ description, description_kind: kind, deprecated }: DescribedJson): Described {
  return compact<Described>({ description, descriptionKind: kind === "markdown" ? kind : undefined, deprecated });
}

/** A schema as plain data, in the form that `providers schema -json` prints. */
export function blockToJson(block: BlockSchema): BlockJson {
  return compact<BlockJson>({
    attributes: table(block.attributes, attributeToJson),
    block_types: table(block.blocks, ({ nesting, block: inner, minItems, maxItems }) =>
      compact<NestedBlockJson>({
        nesting_mode: nesting,
        block: blockToJson(inner),
        min_items: minItems,
        max_items: maxItems,
      }),
    ),
    ...describedToJson(block),
  });
}

function attributeToJson(attribute: AttributeSchema): AttributeJson {
  const { type, nested, required, optional, computed, sensitive, writeOnly } = attribute;
  const attributes = nested && table(nested.attributes, attributeToJson);
  return compact<AttributeJson>({
    type: nested ? undefined : plainType(type),
    nested_type: nested && { ...(attributes && { attributes }), nesting_mode: nested.nesting },
    ...describedToJson(attribute),
    required,
    optional,
    computed,
    sensitive,
    write_only: writeOnly,
  });
}

/** Reads what `blockToJson` wrote, and throws on a type that is not well formed. */
export function blockFromJson(json: BlockJson): BlockSchema {
  return {
    ...describedFromJson(json),
    attributes: mapTable(json.attributes ?? {}, attributeFromJson),
    blocks: mapTable(json.block_types ?? {}, (nested) =>
      compact<NestedBlockSchema>({
        nesting: nested.nesting_mode,
        block: blockFromJson(nested.block),
        minItems: nested.min_items,
        maxItems: nested.max_items,
      }),
    ),
  };
}

function attributeFromJson(json: AttributeJson): AttributeSchema {
  const { required, optional, computed, sensitive } = json;
  const nested = json.nested_type && {
    nesting: json.nested_type.nesting_mode,
    attributes: mapTable(json.nested_type.attributes ?? {}, attributeFromJson),
  };
  return compact<AttributeSchema>({
    ...describedFromJson(json),
    type: nested ? nestedAttributeType(nested) : typeFromJson(json.type),
    nested,
    required,
    optional,
    computed,
    sensitive,
    writeOnly: json.write_only,
  });
}

/** One entry of `provider_schemas` in the output of `providers schema -json`. */
export function providerSchemaToJson(schema: ProviderSchema): Record<string, unknown> {
  const resources = (mode: SchemaKind): unknown =>
    table(
      schema.resourceTypes(mode).map((type) => [type, schema.resource(mode, type)!] as const),
      ({ version, block }) => ({ version, block: blockToJson(block) }),
    );
  return compact<Record<string, unknown>>({
    provider: { version: 0, block: blockToJson(schema.provider) },
    resource_schemas: resources("managed"),
    data_source_schemas: resources("data"),
    ephemeral_resource_schemas: resources("ephemeral"),
    functions: table(schema.functions, functionToJson),
  });
}

function functionToJson({ description = "", summary = "", returns, parameters, variadic }: FunctionSchema): unknown {
  return {
    description,
    summary,
    return_type: plainType(returns),
    ...(parameters.length > 0 && { parameters: parameters.map(parameterToJson) }),
    ...(variadic && { variadic_parameter: parameterToJson(variadic) }),
  };
}

function parameterToJson({ name, description = "", type, allowNull }: ParameterSchema): unknown {
  return { name, description, type: plainType(type), ...(allowNull && { is_nullable: true }) };
}
