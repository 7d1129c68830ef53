/* eslint-disable */
import type { Result, SourceRange } from "@yuba/diagnostics";
import type { Marks, Type, Value } from "@yuba/values";
import type { Attribute, Block, Body, BodyContent, BodySchema, PartialContent } from "./body/body.js";
import type { FunctionDefinition } from "./evaluate/function.js";
import type { Scope } from "./evaluate/scope.js";
import type { Expression, Pair, Step, Traversal } from "./expression.js";

const pending = (): never => {
  throw new Error("not implemented");
};

export interface ParseOptions {
  readonly syntax?: "native" | "json";
}
export const parse: (source: string | Uint8Array, filename: string, options?: ParseOptions) => Result<Body> = pending;
export const parseExpression: (text: string, filename: string) => Result<Expression> = pending;
export const parseTemplate: (text: string, filename: string) => Result<Expression> = pending;
export const parseTraversal: (text: string, filename: string) => Result<Traversal | undefined> = pending;
export const decodeText: (bytes: Uint8Array, filename: string) => Result<string> = pending;
export const isIdentifier: (text: string) => boolean = pending;

export const bodyContent: (body: Body, schema: BodySchema) => Result<BodyContent> = pending;
export const partialContent: (body: Body, schema: BodySchema) => Result<PartialContent> = pending;
export const justAttributes: (body: Body) => Result<ReadonlyMap<string, Attribute>> = pending;

export interface StaticCall {
  readonly name: string;
  readonly nameRange: SourceRange;
  readonly arguments: readonly Expression[];
  readonly range: SourceRange;
}
export const asTraversal: (expression: Expression) => Traversal | undefined = pending;
export const asKeyword: (expression: Expression) => string | undefined = pending;
export const asList: (expression: Expression) => readonly Expression[] | undefined = pending;
export const asPairs: (expression: Expression) => readonly Pair[] | undefined = pending;
export const asCall: (expression: Expression) => StaticCall | undefined = pending;
export const applySteps: (value: Value, steps: readonly Step[]) => Result<Value> = pending;
export const formatTraversal: (traversal: Pick<Traversal, "root" | "steps">) => string = pending;

export interface Reference extends Traversal {
  readonly computedIndex?: { readonly key: Expression; readonly steps: readonly Step[] };
}
export interface FunctionCall {
  readonly name: string;
  readonly range: SourceRange;
}
export const references: (expression: Expression) => readonly Reference[] = pending;
export const functionCalls: (expression: Expression) => readonly FunctionCall[] = pending;

/** With no scope, only constants are allowed, and a JSON string is literal text rather than a template. */
export const evaluate: (expression: Expression, scope?: Scope) => Result<Value> = pending;
/** Checks the number of arguments, converts them and calls. Throws a `FunctionError`. */
export const callFunction: (definition: FunctionDefinition, args: readonly Value[]) => Value = pending;

export interface Defaults {
  readonly type: Type;
  readonly values: ReadonlyMap<string, Value>;
  readonly children: ReadonlyMap<string, Defaults>;
}
export interface TypeConstraint {
  readonly type: Type;
  readonly defaults: Defaults | undefined;
}
export const parseTypeConstraint: (expression: Expression) => Result<TypeConstraint> = pending;
export const applyDefaults: (value: Value, defaults: Defaults | undefined) => Value = pending;
export const formatTypeConstraint: (type: Type) => string = pending;

export interface ExpandedBlock extends Block {
  readonly scope: Scope;
  readonly unknown: boolean;
  readonly marks: Marks;
}
export interface ExpandedContent {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly ExpandedBlock[];
}
export interface BlockTemplate {
  readonly type: string;
  /** For a dynamic block, the body of its `content`. */
  readonly body: Body;
  /** The block as written: for a dynamic one, the `dynamic` block itself. */
  readonly block: Block;
  readonly dynamic?: {
    readonly forEach: Expression;
    readonly labels: readonly Expression[];
    readonly iterator: string;
  };
}
export interface TemplateContent {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly BlockTemplate[];
}
export const expandedContent: (body: Body, schema: BodySchema, scope: Scope) => Result<ExpandedContent> = pending;
export const blockTemplates: (body: Body, schema: BodySchema) => Result<TemplateContent> = pending;

export const format: (text: string, filename?: string) => Result<string> = pending;
export const formatValue: (value: Value) => string = pending;
export const quoteString: (text: string) => string = pending;
