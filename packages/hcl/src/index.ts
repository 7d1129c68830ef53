export { literalExpression } from "./expression.js";
export type {
  Accessor,
  BinaryOperator,
  Expression,
  JsonNode,
  JsonProperty,
  Pair,
  Step,
  Traversal,
} from "./expression.js";
export { emptyBody, mergeBodies, overrideBody } from "./body/body.js";
export type {
  Attribute,
  AttributeSchema,
  Block,
  BlockSchema,
  Body,
  BodyContent,
  BodySchema,
  PartialContent,
} from "./body/body.js";
export { createScope } from "./evaluate/scope.js";
export type { Namespace, Scope, ScopeOptions } from "./evaluate/scope.js";
export { FunctionError } from "./evaluate/function.js";
export type { FunctionDefinition, FunctionErrorOptions, Parameter, UnevaluatedArgument } from "./evaluate/function.js";
export * from "./pending.js";
