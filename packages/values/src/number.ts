/**
 * A binary floating-point number that carries its precision, and rounds as Go's `big.Float` does.
 * Treat it as opaque: make one with `toNum` or `parseNumber`, and read it with `formatNumber` or `toDouble`.
 */
export interface Num {
  /** The number itself if it is a safe integer or infinite, and otherwise NaN. */
  readonly small: number;
  /** When `small` is NaN, the number is `mantissa * 2 ** exponent`, and the mantissa is odd. */
  readonly mantissa: bigint;
  readonly exponent: number;
  /** Bits: 512 from text, 64 from an integer, 53 from a double. */
  readonly precision: number;
}

export const TEXT_PRECISION = 512;
const INTEGER_PRECISION = 64;
const DOUBLE_PRECISION = 53;
const MAX_EXPONENT = 2 ** 31 - 1;

export function smallNum(small: number, precision: number): Num {
  return { small, mantissa: 0n, exponent: 0, precision };
}

const isSmall = (num: Num): boolean => !Number.isNaN(num.small);
export const magnitudeOf = (integer: bigint): bigint => (integer < 0n ? -integer : integer);

export function bitLength(integer: bigint): number {
  const hex = magnitudeOf(integer).toString(16);
  return hex.length * 4 - (Math.clz32(parseInt(hex[0]!, 16)) - 28);
}

/** `mantissa * 2 ** exponent` to the nearest, ties to even. `inexact` says that non-zero bits were dropped already. */
export function rounded(mantissa: bigint, exponent: number, precision: number, inexact = false): Num {
  if (mantissa === 0n) return smallNum(0, precision);
  const sign = mantissa < 0n ? -1 : 1;
  let bits = magnitudeOf(mantissa);
  const excess = bitLength(bits) - precision;
  if (excess > 0) {
    const half = 1n << BigInt(excess - 1);
    const dropped = BigInt.asUintN(excess, bits);
    bits >>= BigInt(excess);
    exponent += excess;
    if (dropped > half || (dropped === half && (inexact || (bits & 1n) === 1n))) bits++;
  }
  if ((bits & 1n) === 0n) {
    const zeros = bitLength(bits & -bits) - 1;
    bits >>= BigInt(zeros);
    exponent += zeros;
  }
  const top = bitLength(bits) + exponent;
  if (exponent >= 0 && top <= 53) return smallNum(sign * Number(bits << BigInt(exponent)), precision);
  if (top > MAX_EXPONENT) return smallNum(sign * Infinity, precision);
  if (top < -MAX_EXPONENT - 1) return smallNum(sign * 0, precision);
  return { small: NaN, mantissa: sign < 0 ? -bits : bits, exponent, precision };
}

/** An integer gets 64 bits, or more if it needs them; any other double gets 53. NaN is a caller's bug. */
export function toNum(value: number | bigint, precision?: number): Num {
  if (typeof value === "bigint") return rounded(value, 0, precision ?? Math.max(INTEGER_PRECISION, bitLength(value)));
  if (Number.isSafeInteger(value)) return smallNum(value, precision ?? INTEGER_PRECISION);
  if (Number.isNaN(value)) throw new RangeError("NaN is not a number of the language");
  if (!Number.isFinite(value)) return smallNum(value, precision ?? DOUBLE_PRECISION);
  let exponent = 0;
  for (; !Number.isInteger(value); exponent -= 32) value *= 2 ** 32;
  return rounded(BigInt(value), exponent, precision ?? DOUBLE_PRECISION);
}

/** A finite number as `[mantissa, exponent]`. */
export function partsOf(num: Num): [bigint, number] {
  return isSmall(num) ? [BigInt(num.small), 0] : [num.mantissa, num.exponent];
}

/** Whether a number is positive or negative infinity. */
export function isInfinite({ small }: Num): boolean {
  return small === Infinity || small === -Infinity;
}

/** Whether a number is finite and whole. */
export function isInteger(num: Num): boolean {
  return isSmall(num) ? !isInfinite(num) : num.exponent >= 0;
}

/** True for negative zero too. */
export function isNegative(num: Num): boolean {
  return num.small < 0 || num.mantissa < 0n || Object.is(num.small, -0);
}

/** The number as JavaScript's, or nothing if it is not a safe integer. */
export function toSafeInteger(num: Num): number | undefined {
  return Number.isFinite(num.small) ? num.small + 0 : undefined;
}

/** Above this many bits, a number is too long to spell out, in digits or as a bigint. */
export const MAX_SPELLED_BITS = 4_000_000;

/** The whole part, or nothing if the number is infinite or has over a million digits. */
export function toBigInt(num: Num): bigint | undefined {
  if (isInfinite(num) || num.exponent > MAX_SPELLED_BITS) return undefined;
  const [mantissa, exponent] = partsOf(num);
  if (exponent >= 0) return mantissa << BigInt(exponent);
  return mantissa < 0n ? -(-mantissa >> BigInt(-exponent)) : mantissa >> BigInt(-exponent);
}

/** The nearest double. */
export function toDouble(num: Num): number {
  if (isSmall(num)) return num.small;
  const sign = num.mantissa < 0n ? -1 : 1;
  const top = bitLength(num.mantissa) + num.exponent;
  if (top > 1024) return sign * Infinity;
  const available = Math.min(DOUBLE_PRECISION, top + 1074);
  if (available < 1) return sign * (available === 0 && magnitudeOf(num.mantissa) > 1n ? Number.MIN_VALUE : 0);
  const [mantissa, exponent] = partsOf(rounded(num.mantissa, num.exponent, available));
  // Shifts and divisions by powers of two are exact, which `**` is not promised to be.
  if (exponent >= 0) return Number(mantissa << BigInt(exponent));
  const first = Math.min(-exponent, 1000);
  return Number(mantissa) / Number(1n << BigInt(first)) / Number(1n << BigInt(-exponent - first));
}

/** Negative, zero or positive, by exact value. */
export function compareNumbers(a: Num, b: Num): number {
  if (isSmall(a) && isSmall(b)) return a.small < b.small ? -1 : a.small > b.small ? 1 : 0;
  if (isInfinite(a)) return Math.sign(a.small);
  if (isInfinite(b)) return -Math.sign(b.small);
  const difference = addNumbers(a, negateNumber(b))!;
  return difference.small === 0 ? 0 : isNegative(difference) ? -1 : 1;
}

/** The number with the opposite sign. */
export function negateNumber(num: Num): Num {
  return { small: -num.small, mantissa: -num.mantissa, exponent: num.exponent, precision: num.precision };
}

/** The sum. Like each operation here, it gives nothing where the answer is not a number. */
export function addNumbers(a: Num, b: Num): Num | undefined {
  const precision = Math.max(a.precision, b.precision);
  const sum = a.small + b.small;
  if (Number.isSafeInteger(sum)) return smallNum(sum, precision);
  if (isInfinite(a) || isInfinite(b)) return nonFinite(signed(a) + signed(b), precision);
  const [[x, xExponent], [y, yExponent]] = [partsOf(a), partsOf(b)];
  if (x === 0n) return rounded(y, yExponent, precision);
  if (y === 0n) return rounded(x, xExponent, precision);
  // A term that far below the other cannot change it, and lining the two up could take gigabytes.
  const gap = xExponent - yExponent;
  if (Math.abs(gap) > 2 * precision + 4)
    return gap > 0 ? rounded(x, xExponent, precision) : rounded(y, yExponent, precision);
  if (gap > 0) return rounded((x << BigInt(gap)) + y, yExponent, precision);
  return rounded(x + (y << BigInt(-gap)), xExponent, precision);
}

export function subtractNumbers(a: Num, b: Num): Num | undefined {
  return addNumbers(a, negateNumber(b));
}

/** A product keeps up to 512 bits, however few its factors had. */
export function multiplyNumbers(a: Num, b: Num): Num | undefined {
  const precision = Math.max(a.precision, b.precision);
  const product = a.small * b.small;
  if (Number.isSafeInteger(product)) return smallNum(product, precision);
  if (isSpecial(a) || isSpecial(b)) return nonFinite(signed(a) * signed(b), precision);
  const [[x, xExponent], [y, yExponent]] = [partsOf(a), partsOf(b)];
  const { small, mantissa, exponent } = rounded(x * y, xExponent + yExponent, TEXT_PRECISION);
  return { small, mantissa, exponent, precision: Math.max(precision, bitLength(mantissa)) };
}

export function divideNumbers(a: Num, b: Num): Num | undefined {
  const precision = Math.max(a.precision, b.precision);
  if (isSpecial(a) || isSpecial(b)) return nonFinite(signed(a) / signed(b), precision);
  if (a.small % b.small === 0) return smallNum(a.small / b.small, precision);
  const [[x, xExponent], [y, yExponent]] = [partsOf(a), partsOf(b)];
  const shift = Math.max(0, precision + 2 + bitLength(y) - bitLength(x));
  const scaled = x << BigInt(shift);
  return rounded(scaled / y, xExponent - yExponent - shift, precision, scaled % y !== 0n);
}

/** The remainder has the sign of the dividend. As in OpenTofu, `a % 0` is `a`. */
export function moduloNumbers(a: Num, b: Num): Num | undefined {
  if (b.small === 0) return a;
  if (isInfinite(a) || isInfinite(b)) return undefined;
  if (Math.abs(a.small) < 2 ** 52 && isSmall(b) && a.small !== 0) return smallNum((a.small % b.small) + 0, a.precision);
  const quotient = divideNumbers(a, b)!;
  if (isInfinite(quotient)) return undefined;
  const [whole, wholeExponent] = isInteger(quotient) ? partsOf(quotient) : [toBigInt(quotient)!, 0];
  const [times, timesExponent] = partsOf(rounded(whole, wholeExponent, a.precision));
  const [divisor, divisorExponent] = partsOf(b);
  if (times === 0n) return subtractNumbers(a, smallNum(isNegative(b) ? -0 : 0, a.precision));
  return subtractNumbers(a, rounded(times * divisor, timesExponent + divisorExponent, a.precision));
}

const isSpecial = (num: Num): boolean => num.small === 0 || isInfinite(num);
/** Stands in for a number beside a zero or an infinity, where only its sign matters. */
const signed = (num: Num): number => (isSpecial(num) ? num.small : isNegative(num) ? -1 : 1);
const nonFinite = (result: number, precision: number): Num | undefined =>
  Number.isNaN(result) ? undefined : smallNum(result, precision);
