import { nestingChange, type TokenKind } from "../syntax/token.js";

/** A token on its way out. */
export interface Word {
  readonly kind: TokenKind;
  readonly text: string;
}

/** What a word asks of the gap on one side of it. Of the two words around a gap, the later wish in this list wins. */
const [APART, SNUG, PADDED, GLUED] = [0, 1, 2, 3];

const BEFORE: Partial<Record<TokenKind, number>> = {
  ")": SNUG,
  "]": SNUG,
  "close-sequence": SNUG,
  "}": PADDED,
  ".": GLUED,
  ",": GLUED,
  "...": GLUED,
  newline: GLUED,
  text: GLUED,
  "close-quote": GLUED,
  "close-heredoc": GLUED,
};

const AFTER: Partial<Record<TokenKind, number>> = {
  "(": SNUG,
  "[": SNUG,
  "${": SNUG,
  "%{": SNUG,
  "{": PADDED,
  ",": PADDED,
  ".": GLUED,
  "!": GLUED,
  text: GLUED,
  "open-quote": GLUED,
  "open-heredoc": GLUED,
};

/** Two kinds of word that have a wish together. */
const PAIRS = new Map<`${TokenKind} ${TokenKind}`, number>([
  ["name (", GLUED],
  ["name ::", GLUED],
  [":: name", GLUED],
  ["{ }", GLUED],
  ["${ {", PADDED],
  ["%{ {", PADDED],
  ["} close-sequence", PADDED],
  ["close-sequence ${", SNUG],
  ["close-sequence %{", SNUG],
]);

/** After these, a minus is a sign. `tofu fmt` does not count `=>` or the start of an interpolation among them. */
const AWAITS_OPERAND = /^([-+*/%<>!?:,([{]|[=!<>]?=|&&|\|\|)$/;

/** Whether a space goes before the word at an index, which is not the first of its line. */
export function hasSpaceBefore(line: readonly Word[], index: number): boolean {
  const [earlier, left, right] = [line[index - 2]?.kind, line[index - 1]!, line[index]!.kind];
  const isSign = left.kind === "-" && (!earlier || AWAITS_OPERAND.test(earlier));
  const isKeyword = left.kind === "name" && left.text === "in" && earlier === "name";
  const isIndex = right === "[" && (left.kind === "name" || left.kind === "number" || nestingChange(left.kind) < 0);
  const wish = Math.max(
    isSign ? GLUED : isKeyword ? PADDED : (AFTER[left.kind] ?? APART),
    isIndex ? SNUG : (BEFORE[right] ?? APART),
    PAIRS.get(`${left.kind} ${right}`) ?? APART,
  );
  return wish === APART || wish === PADDED;
}
