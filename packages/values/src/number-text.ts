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

/** Reads decimal text to 512 bits, rounding at the same steps as Go. Gives nothing if it is not a number. */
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

/** Exact while it fits; past that, the rounding of each squaring shows in the last bit of what is parsed. */
function powerOfFive(power: number): Num {
  const precision = TEXT_PRECISION + 64;
  if (power <= 240) return rounded(5n ** BigInt(power), 0, precision);
  const times = (a: Num, b: Num, bits: number): Num => {
    if (isInfinite(a) || isInfinite(b)) return smallNum(Infinity, bits);
    const [[x, xExponent], [y, yExponent]] = [partsOf(a), partsOf(b)];
    return rounded(x * y, xExponent + yExponent, bits);
  };
  let result = rounded(5n ** 27n, 0, precision);
  let square = smallNum(5, precision + 64);
  for (let left = power - 27; left > 0; left = Math.floor(left / 2)) {
    if (left % 2 === 1) result = times(result, square, precision);
    square = times(square, square, precision + 64);
  }
  return result;
}

/** The magnitude `0.digits * 10 ** point`, with no trailing zero. Zero has no digits. */
export interface Decimal {
  readonly digits: string;
  readonly point: number;
}

function trimmed(digits: string, point: number): Decimal {
  let end = digits.length;
  while (end > 0 && digits[end - 1] === "0") end--;
  return { digits: digits.slice(0, end), point: end === 0 ? 0 : point };
}

function expand(mantissa: bigint, exponent: number): Decimal {
  const digits = (exponent >= 0 ? mantissa << BigInt(exponent) : mantissa * 5n ** BigInt(-exponent)).toString();
  return trimmed(digits, digits.length + Math.min(0, exponent));
}

function roundUp({ digits, point }: Decimal, keep: number): Decimal {
  if (keep >= digits.length) return { digits, point };
  let end = keep;
  while (end > 0 && digits[end - 1] === "9") end--;
  if (end === 0) return { digits: "1", point: point + 1 };
  return { digits: digits.slice(0, end - 1) + String(Number(digits[end - 1]) + 1), point };
}

/** Keeps that many digits, ties to even. */
export function roundDecimal(decimal: Decimal, keep: number): Decimal {
  const { digits, point } = decimal;
  if (keep < 0 || keep >= digits.length) return decimal;
  const tie = digits[keep] === "5" && keep + 1 === digits.length;
  const up = tie ? Number(digits[keep - 1] ?? 0) % 2 === 1 : digits[keep]! >= "5";
  return up ? roundUp(decimal, keep) : trimmed(digits.slice(0, keep), point);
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
export function exactDecimal(num: Num): Decimal {
  if (isUnwieldy(num)) return estimate(num);
  const [mantissa, exponent] = partsOf(num);
  return expand(magnitudeOf(mantissa), exponent);
}

/** The fewest digits that lie within half a unit in the last place, at the number's own precision. */
export function shortestDecimal(num: Num): Decimal {
  if (!Number.isNaN(num.small) || isUnwieldy(num)) return exactDecimal(num);
  const shift = num.precision + 1 - bitLength(num.mantissa);
  const middle = magnitudeOf(num.mantissa) << BigInt(shift);
  const exponent = num.exponent - shift;
  const exact = exactDecimal(num);
  const [lower, upper] = [expand(middle - 1n, exponent).digits, expand(middle + 1n, exponent).digits];
  const inclusive = (middle & 2n) === 0n;
  for (let i = 0; i < exact.digits.length; i++) {
    const [low, digit, high] = [lower[i] ?? "0", exact.digits[i]!, upper[i] ?? "0"];
    const down = low !== digit || (inclusive && i + 1 === lower.length);
    const up = digit !== high && (inclusive || Number(digit) + 1 < Number(high) || i + 1 < upper.length);
    if (down && up) return roundDecimal(exact, i + 1);
    if (down) return trimmed(exact.digits.slice(0, i + 1), exact.point);
    if (up) return roundUp(exact, i + 1);
  }
  return exact;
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
  const widest = precision === undefined ? 6 : significant > length && length >= decimal.point ? length : significant;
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
