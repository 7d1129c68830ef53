/** A pattern that JavaScript's engine runs with the same results as RE2. */
export interface NativePattern {
  readonly expression: RegExp;
  /** One for each group; empty if it has no name. */
  readonly names: readonly string[];
  /** Up to this length of text, backtracking cannot take long. */
  readonly longestText: number;
}

/** The most paths that one search may have to try. */
const STEP_BUDGET = 2e6;
const SPACES = "\\t\\n\\f\\r ";

const PUNCTUATION = /[!-/:-@[-`{-~]/.source;
const MEMBER = `(?:[0-9]-[0-9]|[a-z]-[a-z]|[A-Z]-[A-Z]|(?:\\\\[dwsnrt]|\\\\${PUNCTUATION}|[ -,.-Z^-~])(?!-[^\\]]))`;
const ATOM = `\\[(?:\\^|(?!\\^))-?${MEMBER}+-?\\]|\\\\[dwsDWSnrt]|\\\\${PUNCTUATION}|[ -#%-',-./0-9:->@-Z_-z~]`;
const COUNT = "(?:0|[1-9]\\d{0,2})";
const TOKEN = `(${ATOM})((?:[*+?]|\\{${COUNT}(?:,${COUNT}?)?\\})\\??)?|\\(\\?P?<(\\w+)>|\\(\\?:|[()|^$]|\\\\b`;

/**
 * Accepts only ASCII patterns with no flags, in which a repetition applies to one character and never to a group:
 * that is where the two engines can disagree, and where backtracking can be exponential.
 */
export function nativePattern(pattern: string): NativePattern | undefined {
  const tokens = new RegExp(TOKEN, "y");
  const names: string[] = [];
  let [source, choices, loops] = ["", 1, 0];
  while (tokens.lastIndex < pattern.length) {
    const [token, atom, repeat = "", name] = tokens.exec(pattern) ?? [];
    if (token === undefined) return undefined;
    if (token === "(" || name) names.push(name ?? "");
    if (token === "|" || repeat.startsWith("?")) choices *= 2;
    else if (/^[*+]|,/.test(repeat)) loops++;
    source += atom ? translateAtom(atom) + repeat : name ? "(" : token;
  }
  if (choices > 1024) return undefined;
  try {
    const longestText = loops === 0 ? Infinity : (STEP_BUDGET / choices) ** (1 / (loops + 1));
    return { expression: new RegExp(source, "gu"), names, longestText };
  } catch {
    // The other engine says what is wrong with it.
    return undefined;
  }
}

function translateAtom(atom: string): string {
  if (atom === ".") return "[^\\n]";
  if (atom === "\\s" || atom === "\\S") return `[${atom === "\\S" ? "^" : ""}${SPACES}]`;
  return atom.replace(/\\(.)/g, (escape, character: string) =>
    character === "s" ? SPACES : /[a-z]/i.test(character) ? escape : `\\x${character.charCodeAt(0).toString(16)}`,
  );
}
