const [QUOTE, BACKSLASH, COMMA, COLON, SPACE, NEWLINE] = [0x22, 0x5c, 0x2c, 0x3a, 0x20, 0x0a];
const opens = (byte: number | undefined): boolean => byte === 0x7b || byte === 0x5b;
const closes = (byte: number | undefined): boolean => byte === 0x7d || byte === 0x5d;

/** Lays out compact JSON with two spaces to a level. It parses nothing, so no digit changes and no depth is too great. */
export function indented(compact: Uint8Array): Uint8Array {
  let length = 0;
  layOut(compact, () => length++);
  const bytes = Buffer.allocUnsafe(length);
  let at = 0;
  layOut(compact, (byte) => (bytes[at++] = byte));
  return bytes;
}

function layOut(compact: Uint8Array, put: (byte: number) => void): void {
  let depth = 0;
  let quoted = false;
  const newLine = (): void => {
    put(NEWLINE);
    for (let column = 0; column < 2 * depth; column++) put(SPACE);
  };
  for (let at = 0; at < compact.length; at++) {
    const byte = compact[at]!;
    if (!quoted && closes(byte) && !opens(compact[at - 1])) {
      depth--;
      newLine();
    }
    put(byte);
    if (byte === QUOTE) quoted = !quoted;
    else if (quoted) {
      if (byte === BACKSLASH) put(compact[++at]!);
    } else if (byte === COLON) put(SPACE);
    else if (byte === COMMA) newLine();
    else if (opens(byte) && !closes(compact[at + 1])) {
      depth++;
      newLine();
    }
  }
}
