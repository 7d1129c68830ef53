import { isEqual, truthValue } from "./equals.js";
import { unmark, withMarks } from "./marks.js";
import {
  addNumbers,
  compareNumbers,
  divideNumbers,
  moduloNumbers,
  multiplyNumbers,
  negateNumber,
  subtractNumbers,
  toNum,
  type Num,
} from "./number.js";
import { refine } from "./refinement.js";
import { numberType } from "./type.js";
import { numberValue, unknownValue, type Value } from "./value.js";

// The caller converts each operand to the right type and turns away nulls. Results keep the operands' marks.

const OPERATIONS = {
  "+": addNumbers,
  "-": subtractNumbers,
  "*": multiplyNumbers,
  "/": divideNumbers,
  "%": moduloNumbers,
};

const UNKNOWN_NUMBER = unknownValue(numberType, { notNull: true });

/** Gives nothing where the answer is not a number, as for `0 / 0`. An unknown result has the bounds that follow. */
export function arithmetic(operator: "+" | "-" | "*" | "/" | "%", a: Value, b: Value): Value | undefined {
  const operate = OPERATIONS[operator];
  let result: Value = UNKNOWN_NUMBER;
  if (a.kind === "number" && b.kind === "number") {
    const num = operate(a.value, b.value);
    if (!num) return undefined;
    result = numberValue(num);
  } else if (operator !== "/" && operator !== "%") {
    const corners = boundsOf(a).flatMap((x) => boundsOf(b).map((y) => operate(x, y)));
    if (corners.every((corner) => corner !== undefined)) {
      corners.sort(compareNumbers);
      result = refine(result, {
        min: { value: corners[0]!, inclusive: true },
        max: { value: corners[3]!, inclusive: true },
      });
    }
  }
  return withMarks(withMarks(result, a.marks), b.marks);
}

function boundsOf(value: Value): readonly [Num, Num] {
  if (value.kind === "number") return [value.value, value.value];
  const { min, max } = value.kind === "unknown" ? value.refinement : {};
  return [min?.value ?? toNum(-Infinity), max?.value ?? toNum(Infinity)];
}

/** Known whenever the bounds of unknown operands settle it. */
export function compare(operator: "<" | "<=" | ">" | ">=", a: Value, b: Value): Value {
  let truth = operator.startsWith("<") ? isLess(a, b) : isLess(b, a);
  if (!truth && operator.length === 2) {
    const equal = isEqual(unmark(a), unmark(b));
    if (equal !== false) truth = equal;
  }
  return withMarks(withMarks(truthValue(truth), a.marks), b.marks);
}

function isLess(a: Value, b: Value): boolean | undefined {
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value) < 0;
  const [[aMin, aMax], [bMin, bMax]] = [boundsOf(a), boundsOf(b)];
  return compareNumbers(aMax, bMin) < 0 ? true : compareNumbers(aMin, bMax) > 0 ? false : undefined;
}

/** The language's unary `-`, for a number that is not null. */
export function negate(value: Value): Value {
  return withMarks(value.kind === "number" ? numberValue(negateNumber(value.value)) : UNKNOWN_NUMBER, value.marks);
}

/** The language's `!`, for a bool that is not null. */
export function not(value: Value): Value {
  return withMarks(truthValue(value.kind === "bool" ? !value.value : undefined), value.marks);
}
