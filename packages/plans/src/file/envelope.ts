// A plan file is the line `yuba-plan VERSION LENGTH CRC32`, then LENGTH bytes: one JSON record on each line.
import type { Steps } from "@yuba/dag";
import { DiagnosticError, error } from "@yuba/diagnostics";
import { buf as crc32 } from "crc-32";

const FORMAT_VERSION = 2;
const MAGIC = "yuba-plan ";
const ZIP_MAGIC = "PK\x03\x04";
const HEADER = /^yuba-plan (\d+) (\d+) ([0-9a-f]{8})\n/;
const NEWLINE = 0x0a;
/** Records are converted in batches of about this many characters, which are small enough to be collected young. */
const BATCH = 1 << 16;

const opening = (bytes: Uint8Array): string => String.fromCharCode(...bytes.subarray(0, 64));

/** Whether the bytes are meant as a saved plan, Yuba's or OpenTofu's, rather than as a state. */
export function isPlanFile(bytes: Uint8Array): boolean {
  const start = opening(bytes);
  return start.startsWith(MAGIC) || start.startsWith(ZIP_MAGIC);
}

/** The head holds tables that the other records fill, so it is asked for last. */
export function* seal(head: () => string, records: Iterable<string>): Steps<Uint8Array> {
  const encoder = new TextEncoder();
  const batches: Uint8Array[] = [];
  let text = "";
  for (const record of records) {
    text += `${record}\n`;
    if (text.length < BATCH) continue;
    batches.push(encoder.encode(text));
    text = "";
    yield;
  }
  batches.push(encoder.encode(text));
  batches.unshift(encoder.encode(`${head()}\n`));
  const length = batches.reduce((sum, batch) => sum + batch.length, 0);
  const header = encoder.encode(`${MAGIC}${FORMAT_VERSION} ${length} ${checksum(batches)}\n`);
  const bytes = new Uint8Array(header.length + length);
  let at = 0;
  for (const part of [header, ...batches]) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

export function unseal(bytes: Uint8Array, name: string): string[] {
  const body = checkedBody(bytes, name);
  const decoder = new TextDecoder();
  const records: string[] = [];
  for (let at = 0; at < body.length;) {
    const end = body.indexOf(NEWLINE, at + BATCH) + 1 || body.length;
    for (const line of decoder.decode(body.subarray(at, end - 1)).split("\n")) records.push(line);
    at = end;
  }
  return records;
}

function checkedBody(bytes: Uint8Array, name: string): Uint8Array {
  const start = opening(bytes);
  if (start.startsWith(ZIP_MAGIC)) {
    throw unreadable(
      `${name} is a zip archive, as the plans of OpenTofu and Terraform are. Yuba's plans have a format of their own: use the program that wrote this one, or make a new plan with Yuba.`,
    );
  }
  if (!start.startsWith(MAGIC)) throw unreadable(`${name} is not a plan file. Write one with "yuba plan -out=FILE".`);
  const version = parseInt(start.slice(MAGIC.length), 10);
  if (version > FORMAT_VERSION) {
    throw unreadable(
      `${name} has plan format ${version}, and this release of Yuba reads up to ${FORMAT_VERSION}. Upgrade Yuba, or make a new plan.`,
    );
  }
  const [header, , length, sum] = HEADER.exec(start) ?? [];
  if (!header || version < 1) throw damaged(name, "its first line is malformed");
  const body = bytes.subarray(header.length);
  if (body.length < Number(length)) throw damaged(name, "it is cut short");
  if (body.length > Number(length) || checksum([body]) !== sum) throw damaged(name, "its checksum does not match");
  return body;
}

export function damaged(name: string, why: string): DiagnosticError {
  return unreadable(`${name} is damaged: ${why}. Make a new plan.`);
}

function unreadable(detail: string): DiagnosticError {
  return new DiagnosticError({ ...error("Cannot read the plan file", detail), code: "unreadable-plan" });
}

function checksum(parts: readonly Uint8Array[]): string {
  return (parts.reduce((crc, part) => crc32(part, crc), 0) >>> 0).toString(16).padStart(8, "0");
}
