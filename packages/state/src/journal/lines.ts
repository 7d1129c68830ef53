// The journal's file: lines that each start with their own checksum, so that a torn one is known for what it is.
import { join } from "node:path";
import { DiagnosticError, error } from "@yuba/diagnostics";
import type { Cipher } from "../cipher.js";
import { reasonOf } from "../failure.js";
import { FormatError } from "../format/json.js";
import { ResourceReader } from "../format/read-resources.js";
import { decodeText } from "../format/read.js";
import { crc32, toHex } from "./checksum.js";
import { JOURNAL_VERSION, readGroup, type Header, type JournalRecord } from "./records.js";

const [NEWLINE, OPEN_OBJECT] = [0x0a, 0x7b];
const PREFIX_LENGTH = "01234567 ".length;

export function journalPath(directory: string, storeId: string): string {
  const readable = storeId.replace(/[^\w.-]+/g, "_").slice(-60);
  return join(directory, `${readable}-${toHex(crc32(Buffer.from(storeId)))}.journal`);
}

export function toLine(payload: string): Buffer {
  const line = Buffer.from(`00000000 ${payload}\n`);
  line.write(toHex(crc32(line.subarray(PREFIX_LENGTH, -1))));
  return line;
}

export async function toEncryptedLine(payload: string, cipher: Cipher): Promise<Buffer> {
  return toLine(Buffer.from(await cipher.encrypt(Buffer.from(payload))).toString("base64"));
}

export interface JournalContent {
  /** Absent if it is damaged. */
  readonly header: Header | undefined;
  /** The records up to the first damaged line. */
  readonly records: readonly JournalRecord[];
  /** What could be read after a damaged line; absent if none is damaged. */
  readonly beyondDamage: readonly JournalRecord[] | undefined;
}

/** Each line's payload, or nothing for a damaged one. A last line with no end was never confirmed, and is left out. */
function* payloads(bytes: Buffer): Generator<Buffer | undefined> {
  for (let start = 0, end: number; (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
    const payload = bytes.subarray(start + PREFIX_LENGTH, end);
    const whole = bytes.toString("latin1", start, start + PREFIX_LENGTH) === `${toHex(crc32(payload))} `;
    yield whole ? payload : undefined;
  }
}

function refuse(path: string, why: string): never {
  const detail = `${path} holds the results of an interrupted apply, but ${why}. To go on without what it knows, move it elsewhere.`;
  throw new DiagnosticError(error("Cannot read the state's journal", detail));
}

async function decrypt(payload: Buffer, cipher: Cipher | undefined, path: string): Promise<Uint8Array> {
  if (!cipher) refuse(path, "it is encrypted. Put back the encryption block that the apply had");
  try {
    return (await cipher.decrypt(Buffer.from(payload.toString("latin1"), "base64"))).plain;
  } catch (cause) {
    refuse(path, `it cannot be decrypted (${reasonOf(cause)}). Add the key that the apply had as a fallback`);
  }
}

export async function readJournal(bytes: Buffer, cipher: Cipher | undefined, path: string): Promise<JournalContent> {
  const lines = [...payloads(bytes)];
  const header = lines[0] && (JSON.parse(lines[0].toString()) as Header);
  if (header && header.journal !== JOURNAL_VERSION) {
    refuse(path, `it is in format ${header.journal}. Run the release of Yuba that wrote it`);
  }
  const reader = new ResourceReader();
  const records: JournalRecord[] = [];
  let beyondDamage: JournalRecord[] | undefined = lines.length > 0 && !header ? [] : undefined;
  for (const payload of lines.slice(1)) {
    try {
      if (!payload) throw new FormatError("a line's checksum is wrong");
      const plain = payload[0] === OPEN_OBJECT ? payload : await decrypt(payload, cipher, path);
      for (const record of readGroup(decodeText(plain), reader)) (beyondDamage ?? records).push(record);
    } catch (cause) {
      if (!(cause instanceof FormatError)) throw cause;
      beyondDamage ??= [];
    }
  }
  return { header, records, beyondDamage };
}
