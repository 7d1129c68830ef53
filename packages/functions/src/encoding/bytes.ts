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
