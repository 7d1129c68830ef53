/** The candidate that a mistyped name most likely meant, if any is close. */
export function suggest(given: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = given.length <= 3 ? 2 : 3;
  for (const candidate of candidates) {
    if (candidate === given || Math.abs(candidate.length - given.length) >= limit) continue;
    const distance = editDistance(given.toLowerCase(), candidate.toLowerCase());
    if (distance < limit) [best, limit] = [candidate, distance];
  }
  return best;
}

/** A sentence to append to a detail, with its leading space, or nothing. */
export function didYouMean(given: string, candidates: Iterable<string>): string {
  const name = suggest(given, candidates);
  return name === undefined ? "" : ` Did you mean ${JSON.stringify(name)}?`;
}

/** Insertions, deletions, substitutions and swaps of neighbours each count as one. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? older[j - 2]! + 1 : Infinity;
      row[j] = Math.min(previous[j]! + 1, row[j - 1]! + 1, previous[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1), swap);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length]!;
}
