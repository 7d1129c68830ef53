/** Code point order, which is the order of the UTF-8 bytes. JavaScript's `<` puts astral characters too early. */
export function compareStrings(a: string, b: string): number {
  const shared = Math.min(a.length, b.length);
  for (let i = 0; i < shared; i++) {
    const x = a.charCodeAt(i);
    const y = b.charCodeAt(i);
    if (x !== y) return x >= 0xd800 && y >= 0xd800 ? rank(x) - rank(y) : x - y;
  }
  return a.length - b.length;
}

const rank = (unit: number): number => (unit >= 0xe000 ? unit - 0x800 : unit + 0x2000);

const MAY_COMPOSE = /[\u0300-\uffff]/;
const LONG_RUN_OF_ACCENTS = /[\u0300-\u034e\u0350-\u036f]{31,}/g;

/** Unicode's composed form, which every string and key is kept in. */
export function normalize(text: string): string {
  if (!MAY_COMPOSE.test(text)) return text;
  // Go keeps text "stream-safe": a joiner goes in after every 30 accents.
  return text.replace(LONG_RUN_OF_ACCENTS, (run) => run.replace(/.{30}(?=.)/g, "$&\u034f")).normalize("NFC");
}

const NAMED_ESCAPES = new Map(Array.from('\x07\b\f\n\r\t\v"\\', (character, i) => [character, 'abfnrtv"\\'[i]!]));
const PLAIN = /^[ !#-[\]-~]*$/;

/** A string in double quotes, escaped as Go's `%q` does it. */
export function quoteString(text: string): string {
  if (PLAIN.test(text)) return `"${text}"`;
  const escaped = text.replace(/["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, (character) => {
    const named = NAMED_ESCAPES.get(character);
    if (named) return `\\${named}`;
    const code = character.codePointAt(0)!;
    const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return `\\${letter}${code.toString(16).padStart(width, "0")}`;
  });
  return `"${escaped}"`;
}

/** A new map with normalised keys in code point order. Of two equal keys the later one wins. */
export function sortedMap<T>(entries: Iterable<readonly [string, T]>): Map<string, T> {
  const pairs: (readonly [string, T])[] = [];
  let inOrder = true;
  for (const entry of entries) {
    const key = normalize(entry[0]);
    if (inOrder && pairs.length > 0) inOrder = compareStrings(pairs[pairs.length - 1]![0], key) <= 0;
    pairs.push(key === entry[0] ? entry : [key, entry[1]]);
  }
  if (!inOrder) sortByKey(pairs);
  const map = new Map<string, T>();
  for (const pair of pairs) map.set(pair[0], pair[1]);
  return map;
}

const FEW = 12;

/** Stable. The built-in sort takes longer to set up than a few keys take to insert. */
function sortByKey(pairs: (readonly [string, unknown])[]): void {
  if (pairs.length > FEW) {
    pairs.sort((a, b) => compareStrings(a[0], b[0]));
    return;
  }
  for (let next = 1; next < pairs.length; next++) {
    const pair = pairs[next]!;
    let at = next;
    for (; at > 0 && compareStrings(pairs[at - 1]![0], pair[0]) > 0; at--) pairs[at] = pairs[at - 1]!;
    pairs[at] = pair;
  }
}
