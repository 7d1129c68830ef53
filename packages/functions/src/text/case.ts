// Go maps one code point to one, with no regard for its neighbours, so `ß` has no upper case and `Σ` has one lower.

const NOT_ASCII = /[\u0080-\uffff]/;
/** Letters that were given a case after Unicode 15.0, which OpenTofu follows. */
const NEWLY_CASED =
  /[\u019b\u0264\u1c89\u1c8a\ua7cb-\ua7cf\ua7d2-\ua7d5\ua7da-\ua7dc\u{10d50}-\u{10d85}\u{16ea0}-\u{16ed3}]/u;

function upperLetter(letter: string): string {
  if (NEWLY_CASED.test(letter)) return letter;
  const upper = letter.toUpperCase();
  if (upper.length === letter.length) return upper;
  // Greek vowels with an iota below have a one-letter capital besides their two-letter one.
  const shift = /[\u1f80-\u1f87\u1f90-\u1f97\u1fa0-\u1fa7]/.test(letter)
    ? 8
    : /[\u1fb3\u1fc3\u1ff3]/.test(letter)
      ? 9
      : 0;
  return String.fromCharCode(letter.charCodeAt(0) + shift);
}

export function upperCase(text: string): string {
  return NOT_ASCII.test(text) ? Array.from(text, upperLetter).join("") : text.toUpperCase();
}

export function lowerCase(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return Array.from(text, (letter) =>
    NEWLY_CASED.test(letter) ? letter : letter === "İ" ? "i" : letter.toLowerCase(),
  ).join("");
}

const DIGRAPHS = ["\u01c4\u01c5\u01c6", "\u01c7\u01c8\u01c9", "\u01ca\u01cb\u01cc", "\u01f1\u01f2\u01f3"];
const GEORGIAN = /[\u10d0-\u10ff]/;

/** A word starts after white space, or after any ASCII character but a letter, a digit or an underscore. */
export function titleCase(text: string): string {
  return text.replace(/(?<=^|\p{White_Space}|[^\w\u0080-\u{10ffff}])[^]/gu, (letter) =>
    GEORGIAN.test(letter) ? letter : (DIGRAPHS.find((forms) => forms.includes(letter))?.[1] ?? upperLetter(letter)),
  );
}
