import { error, SourceFile, type Result } from "@yuba/diagnostics";
import { scan } from "./syntax/scanner.js";
import type { Token } from "./syntax/token.js";

/**
 * Reads UTF-8, or UTF-16 with a byte order mark, and drops the mark. Line endings stay as they are.
 * Any other encoding is an error, beside a best guess at the text, except inside a comment.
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
  try {
    return { value: new TextDecoder(utf16 ? "utf-16le" : "utf-8", { fatal: true }).decode(input), diagnostics: [] };
  } catch {
    if (utf16) {
      const text = new TextDecoder("utf-16le").decode(input);
      return refuse("The file starts as UTF-16, but is damaged here.", text, Math.max(text.indexOf("\uFFFD"), 0));
    }
    const text = keepingStrayBytes(bytes);
    const strayIn = ({ kind, start, end }: Token): number =>
      kind === "comment" ? -1 : text.slice(start, end).search(STRAY);
    const token = scan(text, { comments: true }).find((one) => strayIn(one) >= 0);
    if (!token) return { value: text, diagnostics: [] };
    const cause =
      "This is not valid UTF-8. The file is probably in an older encoding, such as Windows-1252 or Latin-1.";
    return refuse(cause, text.replace(STRAY, "\uFFFD"), token.start + strayIn(token));
  }
}

/** Bytes that are not UTF-8 are held as lone surrogates, which no text has. */
const STRAY_BASE = 0xdc00;
const STRAY = /([\udc80-\udcff]+)/gu;

/** Decodes each run of bytes above ASCII by itself. */
function keepingStrayBytes(bytes: Uint8Array): string {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const singly = Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : STRAY_BASE + byte)).join("");
  return singly.replace(STRAY, (run: string, _, at: number) => {
    try {
      return decoder.decode(bytes.subarray(at, at + run.length));
    } catch {
      return run;
    }
  });
}

/** A text as UTF-8, with the other bytes that `decodeText` found in its comments put back. */
export function encodeText(text: string): Uint8Array {
  const encoder = new TextEncoder();
  const parts = text.split(STRAY);
  if (parts.length === 1) return encoder.encode(text);
  return Uint8Array.from(
    parts.flatMap((part, at) =>
      at % 2 === 0 ? [...encoder.encode(part)] : Array.from(part, (one) => one.charCodeAt(0) - STRAY_BASE),
    ),
  );
}
