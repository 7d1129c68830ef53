import type { SourceRange } from "@yuba/diagnostics";
import type { Value } from "@yuba/values";

/** An attribute or a literal index, after the root of a traversal. */
export type Step =
  | { readonly kind: "attribute"; readonly name: string; readonly range: SourceRange }
  | { readonly kind: "index"; readonly key: Value; readonly range: SourceRange };

/** A name followed by attributes and literal indexes: `a.b[0].c`. */
export interface Traversal {
  readonly root: string;
  readonly rootRange: SourceRange;
  readonly steps: readonly Step[];
  readonly range: SourceRange;
}

/** An operator that stands between two operands, as it is written. */
export type BinaryOperator = "||" | "&&" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+" | "-" | "*" | "/" | "%";

/** One key and its value in an object that is written out. */
export interface Pair {
  readonly key: Expression;
  readonly value: Expression;
}

/** One link of a postfix chain. The links after a splat apply to each element. */
export type Accessor =
  | Step
  | { readonly kind: "computed"; readonly key: Expression; readonly range: SourceRange }
  | { readonly kind: "splat"; readonly each: readonly Accessor[]; readonly range: SourceRange };

/** A value of JSON syntax. Whether it is a body or an expression depends on the schema that reads it. */
export type JsonNode = { readonly range: SourceRange } & (
  | { readonly kind: "object"; readonly properties: readonly JsonProperty[] }
  | { readonly kind: "array"; readonly items: readonly JsonNode[] }
  | { readonly kind: "string"; readonly text: string }
  | { readonly kind: "constant"; readonly value: Value }
  | { readonly kind: "invalid" }
);

/** One member of an object in JSON syntax. */
export interface JsonProperty {
  readonly name: string;
  readonly nameRange: SourceRange;
  readonly value: JsonNode;
}

/** A parsed expression: a tree of plain objects tagged by `kind`. */
export type Expression = { readonly range: SourceRange } & (
  | { readonly kind: "literal"; readonly value: Value }
  /** A quoted string or a heredoc: literal text, interpolations and directives, joined. */
  | { readonly kind: "template"; readonly parts: readonly Expression[] }
  /** `"${inner}"` with nothing around it, which keeps the inner value's type. */
  | { readonly kind: "interpolation"; readonly inner: Expression }
  /** A `%{ for }` directive: the strings that its loop gives, joined. */
  | { readonly kind: "join"; readonly loop: Expression }
  | { readonly kind: "traversal"; readonly traversal: Traversal }
  /** Any postfix chain that is more than a traversal. A source that is a traversal holds the static part. */
  | { readonly kind: "access"; readonly source: Expression; readonly accessors: readonly Accessor[] }
  | {
      readonly kind: "call";
      readonly name: string;
      readonly nameRange: SourceRange;
      readonly arguments: readonly Expression[];
      /** The last argument is followed by `...`. */
      readonly expandLast: boolean;
    }
  | { readonly kind: "tuple"; readonly items: readonly Expression[] }
  | { readonly kind: "object"; readonly pairs: readonly Pair[] }
  /** An object's key that is a bare name, and so stands for itself; or a dotted one, which is ambiguous. */
  | { readonly kind: "key"; readonly traversal: Traversal }
  | {
      readonly kind: "for";
      readonly keyName: string | undefined;
      readonly valueName: string;
      readonly collection: Expression;
      /** Present when the result is an object. */
      readonly key: Expression | undefined;
      readonly value: Expression;
      readonly condition: Expression | undefined;
      readonly group: boolean;
    }
  | {
      readonly kind: "conditional";
      readonly condition: Expression;
      readonly whenTrue: Expression;
      readonly whenFalse: Expression;
    }
  | {
      readonly kind: "binary";
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: "unary"; readonly operator: "-" | "!"; readonly operand: Expression }
  | { readonly kind: "parentheses"; readonly inner: Expression }
  | { readonly kind: "json"; readonly node: JsonNode }
  /** Stands where the parser reported an error. It evaluates to an unknown value. */
  | { readonly kind: "invalid" }
);

export type ExpressionOf<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

/** An expression that always gives the same value. */
export function literalExpression(value: Value, range: SourceRange): Expression {
  return { kind: "literal", value, range };
}

export function isStep(accessor: Accessor): accessor is Step {
  return accessor.kind === "attribute" || accessor.kind === "index";
}
