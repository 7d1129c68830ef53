import type { FunctionDefinition } from "@yuba/hcl";
import {
  addNumbers,
  compareNumbers,
  isInfinite,
  isInteger,
  isNegative,
  isSequence,
  listType,
  listValue,
  negateNumber,
  numberType,
  numberValue,
  numbersEqual,
  toBigInt,
  toDouble,
  toNum,
  unknownValue,
  withMarks,
  type Num,
  type Value,
} from "@yuba/values";
import { aNumber, aValue, converted, define, fail, integerOf, numOf, textOf, type Definitions } from "./define.js";
import { MAX_RANGE_SIZE } from "./limits.js";
import { power } from "./power.js";

function rounding(description: string, up: boolean): FunctionDefinition {
  return define({
    description,
    parameters: [aNumber("num")],
    returnType: numberType,
    call([value]) {
      const num = numOf(value);
      if (isInfinite(num) || (isInteger(num) && num.small !== 0)) return value;
      const step = isInteger(num) || isNegative(num) === up ? 0n : up ? 1n : -1n;
      return numberValue(toNum(toBigInt(num)! + step, num.precision));
    },
  });
}

function extreme(description: string, direction: 1 | -1): FunctionDefinition {
  return define({
    description,
    variadic: aNumber("numbers", "dynamic"),
    returnType: numberType,
    call(args) {
      if (args.length === 0) fail("at least one number is required");
      return args.reduce((best, next) => (compareNumbers(numOf(next), numOf(best)) === direction ? next : best));
    },
  });
}

function onDoubles(
  description: string,
  names: readonly string[],
  compute: (a: number, b: number) => number,
): FunctionDefinition {
  return define({
    description,
    parameters: names.map((name) => aNumber(name)),
    returnType: numberType,
    call(args) {
      const [a, b] = args.map((value, i) => {
        const double = toDouble(numOf(value));
        return Number.isFinite(double) || isInfinite(numOf(value)) ? double : fail("is too large for this function", i);
      });
      const result = compute(a!, b!);
      return Number.isNaN(result) ? fail("the result is not a real number") : numberValue(toNum(result, 53));
    },
  });
}

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

function parseInteger(text: string, base: number): bigint {
  const [, sign, written] = /^([+-]?)([0-9a-zA-Z]+)$/.exec(text) ?? [];
  const digits = Array.from(base <= 36 ? (written ?? "").toLowerCase() : (written ?? ""), (digit) =>
    DIGITS.indexOf(digit),
  );
  if (digits.length === 0 || digits.some((digit) => digit >= base)) fail("is not a whole number in that base", 0);
  // Halving keeps a very long number from taking quadratic time.
  const read = (from: number, to: number): bigint => {
    if (to - from === 1) return BigInt(digits[from]!);
    const middle = (from + to) >> 1;
    return read(from, middle) * BigInt(base) ** BigInt(to - middle) + read(middle, to);
  };
  return read(0, digits.length) * (sign === "-" ? -1n : 1n);
}

function range(args: readonly Num[]): Value {
  if (args.length < 1 || args.length > 3) fail("one, two or three arguments are required");
  const [start, end] = args.length === 1 ? [toNum(0, 53), args[0]!] : [args[0]!, args[1]!];
  const step = args[2] ?? toNum(compareNumbers(end, start) < 0 ? -1 : 1);
  const direction = isNegative(step) && step.small !== 0 ? -1 : 1;
  if (compareNumbers(start, end) === direction) fail("the step leads away from the end", 1);
  const items: Value[] = [];
  for (let at = start; compareNumbers(at, end) !== direction && !numbersEqual(at, end);) {
    if (step.small === 0) fail("must not be zero", 2);
    if (items.push(numberValue(at)) > MAX_RANGE_SIZE)
      fail(`the result would have more than ${MAX_RANGE_SIZE} elements`);
    at = addNumbers(at, step) ?? fail("cannot count from one infinity by the other");
  }
  return listValue(items, numberType);
}

export const numberFunctions: Definitions = {
  abs: define({
    description: "Gives a number without its sign.",
    parameters: [aNumber("num", "dynamic", "marked")],
    returnType: numberType,
    call: ([value]) =>
      isNegative(numOf(value)) ? withMarks(numberValue(negateNumber(numOf(value))), value.marks) : value,
  }),
  ceil: rounding("Rounds up to a whole number.", true),
  floor: rounding("Rounds down to a whole number.", false),
  max: extreme("Gives the greatest of some numbers.", 1),
  min: extreme("Gives the least of some numbers.", -1),
  log: onDoubles(
    "Gives the logarithm of a number in a base.",
    ["num", "base"],
    (x, base) => Math.log(x) / Math.log(base),
  ),
  pow: onDoubles("Raises a number to a power.", ["num", "power"], power),
  signum: define({
    description: "Gives -1, 0 or 1 by the sign of a whole number.",
    parameters: [aNumber("num")],
    returnType: numberType,
    call: ([value]) => numberValue(Math.sign(integerOf(value, 0))),
  }),
  parseint: define({
    description: "Reads a whole number that is written in a base from 2 to 62.",
    parameters: [aValue("number"), aNumber("base")],
    returnType: ([{ type }]) => (type.kind === "string" ? numberType : fail("must be a string", 0)),
    call([text, radix]) {
      const base = integerOf(radix, 1);
      return base < 2 || base > 62 ? fail("must be from 2 to 62", 1) : numberValue(parseInteger(textOf(text), base));
    },
  }),
  range: define({
    description: "Counts from a start up to, but not including, an end.",
    variadic: aNumber("params"),
    returnType: listType(numberType),
    call: (args) => range(args.map(numOf)),
  }),
  sum: define({
    description: "Adds up a list or set of numbers.",
    parameters: [aValue("list")],
    returnType: numberType,
    call([list]) {
      if (!isSequence(list) || list.items.length === 0) fail("must be a sequence that holds a number or more", 0);
      if (!list.whollyKnown) return unknownValue(numberType);
      const terms = list.items.map((item) =>
        item.kind === "null" ? fail("must not have a null element", 0) : numOf(converted(item, numberType, 0)),
      );
      return numberValue(
        terms.reduce((total, term) => addNumbers(total, term) ?? fail("opposite infinities have no sum")),
      );
    },
  }),
};
