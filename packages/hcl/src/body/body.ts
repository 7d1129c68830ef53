import type { SourceRange } from "@yuba/diagnostics";
import type { Expression, JsonNode } from "../expression.js";

/** An argument, `name = expression`, in a body. */
export interface Attribute {
  readonly name: string;
  readonly expression: Expression;
  readonly range: SourceRange;
  readonly nameRange: SourceRange;
}

/** A nested block: its type, its labels and its body. */
export interface Block {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
  readonly range: SourceRange;
  /** The type and the labels. */
  readonly headerRange: SourceRange;
  readonly typeRange: SourceRange;
  readonly labelRanges: readonly SourceRange[];
}

/** The inside of a file or a block. Read it with a schema, which works for every kind. */
export type Body = {
  readonly range: SourceRange;
  /** Where an error about a missing argument points. */
  readonly missingRange: SourceRange;
} & (
  | { readonly kind: "native"; readonly attributes: ReadonlyMap<string, Attribute>; readonly blocks: readonly Block[] }
  | { readonly kind: "json"; readonly node: JsonNode }
  /** `override`: the second's arguments and block types replace the first's. `union`: both count. */
  | { readonly kind: "merged"; readonly mode: "override" | "union"; readonly first: Body; readonly second: Body }
  /** What a partial read left of a native or JSON body. */
  | {
      readonly kind: "remainder";
      readonly of: Body;
      readonly hiddenAttributes: ReadonlySet<string>;
      readonly hiddenBlocks: ReadonlySet<string>;
    }
);

/** An argument that a body may have. */
export interface AttributeSchema {
  readonly name: string;
  readonly required?: boolean;
}

/** A type of block that a body may have. */
export interface BlockSchema {
  readonly type: string;
  /** A name for each label, used in messages. */
  readonly labels?: readonly string[];
}

/** Reads are remembered per body and schema object, so reuse a schema and never change it. */
export interface BodySchema {
  readonly attributes?: readonly AttributeSchema[];
  readonly blocks?: readonly BlockSchema[];
}

/** The arguments and blocks that a schema found in a body. */
export interface BodyContent {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly Block[];
}

/** What a schema found in a body, with the `rest` for another schema to read. */
export interface PartialContent extends BodyContent {
  readonly rest: Body;
}

/** An override file's body laid over its base: each argument, and all blocks of a type, replace the base's. */
export function overrideBody(base: Body, override: Body): Body {
  return merged("override", base, override);
}

/** Two bodies read as one. An argument that both set is an error. */
export function mergeBodies(first: Body, second: Body): Body {
  return merged("union", first, second);
}

/** A body with nothing in it, to stand for a block that was left out. */
export function emptyBody(range: SourceRange): Body {
  return { kind: "native", attributes: new Map(), blocks: [], range, missingRange: range };
}

export function merged(mode: "override" | "union", first: Body, second: Body): Body {
  return { kind: "merged", mode, first, second, range: first.range, missingRange: first.missingRange };
}
