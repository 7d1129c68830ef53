import { addNumbers, multiplyNumbers, toDouble, toNum } from "@yuba/values";

// `Math.pow`, `Math.log` and `Math.exp` differ from Go's in the last digits. These round at the same steps as Go does
// on an x86-64 processor with fused multiply-add.

const LN2_HIGH = 6.9314718036912382e-1;
const LN2_LOW = 1.9082149292705877e-10;

/** `[fraction, exponent]`, with the fraction's magnitude in [0.5, 1). For a finite number other than zero. */
function split(x: number): [number, number] {
  const view = new DataView(new ArrayBuffer(8));
  const subnormal = Math.abs(x) < 2 ** -1022;
  view.setFloat64(0, subnormal ? x * 2 ** 52 : x);
  const top = view.getUint16(0);
  view.setUint16(0, (top & 0x800f) | (1022 << 4));
  return [view.getFloat64(0), ((top >> 4) & 0x7ff) - 1022 - (subnormal ? 52 : 0)];
}

/** `x * 2 ** exponent`, rounded once. */
function scale(x: number, exponent: number): number {
  if (x === 0 || !Number.isFinite(x)) return x;
  const [fraction, own] = split(x);
  const total = Math.max(-1100, Math.min(1100, own + exponent));
  const half = Math.trunc(total / 2);
  const power = (n: number): number => (n < 0 ? 1 / Number(1n << BigInt(-n)) : Number(1n << BigInt(n)));
  return fraction * power(half) * power(total - half);
}

export function logarithm(x: number): number {
  if (!(x > 0) || x === Infinity) return Math.log(x);
  // Go reads a subnormal number here as if it had the leading bit of a normal one.
  const [fraction, exponent] = x < 2 ** -1022 ? [split(x + 2 ** -1022)[0], -1022] : split(x);
  const [f, k] = fraction <= Math.SQRT1_2 ? [fraction * 2 - 1, exponent - 1] : [fraction - 1, exponent];
  const s = f / (2 + f);
  const s2 = s * s;
  const s4 = s2 * s2;
  const odd =
    s2 * (0.6666666666666735 + s4 * (0.2857142874366239 + s4 * (0.1818357216161805 + s4 * 0.14798198605116586)));
  const even = s4 * (0.3999999999940942 + s4 * (0.22222198432149784 + s4 * 0.15313837699209373));
  const halfSquare = 0.5 * f * f;
  return k * LN2_HIGH - (halfSquare - (s * (halfSquare + (odd + even)) + k * LN2_LOW) - f);
}

function fusedMultiplyAdd(a: number, b: number, c: number): number {
  return toDouble(addNumbers(multiplyNumbers(toNum(a), toNum(b))!, toNum(c, 512))!);
}

function roundHalfToEven(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

function exponential(x: number): number {
  if (x > 709.782712893384) return Infinity;
  const k = roundHalfToEven(x * Math.LOG2E);
  let r = fusedMultiplyAdd(-k, 0.693147180559663, x);
  r = fusedMultiplyAdd(-k, 2.8235290563031577e-13, r) / 16;
  let y =
    r *
    [1 / 5040, 1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1].reduce(
      (sum, term) => fusedMultiplyAdd(sum, r, term),
      1 / 40320,
    );
  for (let i = 0; i < 3; i++) y *= y + 2;
  return scale(fusedMultiplyAdd(y, y + 2, 1), k);
}

export function power(x: number, y: number): number {
  if (y === 0 || x === 1 || (x === -1 && !Number.isFinite(y))) return 1;
  if (y === 1 || x === 0 || !Number.isFinite(x) || Math.abs(y) >= 2 ** 63)
    return x === -1 ? (y === 1 ? -1 : 1) : Math.pow(x, y);
  if (Math.abs(y) === 0.5) return y > 0 ? Math.sqrt(x) : 1 / Math.sqrt(x);
  let whole = Math.trunc(Math.abs(y));
  let part = Math.abs(y) - whole;
  if (part !== 0 && x < 0) return NaN;
  if (part > 0.5) [part, whole] = [part - 1, whole + 1];
  let result = part === 0 ? 1 : exponential(part * logarithm(x));
  let resultExponent = 0;
  // Squares a fraction and counts its exponent apart, so that nothing overflows on the way.
  for (let [square, exponent] = split(x); whole > 0; whole = Math.floor(whole / 2)) {
    if (Math.abs(exponent) > 4096) {
      resultExponent += exponent;
      break;
    }
    if (whole % 2 === 1) [result, resultExponent] = [result * square, resultExponent + exponent];
    [square, exponent] = [square * square, exponent * 2];
    if (square < 0.5) [square, exponent] = [square * 2, exponent - 1];
  }
  return y < 0 ? scale(1 / result, -resultExponent) : scale(result, resultExponent);
}
