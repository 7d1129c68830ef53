const SECOND = 1_000_000_000n;
const UNITS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  "\u00b5s": 1000n,
  "\u03bcs": 1000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};
const TERM = /(?=\.?\d)(\d*)(?:\.(\d*))?([nu\u00b5\u03bcm]s|[smh])/gy;

/** The nanoseconds in a duration such as `1h30m` or `-1.5s`; nothing if it is not one, or is over about 292 years. */
export function parseDuration(text: string): bigint | undefined {
  const terms = text.replace(/^[+-]/, "");
  if (terms === "0") return 0n;
  if (terms === "" || terms.replace(TERM, "") !== "") return undefined;
  let total = 0n;
  for (const [, whole, fraction = "", name] of terms.matchAll(TERM)) {
    const unit = UNITS[name!]!;
    // By way of a double, so that a third of an hour, written to many places, is a full twenty minutes.
    const part = Number(`${BigInt(fraction) * unit}e-${fraction.length}`);
    total += BigInt(whole!) * unit + BigInt(Math.trunc(part));
  }
  if (text.startsWith("-")) total = -total;
  return BigInt.asIntN(64, total) === total ? total : undefined;
}
