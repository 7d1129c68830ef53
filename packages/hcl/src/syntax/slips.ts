export interface Slip {
  readonly summary: string;
  readonly detail: string;
}

const HINTS: Readonly<Record<string, string>> = {
  "'": 'Strings take double quotes (") and never single ones.',
  "`": 'Strings take double quotes ("). For text of several lines, use a heredoc such as <<EOT.',
  ";": "A semicolon ends nothing here. Put each argument on a line of its own, and commas between a list's items.",
  "&": 'There is no "&" operator. For "and", write "&&".',
  "|": 'There is no "|" operator. For "or", write "||".',
  "^": 'There is no "^" operator. For a power, use the pow function.',
  "~": 'There is no "~" operator. For "not", write "!".',
  $: 'Only a string can hold "${ ... }". Outside one, write the expression by itself.',
  "\\": "A backslash has meaning only inside a quoted string. To continue an expression on the next line, put it in parentheses.",
  "\r": "This is a carriage return with no line feed after it. Save the file with LF or CRLF line endings.",
  "\0": "This is a NUL character, so the file is probably UTF-16 with no byte order mark. Save it as UTF-8.",
};

/** Names what a character that the syntax has no use for was probably meant to be. */
export function describeCharacter(character: string): Slip {
  const code = `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  const invalid = (detail: string): Slip => ({ summary: "Invalid character", detail });
  if (/[\u2018-\u201f\u00ab\u00bb\uff02]/.test(character)) {
    return {
      summary: "Curly quote",
      detail: `${character} (${code}) is a curly quote, as word processors and web pages write them. Replace it with a straight quote (").`,
    };
  }
  if (/\p{Zs}/u.test(character)) {
    const name = /[\u00a0\u2007\u202f]/.test(character) ? "a no-break space" : "a special space";
    return invalid(`This is ${name} (${code}), which often comes with pasted text. Replace it with an ordinary space.`);
  }
  if (/[\u2010-\u2015\u2212]/.test(character)) {
    return invalid(`${character} (${code}) is a typographic dash. Replace it with a hyphen (-).`);
  }
  if (Object.hasOwn(HINTS, character)) return invalid(HINTS[character]!);
  if (character === "\uFEFF") return invalid("This is a byte order mark in the middle of the text. Delete it.");
  if (/\p{C}|\p{Z}/u.test(character)) return invalid(`This is an invisible character (${code}). Delete it.`);
  return invalid(
    `${character} (${code}) has no meaning outside a string or a comment. Remove it, or put the text in quotes.`,
  );
}
