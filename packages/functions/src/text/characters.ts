// Characters as a reader sees them: the grapheme clusters of Unicode 15.0. `Intl.Segmenter` follows whichever version
// Node.js came with, joins Indic conjuncts that OpenTofu counts apart, and takes quadratic time.

const PREPEND =
  "\\u0600-\\u0605\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u0d4e\\u{110bd}\\u{110cd}\\u{111c2}\\u{111c3}\\u{1193f}\\u{11941}\\u{11a3a}\\u{11a84}-\\u{11a89}\\u{11d46}\\u{11f02}";
const EXTEND = "\\p{Grapheme_Extend}\\p{Emoji_Modifier}";
const NOT_SPACING =
  "\\u102b\\u102c\\u1038\\u1062-\\u1064\\u1067-\\u106d\\u1083\\u1087-\\u108c\\u108f\\u109a-\\u109c\\u1a61\\u1a63\\u1a64\\uaa7b\\uaa7d\\u{11720}\\u{11721}";
const CONTROL = `(?![${PREPEND}${EXTEND}\\u200d])[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]`;
const [LEAD, VOWEL, TAIL] = [
  "[\\u1100-\\u115f\\ua960-\\ua97c]",
  "[\\u1160-\\u11a7\\ud7b0-\\ud7c6]",
  "[\\u11a8-\\u11ff\\ud7cb-\\ud7fb]",
];

function clusterPattern(): RegExp {
  const open = `[${Array.from({ length: 399 }, (_, i) => String.fromCharCode(0xac00 + 28 * i)).join("")}]`;
  const hangul = `${LEAD}*(?:(?:${VOWEL}|${open})${VOWEL}*|[\\uac00-\\ud7a3])${TAIL}*|${LEAD}+|${TAIL}+`;
  const emoji = `\\p{Extended_Pictographic}(?:[${EXTEND}]*\\u200d\\p{Extended_Pictographic})*`;
  const core = `${hangul}|\\p{Regional_Indicator}{2}|${emoji}|(?!${CONTROL})[^]`;
  const trailing = `(?![${NOT_SPACING}])[${EXTEND}\\u200d\\p{Mc}\\u0e33\\u0eb3]`;
  return new RegExp(`\\r\\n|[${PREPEND}]*(?:${core})(?:${trailing})*|[^]`, "gu");
}

let cluster: RegExp | undefined;

/** Something to count, slice and iterate by character: the text itself where each code unit is one. */
export function charactersOf(text: string): string | readonly string[] {
  if (!/[\u0300-\uffff\r]/.test(text)) return text;
  return text.match((cluster ??= clusterPattern())) ?? [];
}

export function countCharacters(text: string): number {
  return charactersOf(text).length;
}

export function sliceCharacters(characters: string | readonly string[], start: number, end?: number): string {
  const part = characters.slice(start, end);
  return typeof part === "string" ? part : part.join("");
}
