import { error, SourceFile, type Result } from "@yuba/diagnostics";

/**
 * Reads UTF-8, or UTF-16 with a byte order mark, and drops the mark. Line endings stay as they are.
 * Any other encoding is an error, beside a best guess at the text.
 */
export function decodeText(bytes: Uint8Array, filename: string): Result<string> {
  const startsWith = (...mark: number[]): boolean => mark.every((byte, i) => bytes[i] === byte);
  const refuse = (cause: string, text = "", at = 0): Result<string> => {
    const subject = { file: new SourceFile(filename, text), start: at, end: Math.min(at + 1, text.length) };
    return {
      value: text,
      diagnostics: [error("Unsupported text encoding", `${cause} Save ${filename} as UTF-8.`, subject)],
    };
  };
  if (startsWith(0xff, 0xfe, 0, 0) || startsWith(0, 0, 0xfe, 0xff)) return refuse("The file is UTF-32.");
  const bigEndian = startsWith(0xfe, 0xff);
  const utf16 = bigEndian || startsWith(0xff, 0xfe);
  if (!utf16 && bytes.length >= 2 && (bytes[0] === 0 || bytes[1] === 0)) {
    return refuse("The file is binary, or UTF-16 with no byte order mark.");
  }
  // Node.js decodes big-endian UTF-16 only when it is built with ICU.
  const input = bigEndian ? Uint8Array.from(bytes, (_, i) => bytes[i ^ 1] ?? 0) : bytes;
  const encoding = utf16 ? "utf-16le" : "utf-8";
  try {
    return { value: new TextDecoder(encoding, { fatal: true }).decode(input), diagnostics: [] };
  } catch {
    const text = new TextDecoder(encoding).decode(input);
    const cause = utf16
      ? "The file starts as UTF-16, but is damaged here."
      : "This is not valid UTF-8. The file is probably in an older encoding, such as Windows-1252 or Latin-1.";
    return refuse(cause, text, Math.max(text.indexOf("\uFFFD"), 0));
  }
}
