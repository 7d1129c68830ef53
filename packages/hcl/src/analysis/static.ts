import type { SourceRange } from "@yuba/diagnostics";
import { isStep, type Expression, type Pair, type Traversal } from "../expression.js";
import { jsonExpression, keyOf, sourceOfString } from "../json/strings.js";
import { expressionFrom, traversalFrom } from "../syntax/fragments.js";

/** The expression as an address, if it is written as one: `a.b[0]`, or in JSON `"a.b[0]"`. */
export function asTraversal(expression: Expression): Traversal | undefined {
  if (expression.kind === "traversal" || expression.kind === "key") return expression.traversal;
  if (expression.kind === "json") {
    return expression.node.kind === "string" ? traversalFrom(sourceOfString(expression.node)).value : undefined;
  }
  if (expression.kind === "access") {
    // A keyword can be a root too: `null.west` is an alias of the null provider.
    const { source, accessors, range } = expression;
    const start = source.kind === "literal" ? asTraversal(source) : undefined;
    return start && accessors.every(isStep) ? { ...start, steps: accessors, range } : undefined;
  }
  if (expression.kind !== "literal") return undefined;
  const { value, range } = expression;
  const root = value.kind === "null" ? "null" : value.kind === "bool" ? String(value.value) : undefined;
  return root === undefined ? undefined : { root, rootRange: range, steps: [], range };
}

/** The single name that the expression is, if it is one. */
export function asKeyword(expression: Expression): string | undefined {
  const traversal = asTraversal(expression);
  return traversal?.steps.length === 0 ? traversal.root : undefined;
}

/** The items of a list that is written out in brackets. */
export function asList(expression: Expression): readonly Expression[] | undefined {
  if (expression.kind === "tuple") return expression.items;
  return expression.kind === "json" && expression.node.kind === "array"
    ? expression.node.items.map(jsonExpression)
    : undefined;
}

/** The keys and values of an object that is written out in braces. */
export function asPairs(expression: Expression): readonly Pair[] | undefined {
  if (expression.kind === "object") return expression.pairs;
  if (expression.kind !== "json" || expression.node.kind !== "object") return undefined;
  return expression.node.properties.map((property) => ({
    key: jsonExpression(keyOf(property)),
    value: jsonExpression(property.value),
  }));
}

/** A call taken as syntax, with its arguments unevaluated. */
export interface StaticCall {
  readonly name: string;
  readonly nameRange: SourceRange;
  readonly arguments: readonly Expression[];
  readonly range: SourceRange;
}

/** The expression as a call, if it is written as one: `list(string)`, or in JSON `"list(string)"`. */
export function asCall(expression: Expression): StaticCall | undefined {
  if (expression.kind === "call") return expression;
  if (expression.kind !== "json" || expression.node.kind !== "string") return undefined;
  const { value, diagnostics } = expressionFrom(sourceOfString(expression.node));
  return diagnostics.length === 0 && value.kind === "call" ? value : undefined;
}
