import {
  MAX_SPELLED_BITS,
  TEXT_PRECISION,
  bitLength,
  compareNumbers,
  isInfinite,
  isInteger,
  isNegative,
  magnitudeOf,
  partsOf,
  rounded,
  smallNum,
  type Num,
} from "./number.js";

const SHORT_INTEGER = /^-?\d{1,15}$/;
const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:([eEpP])([+-]?\d+))?$/;
/** No double or 512-bit number is told from its neighbour by digits this far down. */
const MAX_PARSED_DIGITS = 100_000;

/** Reads decimal text to 512 bits. Gives nothing if it is not a number. */
export function parseNumber(text: string): Num | undefined {
  if (SHORT_INTEGER.test(text)) return smallNum(Number(text), TEXT_PRECISION);
  if (/^[+-]?[Ii]nf$/.test(text)) return smallNum(text.startsWith("-") ? -Infinity : Infinity, TEXT_PRECISION);
  const [, sign, whole = "", fraction = "", letter = "e", power = "0"] = DECIMAL.exec(text) ?? [];
  const written = (whole + fraction).replace(/^0+(?=.)/, "");
  if (written === "" || Math.abs(Number(power)) >= 2 ** 63) return undefined;
  const digits = written.slice(0, MAX_PARSED_DIGITS);
  const mantissa = BigInt(sign + digits);
  if (mantissa === 0n) return smallNum(sign === "-" ? -0 : 0, TEXT_PRECISION);
  const places = written.length - digits.length - fraction.length;
  const twos = places + Number(power);
  const fives = letter.toLowerCase() === "e" ? twos : places;
  if (Math.abs(twos + bitLength(mantissa)) >= 2 ** 31) return undefined;
  const scale = powerOfFive(Math.abs(fives));
  if (isInfinite(scale)) return smallNum((sign === "-" ? -1 : 1) * (fives > 0 ? Infinity : 0), TEXT_PRECISION);
  const [factor, exponent] = partsOf(scale);
  if (fives >= 0) return rounded(mantissa * factor, twos + exponent, TEXT_PRECISION);
  const shift = TEXT_PRECISION + 2 + bitLength(factor);
  const scaled = mantissa << BigInt(shift);
  return rounded(scaled / factor, twos - exponent - shift, TEXT_PRECISION, scaled % factor !== 0n);
}

/** Exact as far as that can matter to 512 bits, so that a huge exponent costs no more than its length. */
function powerOfFive(power: number): Num {
  const precision = 2 * TEXT_PRECISION;
  if (power <= 400) return rounded(5n ** BigInt(power), 0, precision);
  const root = powerOfFive(Math.floor(power / 2));
  if (isInfinite(root)) return root;
  const [mantissa, exponent] = partsOf(root);
  return rounded(mantissa ** 2n * (power % 2 === 1 ? 5n : 1n), 2 * exponent, precision);
}

/** The magnitude `0.digits * 10 ** point`, with no trailing zero. Zero has no digits. */
interface Decimal {
  readonly digits: string;
  readonly point: number;
}

/** `2 ** exponent` as a whole number of units, and the power of ten that one unit is. */
function inDecimalUnits(exponent: number): [units: bigint, tens: number] {
  return exponent >= 0 ? [1n << BigInt(exponent), 0] : [5n ** BigInt(-exponent), exponent];
}

function decimalOf(units: bigint, tens: number): Decimal {
  const digits = units.toString();
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return { digits: digits.slice(0, end), point: end === 0 ? 0 : digits.length + tens };
}

function expand(mantissa: bigint, exponent: number): Decimal {
  const [units, tens] = inDecimalUnits(exponent);
  return decimalOf(mantissa * units, tens);
}

/** Ties go to the even multiple. */
function nearestMultiple(integer: bigint, step: bigint): bigint {
  const [count, rest] = [integer / step, integer % step];
  return (2n * rest + (count % 2n) > step ? count + 1n : count) * step;
}

function roundDecimal(decimal: Decimal, keep: number): Decimal {
  const { digits, point } = decimal;
  if (keep < 0 || keep >= digits.length) return decimal;
  return decimalOf(nearestMultiple(BigInt(digits), 10n ** BigInt(digits.length - keep)), point - digits.length);
}

const isUnwieldy = (num: Num): boolean => Math.abs(num.exponent) > MAX_SPELLED_BITS;

/** The leading digits of a number with over a million, found by scaling it down first. */
function estimate(num: Num): Decimal {
  const tens = Math.trunc(num.exponent * Math.log10(2));
  const [factor, exponent] = partsOf(powerOfFive(Math.abs(tens)));
  const mantissa = magnitudeOf(num.mantissa);
  const scaled =
    tens > 0
      ? expand((mantissa << 1200n) / factor, num.exponent - 1200 - exponent - tens)
      : expand(mantissa * factor, num.exponent + exponent - tens);
  return roundDecimal({ digits: scaled.digits, point: scaled.point + tens }, 150);
}

/** Every digit of a finite number. */
function exactDecimal(num: Num): Decimal {
  if (isUnwieldy(num)) return estimate(num);
  const [mantissa, exponent] = partsOf(num);
  return expand(magnitudeOf(mantissa), exponent);
}

/** The fewest digits that lie within half a unit in the last place, at the number's own precision. */
function shortestDecimal(num: Num): Decimal {
  if (!Number.isNaN(num.small) || isUnwieldy(num)) return exactDecimal(num);
  const spareBits = num.precision - bitLength(num.mantissa);
  const [tolerance, tens] = inDecimalUnits(num.exponent - spareBits - 1);
  const exact = (magnitudeOf(num.mantissa) << BigInt(spareBits + 1)) * tolerance;
  // Of the powers of ten, this is the first that is wider than the span of good answers. So at most one of its
  // multiples is good, and then nothing is shorter; failing that, some multiple of the next lower power always is.
  const coarse = 10n ** BigInt((2n * tolerance).toString().length);
  const candidate = nearestMultiple(exact, coarse);
  const miss = magnitudeOf(candidate - exact);
  // Text that lies halfway between two numbers reads back as the one whose last bit is clear.
  const readsBack = miss < tolerance || (miss === tolerance && spareBits > 0);
  return decimalOf(readsBack ? candidate : nearestMultiple(exact, coarse / 10n), tens);
}

function fixed({ digits, point }: Decimal, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  if (places <= 0) return whole;
  const fraction = point >= 0 ? digits.slice(point) : "0".repeat(Math.min(-point, places)) + digits;
  return `${whole}.${fraction.slice(0, places).padEnd(places, "0")}`;
}

function scientific({ digits, point }: Decimal, places: number): string {
  const power = digits === "" ? 0 : point - 1;
  const fraction = places > 0 ? `.${digits.slice(1, places + 1).padEnd(places, "0")}` : "";
  return `${digits[0] ?? "0"}${fraction}e${power < 0 ? "-" : "+"}${String(Math.abs(power)).padStart(2, "0")}`;
}

/** Go's `%e`, `%f` and `%g`. With no precision, as few digits as identify the number. */
export function formatFloat(num: Num, style: "e" | "f" | "g", precision?: number): string {
  if (isInfinite(num)) return num.small > 0 ? "+Inf" : "-Inf";
  const sign = isNegative(num) ? "-" : "";
  let decimal = precision === undefined ? shortestDecimal(num) : exactDecimal(num);
  if (style === "f" && (!isUnwieldy(num) || (num.exponent < 0 && precision !== undefined))) {
    if (precision === undefined) return sign + fixed(decimal, decimal.digits.length - decimal.point);
    return sign + fixed(roundDecimal(decimal, decimal.point + precision), precision);
  }
  if (style !== "g") {
    if (precision === undefined) return sign + scientific(decimal, decimal.digits.length - 1);
    return sign + scientific(roundDecimal(decimal, precision + 1), precision);
  }
  const significant = precision === undefined ? decimal.digits.length : Math.max(precision, 1);
  decimal = roundDecimal(decimal, significant);
  const { length } = decimal.digits;
  const widest = precision === undefined ? 6 : significant;
  if (length > 0 && (decimal.point < -3 || decimal.point > widest)) return sign + scientific(decimal, length - 1);
  return sign + fixed(decimal, length - decimal.point);
}

/** The number as OpenTofu writes it: plain decimal. Only one of over a million digits gets an exponent. */
export function formatNumber(num: Num): string {
  if (Number.isFinite(num.small)) return Object.is(num.small, -0) ? "-0" : String(num.small);
  return formatFloat(num, "f");
}

/** The language's equality: fractions that print alike are equal, whatever their precisions. */
export function numbersEqual(a: Num, b: Num): boolean {
  if (!Number.isNaN(a.small) || !Number.isNaN(b.small)) return a.small === b.small;
  if (isInteger(a) || isInteger(b)) return compareNumbers(a, b) === 0;
  if (a.precision === b.precision) return a.mantissa === b.mantissa && a.exponent === b.exponent;
  return formatNumber(a) === formatNumber(b);
}
