import {
  arithmetic,
  boolType,
  boolValue,
  compare,
  equals,
  negate,
  not,
  numberType,
  unknownValue,
  withMarks,
  type Type,
  type Value,
} from "@yuba/values";
import type { Expression, ExpressionOf } from "../expression.js";
import { valueOf } from "./evaluate.js";
import type { Evaluation } from "./evaluation.js";
import { reuseStep } from "./reuse.js";

type Binary = ExpressionOf<"binary">;

const SOME_NUMBER = unknownValue(numberType, { notNull: true });
const SOME_BOOL = unknownValue(boolType, { notNull: true });
const INVALID = "Invalid operand";

export function evaluateUnary(run: Evaluation, { operator, operand }: ExpressionOf<"unary">): Value {
  const type = operator === "-" ? numberType : boolType;
  const before = run.failures.length;
  const value = run.convert(valueOf(run, operand), type, INVALID, "The operand", operand);
  if (!value || run.failures.length > before) return unknownValue(type);
  if (value.kind === "null") return nullOperand(run, operand, type);
  // OpenTofu drops an unknown operand's marks here, which shows in a plan. They are back once the value is known.
  if (value.kind === "unknown") return operator === "-" ? SOME_NUMBER : SOME_BOOL;
  return operator === "-" ? negate(value) : not(value);
}

/** Walks down the left side in a loop, since a chain of thousands of terms is a tree that deep. */
export function evaluateBinary(run: Evaluation, expression: Binary): Value {
  const before = run.failures.length;
  if (expression.left.kind !== "binary") return operate(run, expression, valueOf(run, expression.left), before);
  const chain: Binary[] = [];
  let first: Expression = expression;
  for (; first.kind === "binary"; first = first.left) chain.push(first);
  return chain.reduceRight((left, link) => operate(run, link, left, before), valueOf(run, first));
}

/** The failures from `before` on belong to the left operand. */
function operate(run: Evaluation, expression: Binary, givenLeft: Value, before: number): Value {
  const { operator } = expression;
  const between = run.failures.length;
  const givenRight = valueOf(run, expression.right);
  if (operator === "==" || operator === "!=") {
    if (run.failures.length > before) return marked(unknownValue(boolType), givenLeft, givenRight);
    const equal = reuseStep(run, expression, [givenLeft, givenRight], () => equals(givenLeft, givenRight));
    return operator === "==" ? equal : not(equal);
  }
  const logical = operator === "&&" || operator === "||";
  const ordering = operator === "<" || operator === "<=" || operator === ">" || operator === ">=";
  const operandType = logical ? boolType : numberType;
  const resultType = logical || ordering ? boolType : numberType;
  const left = run.convert(givenLeft, operandType, INVALID, "The left operand", expression.left);
  const right = run.convert(givenRight, operandType, INVALID, "The right operand", expression.right);
  if (!left || !right) return unknownValue(resultType);
  const decided = logical ? shortCircuit(run, operator === "||", left, right, before, between) : undefined;
  if (decided) return marked(decided, left, right);
  if (run.failures.length > before) return marked(unknownValue(resultType), left, right);
  if (left.kind === "null" || right.kind === "null")
    return nullOperand(run, left.kind === "null" ? expression.left : expression.right, resultType);
  if (logical) return marked(left, left, right);
  if (ordering) return compare(operator, left, right);
  if (left.kind === "unknown" || right.kind === "unknown") return marked(SOME_NUMBER, left, right);
  const result = arithmetic(operator, left, right);
  if (result) return result;
  run.fail(
    "Result is not a number",
    "The result is not a number, as with zero divided by zero, or infinity minus infinity.",
    expression.range,
    expression,
  );
  return unknownValue(numberType);
}

/**
 * Either operand can settle `&&` or `||`, and then the other's errors do not count. An unknown left operand might
 * settle it later, so it too hides the right one's errors. Null counts as false here.
 */
function shortCircuit(
  run: Evaluation,
  decisive: boolean,
  left: Value,
  right: Value,
  before: number,
  between: number,
): Value | undefined {
  const [a, b] = [truthOf(left), truthOf(right)];
  const { failures } = run;
  if (a === undefined && b === undefined && between > before) return undefined;
  if (a === !decisive && b === !decisive) return undefined;
  const leftCounts = a === decisive || (a === undefined && b !== decisive);
  if (leftCounts) failures.length = between;
  else failures.splice(before, between - before);
  return a === decisive || b === decisive ? boolValue(decisive) : SOME_BOOL;
}

function truthOf(value: Value): boolean | undefined {
  return value.kind === "unknown" ? undefined : value.kind === "bool" && value.value;
}

function nullOperand(run: Evaluation, operand: Expression, resultType: Type): Value {
  run.fail(INVALID, "This operand is null. Compare it with null first, or give it a default.", operand.range, operand);
  return unknownValue(resultType);
}

function marked(result: Value, left: Value, right: Value): Value {
  return withMarks(withMarks(result, left.marks), right.marks);
}
