import { isUtf8 } from "node:buffer";
import { fail } from "../define.js";

export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Standard, padded Base64, in which only line breaks are ignored. Node.js's own decoder accepts anything. */
export function parseBase64(text: string): Buffer | undefined {
  const digits = text.replace(/[\r\n]/g, "");
  const valid = digits.length % 4 === 0 && !/[^A-Za-z0-9+/]/.test(digits.replace(/==?$/, ""));
  return valid ? Buffer.from(digits, "base64") : undefined;
}

export function base64Argument(text: string): Buffer {
  return parseBase64(text) ?? fail("is not valid Base64", 0);
}

/** Keeps a byte order mark. Gives nothing for bytes that are not UTF-8. */
export function utf8Text(bytes: Uint8Array): string | undefined {
  return isUtf8(bytes) ? asBuffer(bytes).toString("utf8") : undefined;
}

/** Each byte that is not part of a character becomes one U+FFFD, as in Go. */
export function lossyText(bytes: Buffer): string {
  const sequence = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;
  const decode = (run: string): string => utf8Text(Buffer.from(run, "latin1")) ?? "\ufffd".repeat(run.length);
  return utf8Text(bytes) ?? bytes.toString("latin1").replace(sequence, decode);
}
