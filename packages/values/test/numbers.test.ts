import fc from "fast-check";
import * as V from "../src/index.js";
import { divideNumbers, moduloNumbers, multiplyNumbers, subtractNumbers } from "../src/number.js";
import { SEEDED, decimal } from "./arbitraries.js";

const double = fc.double({ noNaN: true, noDefaultInfinity: true });
const moderate = fc.double({ noNaN: true, min: 1e-100, max: 1e100 });

test("a decimal is printed with the digits that it was written with", () => {
  fc.assert(
    fc.property(decimal, (text) => {
      const printed = V.formatNumber(V.parseNumber(text));
      const significant = (digits) => digits.replace(/\D/g, "").replace(/^0+|0+$/g, "");
      expect(significant(printed)).toBe(significant(text.split("e")[0]));
      expect(V.compareNumbers(V.parseNumber(printed), V.parseNumber(text))).toBe(0);
      expect(V.toDouble(V.parseNumber(text))).toBe(Number(text));
    }),
    SEEDED,
  );
});

test("any double survives being held, and being printed exactly", () => {
  fc.assert(
    fc.property(double, (x) => {
      expect(V.toDouble(V.toNum(x))).toBe(x);
      expect(Number(V.formatFloat(V.toNum(x), "e", 17))).toBe(x);
    }),
    SEEDED,
  );
});

test("at 53 bits, arithmetic rounds as the hardware does", () => {
  fc.assert(
    fc.property(moderate, moderate, (x, y) => {
      const [a, b] = [V.toNum(x, 53), V.toNum(y, 53)];
      const results = [V.addNumbers, subtractNumbers, multiplyNumbers, divideNumbers].map((operate) =>
        V.toDouble(operate(a, b)),
      );
      expect(results).toEqual([x + y, x - y, x * y, x / y]);
      expect(V.compareNumbers(a, b)).toBe(Math.sign(x - y));
    }),
    SEEDED,
  );
});

test("integer arithmetic is exact on both sides of the fast path's edge", () => {
  const integer = fc.oneof(fc.bigInt({ min: 1n, max: 2n ** 55n }), fc.bigInt({ min: -(2n ** 90n), max: -1n }));
  fc.assert(
    fc.property(integer, integer, (x, y) => {
      const [a, b] = [V.parseNumber(String(x)), V.parseNumber(String(y))];
      const results = [V.addNumbers, multiplyNumbers, moduloNumbers].map((operate) => V.formatNumber(operate(a, b)));
      expect(results).toEqual([x + y, x * y, x % y].map(String));
    }),
    SEEDED,
  );
});

test.each([
  [V.toNum(1, 53), V.toNum(3, 53), "0.3333333333333333"],
  [V.toNum(1), V.toNum(3), "0.33333333333333333334"],
  [V.toNum(1), V.parseNumber("3"), `0.${"3".repeat(154)}5`],
  [V.toNum(-1), V.toNum(0), "-Inf"],
])("a quotient has as many digits as its operands' precision (%#)", (a, b, text) =>
  expect(V.formatNumber(divideNumbers(a, b))).toBe(text),
);

test.each([
  ["1e999999999", "+Inf"],
  ["1e99999999", "1e+99999999"],
  ["-25e-99999999", "-2.5e-99999998"],
  ["1p4", "16"],
  ["-0", "-0"],
  ["1e2147483647", undefined],
  ["0x10", undefined],
  ["", undefined],
])("%p reads as %p", (text, printed) => {
  const num = V.parseNumber(text);
  expect(num && V.formatNumber(num)).toBe(printed);
});

test.each([
  ["0", 0n],
  ["-0", 0n],
  ["1m30s", 90_000_000_000n],
  ["-1.5h", -5_400_000_000_000n],
  ["+.25ms", 250_000n],
  ["5.\u00b5s1\u03bcs1us1ns", 7001n],
  ["0.57h", 2_052_000_000_000n],
  ["0.3333333333333333333h", 1_200_000_000_000n],
  ["-9223372036854775808ns", -(2n ** 63n)],
  ["9223372036854775808ns", undefined],
  ...["", "-", "3", "s", ".s", "1d", "1h 30m", "1h-30m", "1.2.3s"].map((text) => [text, undefined]),
])("the duration %j is %p ns", (text, expected) => expect(V.parseDuration(text)).toBe(expected));
