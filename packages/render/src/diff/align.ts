/** Beyond this many pairs of elements, the longest common subsequence gives way to a long one. */
const LARGEST_TABLE = 4_000_000;

/** The positions of two elements that are shown together; -1 where one side has none. */
export type Match = readonly [from: number, to: number];

/** Lines up two lists. Elements that differ are one edit if they are `alike`, and else a removal and an addition. */
export function align(
  before: readonly string[],
  after: readonly string[],
  alike: (from: number, to: number) => boolean = () => false,
): Match[] {
  const matches: Match[] = [];
  let [from, to] = [0, 0];
  const bothLeftAndAlike = (): boolean => from < before.length && to < after.length && alike(from, to);
  const advanceTo = (anchor: string | undefined): void => {
    while (from < before.length && before[from] !== anchor) {
      matches.push(after[to] !== anchor && bothLeftAndAlike() ? [from++, to++] : [from++, -1]);
    }
    // This may use up the old list's anchor, so an insertion can show as a run of edits, as it does in OpenTofu.
    while (to < after.length && after[to] !== anchor) matches.push(bothLeftAndAlike() ? [from++, to++] : [-1, to++]);
  };
  for (const anchor of commonSubsequence(before, after)) {
    advanceTo(anchor);
    matches.push([from < before.length ? from++ : -1, to++]);
  }
  advanceTo(undefined);
  return matches;
}

function commonSubsequence(a: readonly string[], b: readonly string[]): string[] {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (tail < shorter && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  while (head < shorter - tail && a[head] === b[head]) head++;
  const [restOfA, restOfB] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  const size = restOfA.length * restOfB.length;
  const middle = size === 0 ? [] : (size <= LARGEST_TABLE ? longestCommon : longCommon)(restOfA, restOfB);
  return a.slice(0, head).concat(middle, a.slice(a.length - tail));
}

/** Of several longest, it picks the one that OpenTofu does. */
function longestCommon(a: readonly string[], b: readonly string[]): string[] {
  const ids = new Map(a.map((text, i) => [text, i]));
  const [xs, ys] = [a.map((text) => ids.get(text)), b.map((text) => ids.get(text) ?? -1)];
  const row = a.length + 1;
  const lengths = new Uint16Array(row * (b.length + 1));
  for (let y = 1; y <= b.length; y++) {
    for (let x = 1, at = y * row + 1; x < row; x++, at++) {
      const same = xs[x - 1] === ys[y - 1];
      lengths[at] = same ? lengths[at - row - 1]! + 1 : Math.max(lengths[at - 1]!, lengths[at - row]!);
    }
  }
  const common: string[] = [];
  for (let [x, y] = [a.length, b.length]; x > 0 && y > 0;) {
    if (xs[x - 1] === ys[y - 1]) {
      common.push(a[--x]!);
      y--;
    } else if (lengths[y * row + x - 1]! > lengths[(y - 1) * row + x]!) x--;
    else y--;
  }
  return common.reverse();
}

/** Ties the nth occurrence of each text in one list to its nth in the other, and keeps the most ties that do not cross. */
function longCommon(a: readonly string[], b: readonly string[]): string[] {
  const places = new Map<string, number[]>();
  for (let at = b.length - 1; at >= 0; at--) {
    const known = places.get(b[at]!);
    if (known) known.push(at);
    else places.set(b[at]!, [at]);
  }
  const ends: number[] = [];
  const previous = new Int32Array(b.length);
  for (const text of a) {
    const place = places.get(text)?.pop();
    if (place === undefined) continue;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle]! < place) low = middle + 1;
      else high = middle;
    }
    ends[low] = place;
    previous[place] = ends[low - 1] ?? -1;
  }
  const common: string[] = [];
  for (let place = ends.at(-1) ?? -1; place >= 0; place = previous[place]!) common.push(b[place]!);
  return common.reverse();
}
