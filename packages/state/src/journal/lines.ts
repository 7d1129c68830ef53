// The journal's file: lines that each start with their own checksum, so that a torn one is known for what it is.
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import type { Cipher } from "../cipher.js";
import { reasonOf } from "../failure.js";
import { FormatError } from "../format/json.js";
import { ResourceReader } from "../format/read-resources.js";
import { decodeText } from "../format/read.js";
import { sealOf } from "../seal.js";
import { checksumOf } from "./checksum.js";
import { JOURNAL_VERSION, readGroup, type Header, type JournalRecord } from "./records.js";

const [NEWLINE, OPEN_OBJECT, SEALED] = [0x0a, 0x7b, "!"];
const PREFIX_LENGTH = "01234567 ".length;

export function toLine(payload: string): Buffer {
  const line = Buffer.from(`00000000 ${payload}\n`);
  line.write(checksumOf(line.subarray(PREFIX_LENGTH, -1)));
  return line;
}

/** Turns a group of records into a line's payload. */
export type Encoder = (group: string) => string | Promise<string>;

export function encrypting(cipher: Cipher): Encoder {
  return async (group) => Buffer.from(await cipher.encrypt(Buffer.from(group))).toString("base64");
}

export function sealing(lineage: string): Encoder {
  const seal = sealOf(lineage);
  return (group) => SEALED + seal.close(Buffer.from(group)).toString("base64");
}

export interface JournalContent {
  /** Absent if it is damaged. */
  readonly header: Required<Header> | undefined;
  /** The records up to the first line that is damaged, or sealed for another state. */
  readonly records: readonly JournalRecord[];
  /** What could be read after that line; absent if there is none. */
  readonly beyondDamage: readonly JournalRecord[] | undefined;
}

/** Each line's payload, or nothing for a damaged one. A last line with no end was never confirmed, and is left out. */
function* payloads(bytes: Buffer): Generator<Buffer | undefined> {
  for (let start = 0, end: number; (end = bytes.indexOf(NEWLINE, start)) >= 0; start = end + 1) {
    const payload = bytes.subarray(start + PREFIX_LENGTH, end);
    const whole = bytes.toString("latin1", start, start + PREFIX_LENGTH) === `${checksumOf(payload)} `;
    yield whole ? payload : undefined;
  }
}

function refuse(path: string, why: string): never {
  const detail = `${path} holds the results of an interrupted apply, but ${why}. To go on without what it knows, move it elsewhere.`;
  throw new DiagnosticError(errorOf("journal-failed", "Cannot read the state's journal", detail));
}

async function decrypt(payload: string, cipher: Cipher | undefined, path: string): Promise<Uint8Array> {
  if (!cipher) refuse(path, "it is encrypted. Put back the encryption block that the apply had");
  try {
    return (await cipher.decrypt(Buffer.from(payload, "base64"))).plain;
  } catch (cause) {
    refuse(path, `it cannot be decrypted (${reasonOf(cause)}). Add the key that the apply had as a fallback`);
  }
}

/** `lineage` is the stored state's. */
export async function readJournal(
  bytes: Buffer,
  path: string,
  cipher: Cipher | undefined,
  lineage = "",
): Promise<JournalContent> {
  const lines = [...payloads(bytes)];
  const header = lines[0] && { lineage, ...(JSON.parse(lines[0].toString()) as Header) };
  if (header && header.journal !== 1 && header.journal !== JOURNAL_VERSION) {
    refuse(path, `it is in format ${header.journal}. Run the release of Yuba that wrote it`);
  }
  const seal = sealOf(lineage);
  const decode = async (payload: Buffer): Promise<Uint8Array | undefined> => {
    if (payload[0] === OPEN_OBJECT) return payload;
    const text = payload.toString("latin1");
    return text.startsWith(SEALED) ? seal.open(Buffer.from(text.slice(1), "base64")) : decrypt(text, cipher, path);
  };
  const reader = new ResourceReader();
  const records: JournalRecord[] = [];
  let beyondDamage: JournalRecord[] | undefined = lines.length > 0 && !header ? [] : undefined;
  for (const payload of lines.slice(1)) {
    try {
      const plain = payload && (await decode(payload));
      if (!plain) throw new FormatError("a line cannot be read");
      for (const record of readGroup(decodeText(plain), reader)) (beyondDamage ?? records).push(record);
    } catch (cause) {
      if (!(cause instanceof FormatError)) throw cause;
      beyondDamage ??= [];
    }
  }
  return { header, records, beyondDamage };
}
