// Holding what a CLI did against what OpenTofu did.
import { type Fields, isContainer } from "./json.js";

/** A shorter string may repeat by chance, so it is not held to repeating. */
const DISTINCTIVE_LENGTH = 12;

/** Merges two runs of the reference: a leaf that differs between them becomes `{ $varies: first }`. */
export function markVarying(first: unknown, second: unknown, path = ""): unknown {
  if (!isContainer(first) || !isContainer(second)) {
    if (first === second) return first;
    if (typeof first !== typeof second || path.endsWith(".exit")) throw new Error(`not repeatable at ${path}`);
    return { $varies: first };
  }
  const keys = Object.keys(first);
  if (keys.join() !== Object.keys(second).join()) throw new Error(`not repeatable at ${path}`);
  const merged = keys.map((key) => [key, markVarying(first[key], second[key], `${path}.${key}`)] as const);
  return Array.isArray(first) ? merged.map(([, value]) => value) : Object.fromEntries(merged);
}

/**
 * One line for each difference. A value that varies from run to run (an id, a key) may be anything
 * of its type, but where the reference shows one such value twice, so must the CLI: `pairs` remembers.
 */
export function differences(
  expected: unknown,
  actual: unknown,
  pairs = new Map<string, unknown>(),
  path = "",
): string[] {
  const mismatch = (wanted: unknown): string[] => [`${path}: expected ${brief(wanted)}, got ${brief(actual)}`];
  if (isContainer(expected) && "$varies" in expected) {
    const sample = expected.$varies;
    if (typeof sample !== typeof actual) return mismatch(sample);
    if (typeof sample !== "string" || sample.length < DISTINCTIVE_LENGTH) return [];
    if (!pairs.has(sample)) pairs.set(sample, actual);
    return pairs.get(sample) === actual ? [] : mismatch(pairs.get(sample));
  }
  if (!isContainer(expected) || !isContainer(actual)) return expected === actual ? [] : mismatch(expected);
  if (path === ".diagnostics" && Array.isArray(expected) && Array.isArray(actual)) {
    // Reporting more than the reference is fine; missing one of its places is not.
    return expected.every((place) => actual.includes(place)) ? [] : mismatch(expected);
  }
  if (Array.isArray(expected) !== Array.isArray(actual)) return mismatch(expected);
  const keys = new Set([...Object.keys(expected), ...Object.keys(actual)]);
  return [...keys].flatMap((key) => differences(own(expected, key), own(actual, key), pairs, `${path}.${key}`));
}

/** The first differences, indented to stand under a heading. */
export function listed(found: readonly string[], verbose: boolean): string[] {
  return found.slice(0, verbose ? 60 : 3).map((difference) => `    ${difference}`);
}

const own = (holder: Fields, key: string): unknown => (Object.hasOwn(holder, key) ? holder[key] : undefined);

function brief(value: unknown): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > 240 ? `${text.slice(0, 240)}…` : text;
}
