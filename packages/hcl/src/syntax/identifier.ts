const IDENTIFIER = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;

/** Where the identifier that starts at an offset ends; the offset itself if none starts there. */
export function identifierEnd(text: string, start: number): number {
  let at = start;
  let code = text.charCodeAt(at);
  if (isAsciiLetter(code)) {
    do code = text.charCodeAt(++at);
    while (isAsciiLetter(code) || isDigit(code) || code === 0x2d);
  }
  if (!(code > 0x7f)) return at;
  IDENTIFIER.lastIndex = start;
  return IDENTIFIER.test(text) ? IDENTIFIER.lastIndex : start;
}

/** Whether text can be written without quotes as a name. */
export function isIdentifier(text: string): boolean {
  return text !== "" && identifierEnd(text, 0) === text.length;
}

export function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

function isAsciiLetter(code: number): boolean {
  return (code >= 0x61 && code <= 0x7a) || (code >= 0x41 && code <= 0x5a) || code === 0x5f;
}
