import { error, type Diagnostic, type Result } from "@yuba/diagnostics";
import { tupleValue, type Value } from "@yuba/values";
import { UNKNOWN } from "../constants.js";
import type { Expression, ExpressionOf, Step } from "../expression.js";
import { evaluateAccess, evaluateTraversal } from "./access.js";
import { evaluateCall } from "./calls.js";
import { evaluateConditional } from "./conditional.js";
import { Evaluation } from "./evaluation.js";
import { evaluateFor } from "./loops.js";
import { diagnosticOf } from "./notes.js";
import { evaluateJsonNode, evaluateKey, evaluateObject } from "./objects.js";
import { evaluateBinary, evaluateUnary } from "./operators.js";
import { reuseExpression } from "./reuse.js";
import type { Scope } from "./scope.js";
import { stepInto } from "./steps.js";
import { evaluateJoin, evaluateTemplate } from "./templates.js";

/**
 * Gives an expression's value, which is unknown after an error. With no scope only constants are allowed, and a
 * JSON string is plain text rather than a template.
 */
export function evaluate(expression: Expression, scope?: Scope): Result<Value> {
  const run = new Evaluation(scope);
  try {
    return resultOf(run, valueOf(run, expression));
  } catch (thrown) {
    if (!(thrown instanceof RangeError && /call stack|length|size/i.test(thrown.message))) throw thrown;
    const detail = "A value here is too large or too deeply nested to be worked out.";
    return { value: UNKNOWN, diagnostics: [error("Value too large", detail, expression.range)] };
  }
}

/** Takes attributes and elements from a value, as a traversal does after its root. */
export function applySteps(value: Value, steps: readonly Step[]): Result<Value> {
  const run = new Evaluation(undefined);
  return resultOf(
    run,
    steps.reduce((current, step) => stepInto(run, current, step), value),
  );
}

const NO_DIAGNOSTICS: readonly Diagnostic[] = Object.freeze([]);
/** A loop can fail in the same place for each of thousands of elements. */
const MAX_ERRORS_IN_ONE_PLACE = 10;

function resultOf({ failures, scope }: Evaluation, value: Value): Result<Value> {
  if (failures.length === 0) return { value, diagnostics: NO_DIAGNOSTICS };
  const counts = new Map<number | undefined, number>();
  const shown = failures.filter(({ diagnostic }) => {
    const count = (counts.get(diagnostic.subject?.start) ?? 0) + 1;
    counts.set(diagnostic.subject?.start, count);
    return count <= MAX_ERRORS_IN_ONE_PLACE;
  });
  return { value: UNKNOWN, diagnostics: shown.map((failure) => diagnosticOf(failure, scope)) };
}

/** After an error this still gives as much of the value's type as it can, which a conditional depends on. */
export function valueOf(run: Evaluation, expression: Expression): Value {
  run.steps++;
  switch (expression.kind) {
    case "traversal":
      return evaluateTraversal(run, expression);
    case "literal":
      return expression.value;
    case "call":
      if (!expression.expandLast) return evaluateCall(run, expression);
      return reuseExpression(run, expression, evaluateCall, valueOf);
    case "binary":
      return evaluateBinary(run, expression);
    case "access":
      return evaluateAccess(run, expression);
    case "conditional":
      return evaluateConditional(run, expression);
    case "template":
    case "object":
    case "tuple":
    case "for":
    case "join":
    case "json":
      return reuseExpression(run, expression, build, valueOf);
    case "interpolation":
    case "parentheses":
      return valueOf(run, expression.inner);
    case "unary":
      return evaluateUnary(run, expression);
    case "key":
      return evaluateKey(run, expression);
    case "invalid":
      return UNKNOWN;
  }
}

function build(
  run: Evaluation,
  expression: ExpressionOf<"template" | "object" | "tuple" | "for" | "join" | "json">,
): Value {
  switch (expression.kind) {
    case "template":
      return evaluateTemplate(run, expression.parts);
    case "object":
      return evaluateObject(run, expression.pairs, false);
    case "tuple":
      return tupleValue(expression.items.map((item) => valueOf(run, item)));
    case "for":
      return evaluateFor(run, expression);
    case "join":
      return evaluateJoin(run, expression.loop);
    case "json":
      return evaluateJsonNode(run, expression.node);
  }
}
