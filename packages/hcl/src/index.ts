export { parse, parseExpression, parseTemplate, parseTraversal } from "./parse.js";
export type { ParseOptions } from "./parse.js";
export { decodeText, encodeText } from "./decode.js";
export { isIdentifier } from "./syntax/identifier.js";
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
export { bodyContent, justAttributes, partialContent } from "./body/content.js";
export { blockTemplates, expandedContent } from "./body/dynamic.js";
export type { BlockTemplate, ExpandedBlock, ExpandedContent, TemplateContent } from "./body/dynamic.js";

export { asCall, asKeyword, asList, asPairs, asTraversal } from "./analysis/static.js";
export type { StaticCall } from "./analysis/static.js";
export { functionCalls, references } from "./analysis/references.js";
export { bodyReferences } from "./analysis/body-references.js";
export type { FunctionCall, Reference } from "./analysis/references.js";

export { applySteps, evaluate } from "./evaluate/evaluate.js";
export { createScope } from "./evaluate/scope.js";
export type { Namespace, Scope, ScopeOptions } from "./evaluate/scope.js";
export { FunctionError } from "./evaluate/function.js";
export type { FunctionDefinition, FunctionErrorOptions, Parameter, UnevaluatedArgument } from "./evaluate/function.js";
export { callFunction } from "./evaluate/invoke.js";

export { formatTypeConstraint, parseTypeConstraint } from "./constraints/types.js";
export type { TypeConstraint } from "./constraints/types.js";
export { applyDefaults } from "./constraints/defaults.js";
export type { Defaults } from "./constraints/defaults.js";

export { format } from "./write/format.js";
export { formatTraversal, formatValue, quoteString } from "./write/literals.js";
export { toJson } from "./write/json.js";
export type { PlainJson } from "./write/json.js";
export { removeAttribute, removeBlock, setAttribute, setBlock } from "./write/edit.js";
export type { BlockPath, BlockSelector } from "./write/edit.js";
export { replaceRanges } from "./write/ranges.js";
export type { RangeEdit } from "./write/ranges.js";
export { describeReferences } from "./evaluate/notes.js";
