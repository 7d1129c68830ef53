// A plan of many roots is the line `yuba-roots-plan VERSION SHA256`, a line of JSON that lists the roots, and then each
// root's part: a line of JSON with its links, and its own plan file.
//
// A reader's plan holds the outputs of the roots that it reads, so its own encryption is not enough. Each root that
// encrypts its plans gets a random share, which is stored under its own cipher. A part is sealed with a key made from
// its root's share and the keys of the roots that it reads, and so opens only for one who can open all of those.
import { createHash, randomUUID } from "node:crypto";
import { DiagnosticError, errorOf, warningOf } from "@yuba/diagnostics";
import { sealOf } from "@yuba/state";
import * as v from "valibot";
import type { Fleet } from "./fleet.js";
import type { RootPlan, RootsProposal } from "./model.js";
import { outcomeOf } from "./report.js";

type Contents = Pick<RootsProposal, "mode" | "roots" | "gaps">;

const FORMAT_VERSION = 1;
const MAGIC = "yuba-roots-plan ";

const LISTING = v.object({
  mode: v.picklist(["normal", "destroy", "refresh-only"]),
  gaps: v.array(v.object({ summary: v.string(), detail: v.string() })),
  roots: v.array(
    v.object({ name: v.string(), reads: v.array(v.string()), length: v.number(), share: v.optional(v.string()) }),
  ),
});
const LINKS = v.array(v.tuple([v.string(), v.string()]));

const digest = (content: Uint8Array | string): string => createHash("sha256").update(content).digest("hex");
const jsonLine = (data: unknown): Buffer => Buffer.from(`${JSON.stringify(data)}\n`);
const unreadable = (detail: string): DiagnosticError =>
  new DiagnosticError(errorOf("unreadable-plan", "Cannot read the plan file", detail));

function firstLine(bytes: Buffer): [line: string, rest: Buffer] {
  const end = bytes.indexOf("\n");
  return [bytes.toString("utf8", 0, Math.max(end, 0)), bytes.subarray(end + 1)];
}

/** Nothing if neither the root nor any that it reads is encrypted. */
function keyOf(
  share: string | undefined,
  reads: readonly string[],
  keys: ReadonlyMap<string, string | undefined>,
): string | undefined {
  const parts = [share, ...reads.map((root) => keys.get(root))];
  return parts.some(Boolean) ? digest(JSON.stringify(parts)) : undefined;
}

/** Whether the bytes are meant as a plan of many roots. */
export function isRootsPlan(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, MAGIC.length)) === MAGIC;
}

export async function encodeRootsPlan(fleet: Fleet, { mode, roots, gaps }: Contents): Promise<Uint8Array> {
  const listing: v.InferOutput<typeof LISTING> = {
    mode,
    gaps: gaps.map(({ summary, detail }) => ({ summary, detail })),
    roots: [],
  };
  const keys = new Map<string, string | undefined>();
  const parts: Uint8Array[] = [];
  for (const { name, reads, links, proposal } of roots) {
    const { ok, value: cipher, diagnostics } = await fleet.engine(name).planCipher();
    if (!ok) throw new DiagnosticError(diagnostics);
    const share = cipher && !cipher.writesPlain ? randomUUID() : undefined;
    const key = keyOf(share, reads, keys);
    keys.set(name, key);
    const plain = Buffer.concat([jsonLine([...links]), await proposal.save()]);
    const part = key ? sealOf(key).close(plain) : plain;
    const stored = share && Buffer.from(await cipher!.encrypt(Buffer.from(JSON.stringify(share)))).toString("base64");
    listing.roots.push({ name, reads: [...reads], length: part.length, share: stored });
    parts.push(part);
  }
  const body = Buffer.concat([jsonLine(listing), ...parts]);
  return Buffer.concat([Buffer.from(`${MAGIC}${FORMAT_VERSION} ${digest(body)}\n`), body]);
}

export async function decodeRootsPlan(fleet: Fleet, bytes: Uint8Array, file: string): Promise<Contents> {
  if (!isRootsPlan(bytes))
    throw unreadable(`${file} is not a plan of many roots. Write one with "yuba plan -recursive -out=FILE".`);
  const [header, body] = firstLine(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const [version, sum] = header.slice(MAGIC.length).split(" ");
  if (Number(version) > FORMAT_VERSION)
    throw unreadable(
      `${file} has format ${Number(version)}, and this release of Yuba reads up to ${FORMAT_VERSION}. Upgrade Yuba, or make a new plan.`,
    );
  const damaged = unreadable(`${file} is damaged. Make a new plan.`);
  if (sum !== digest(body)) throw damaged;
  const leading = <T>(schema: v.GenericSchema<unknown, T>, from: Buffer): [T, Buffer] => {
    const [line, rest] = firstLine(from);
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), line);
    if (!parsed.success) throw damaged;
    return [parsed.output, rest];
  };

  const [listing, parts] = leading(LISTING, body);
  const keys = new Map<string, string | undefined>();
  const roots: RootPlan[] = [];
  let at = 0;
  for (const { name, reads, length, share } of listing.roots) {
    if (keys.has(name) || !reads.every((root) => keys.has(root))) throw damaged;
    const key = keyOf(share && (await openShare(fleet, name, share, file)), reads, keys);
    keys.set(name, key);
    const part = parts.subarray(at, (at += length));
    const plain = key ? sealOf(key).open(part) : part;
    if (!plain) throw damaged;
    const [links, own] = leading(LINKS, plain);
    const proposal = fleet.report.need(name, await fleet.engine(name).loadPlan(own, file));
    roots.push({ name, reads, links: new Map(links), proposal });
  }
  return {
    mode: listing.mode,
    roots,
    gaps: listing.gaps.map(({ summary, detail }) => warningOf("incomplete-plan", summary, detail)),
  };
}

async function openShare(fleet: Fleet, root: string, share: string, file: string): Promise<string> {
  const cipher = fleet.report.need(root, await fleet.engine(root).planCipher());
  const opened = await outcomeOf(async () => {
    if (!cipher) throw unreadable(`Its part of ${file} is encrypted, and it has no encryption configured for plans.`);
    return JSON.parse(Buffer.from((await cipher.decrypt(Buffer.from(share, "base64"))).plain).toString()) as string;
  });
  return fleet.report.need(root, opened);
}
