import type { ResourceMode } from "@yuba/addresses";
import type { Type } from "@yuba/values";

interface Described {
  readonly description?: string;
  readonly descriptionKind?: "plain" | "markdown";
  readonly deprecated?: boolean;
  readonly deprecationMessage?: string;
}

/** One attribute: its type, who sets it, and how it is kept. */
export interface AttributeSchema extends Described {
  /** For a nested attribute, the type that `nested` implies. */
  readonly type: Type;
  readonly nested?: {
    readonly nesting: "single" | "list" | "set" | "map";
    readonly attributes: ReadonlyMap<string, AttributeSchema>;
  };
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
}

/** One type of block inside another, and how many of it there may be. */
export interface NestedBlockSchema {
  readonly nesting: "single" | "group" | "list" | "set" | "map";
  readonly block: BlockSchema;
  readonly minItems?: number;
  readonly maxItems?: number;
}

/** What a block's body may hold. */
export interface BlockSchema extends Described {
  readonly attributes: ReadonlyMap<string, AttributeSchema>;
  readonly blocks: ReadonlyMap<string, NestedBlockSchema>;
}

/** A resource type's body, and the version under which its objects are stored. */
export interface ResourceSchema {
  readonly version: number;
  readonly block: BlockSchema;
}

/** One parameter of a provider's function. */
export interface ParameterSchema extends Described {
  readonly name: string;
  readonly type: Type;
  readonly allowNull?: boolean;
  readonly allowUnknown?: boolean;
}

/** The signature of a provider's function. */
export interface FunctionSchema extends Described {
  readonly parameters: readonly ParameterSchema[];
  readonly variadic?: ParameterSchema;
  readonly returns: Type;
  readonly summary?: string;
}

/** The kinds of block whose body a provider defines: the three kinds of resource, actions, and a query's lists. */
export type SchemaKind = ResourceMode | "action" | "list";

/** Asked for type by type, so that a provider with thousands of types decodes only those in use. */
export interface ProviderSchema {
  readonly provider: BlockSchema;
  readonly providerMeta?: BlockSchema;
  readonly functions: ReadonlyMap<string, FunctionSchema>;
  /** The provider wants to be asked before a delete is planned. */
  readonly plansDestroy: boolean;
  /** It came from the cache, and so may differ from what the provider would say in this environment. */
  readonly cached?: boolean;
  /** The same object each time. */
  resource(mode: SchemaKind, type: string): ResourceSchema | undefined;
  resourceTypes(mode: SchemaKind): readonly string[];
}
