import type { Type } from "@yuba/values";
import { nestedAttributeType } from "./implied.js";
import type {
  AttributeSchema,
  BlockSchema,
  FunctionSchema,
  NestedBlockSchema,
  ProviderSchema,
  ResourceSchema,
  SchemaKind,
} from "./schema.js";

type Table<T> = Readonly<Record<string, T>>;

/** An attribute that is neither required nor computed is optional. A bare type stands for an optional attribute. */
export type AttributeDefinition =
  | Type
  | (Omit<AttributeSchema, "type" | "nested"> &
      (
        | { readonly type: Type }
        | {
            readonly nesting: NonNullable<AttributeSchema["nested"]>["nesting"];
            readonly attributes: Table<AttributeDefinition>;
          }
      ));

/** A block's schema, written with plain objects. */
export interface BlockDefinition extends Omit<BlockSchema, "attributes" | "blocks"> {
  readonly attributes?: Table<AttributeDefinition>;
  readonly blocks?: Table<BlockDefinition & Omit<NestedBlockSchema, "block">>;
}

/** A resource type's schema, written with plain objects. */
export interface ResourceDefinition extends BlockDefinition {
  /** 0 by default. */
  readonly version?: number;
}

/** A provider's schema, written with plain objects. */
export interface ProviderDefinition {
  readonly provider?: BlockDefinition;
  readonly providerMeta?: BlockDefinition;
  readonly resources?: Table<ResourceDefinition>;
  readonly dataSources?: Table<ResourceDefinition>;
  readonly ephemeralResources?: Table<ResourceDefinition>;
  readonly actions?: Table<BlockDefinition>;
  /** By the managed resource type that each one lists. */
  readonly listResources?: Table<BlockDefinition>;
  readonly functions?: Table<FunctionSchema>;
  readonly plansDestroy?: boolean;
}

/** Makes a schema from its plain form. */
export function defineBlock({ attributes = {}, blocks = {}, ...described }: BlockDefinition = {}): BlockSchema {
  return {
    ...described,
    attributes: mapTable(attributes, defineAttribute),
    blocks: mapTable(blocks, ({ nesting, minItems, maxItems, ...block }) => ({
      nesting,
      block: defineBlock(block),
      ...(minItems !== undefined && { minItems }),
      ...(maxItems !== undefined && { maxItems }),
    })),
  };
}

function defineAttribute(definition: AttributeDefinition): AttributeSchema {
  if ("kind" in definition) return { type: definition, optional: true };
  const implied = definition.required || definition.computed ? {} : { optional: true };
  if ("type" in definition) return { ...implied, ...definition };
  const { nesting, attributes, ...flags } = definition;
  const nested = { nesting, attributes: mapTable(attributes, defineAttribute) };
  return { ...implied, ...flags, nested, type: nestedAttributeType(nested) };
}

/** Makes a provider's schema from its plain form. */
export function defineProviderSchema(definition: ProviderDefinition): ProviderSchema {
  const define = (table: Table<ResourceDefinition> = {}): ReadonlyMap<string, ResourceSchema> =>
    mapTable(table, ({ version = 0, ...block }) => ({ version, block: defineBlock(block) }));
  const byMode: Record<SchemaKind, ReadonlyMap<string, ResourceSchema>> = {
    managed: define(definition.resources),
    data: define(definition.dataSources),
    ephemeral: define(definition.ephemeralResources),
    action: define(definition.actions),
    list: define(definition.listResources),
  };
  return {
    provider: defineBlock(definition.provider),
    ...(definition.providerMeta && { providerMeta: defineBlock(definition.providerMeta) }),
    functions: new Map(Object.entries(definition.functions ?? {})),
    plansDestroy: definition.plansDestroy ?? false,
    resource: (mode, type) => byMode[mode].get(type),
    resourceTypes: (mode) => [...byMode[mode].keys()],
  };
}

export function mapTable<T, U>(table: Table<T>, change: (item: T) => U): ReadonlyMap<string, U> {
  return new Map(Object.entries(table).map(([name, item]) => [name, change(item)]));
}
