/**
 * `x ** y` with the digits that OpenTofu shows. Those are not the nearest ones, which `Math.pow` gives: 1.1 to the
 * tenth ends in 2 there, and not in 23, because every multiplication on the way is rounded.
 */
export function power(x: number, y: number): number {
  if (x === 1 || (x === -1 && !Number.isFinite(y))) return 1;
  if (y < 0) return withinRange(1 / power(x, -y)) ?? x ** y;
  if (y === 0.5 && x > 0) return Math.sqrt(x);
  const times = Math.ceil(y - 0.5);
  const root = Number.isInteger(y) ? 1 : Math.exp((y - times) * Math.log(x));
  return (y < 2 ** 52 ? withinRange(multiplied(root, x, times)) : undefined) ?? x ** y;
}

/** `start` times `factor`, so many times over. */
function multiplied(start: number, factor: number, times: number): number {
  if (times === 0) return start;
  return multiplied(times % 2 === 1 ? start * factor : start, factor * factor, Math.floor(times / 2));
}

/** Near the ends of a double's range, a step on the way may have overflowed or lost digits. */
function withinRange(result: number): number | undefined {
  return Number.isFinite(result) && Math.abs(result) >= 2 ** -1022 ? result : undefined;
}
