import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { S3 } from "@aws-sdk/client-s3";
import { LockedError, parseLockInfo, type Backend, type StateStore } from "@yuba/state";
import { connectAws } from "../aws/connect.js";
import { formatLock, noSuchLock, withoutLock } from "../locks.js";
import { missingBucket } from "../missing-bucket.js";
import type { Settings } from "../settings.js";
import { Bucket, type LockSlot } from "./bucket.js";
import { keyOf, prefixOf } from "./keys.js";
import type { LockTable } from "./table.js";

const [DIGEST_TRIES, DIGEST_PAUSE_MS] = [4, 1000];
const md5 = (bytes: Uint8Array): string => createHash("md5").update(bytes).digest("hex");

export async function openS3(settings: Settings): Promise<Backend> {
  const region = settings.text("region");
  if (
    region &&
    !settings.flag("skip_region_validation") &&
    !/^([a-z]{2,4}(-[a-z]+)+-\d+|aws(-[a-z]+)*-global)$/.test(region)
  ) {
    throw new Error(`"${region}" is not an AWS region. For another provider's, set "skip_region_validation"`);
  }
  const aws = await connectAws(settings);
  const options = await aws.options("s3");
  const checksums = settings.flag("skip_s3_checksum") ? "WHEN_REQUIRED" : "WHEN_SUPPORTED";
  const client = new S3({
    ...options,
    forcePathStyle: settings.flag("use_path_style") ?? settings.flag("force_path_style"),
    requestChecksumCalculation: checksums,
    responseChecksumValidation: checksums,
  });
  client.middlewareStack.add(
    (next) => (input) =>
      next(input).catch((cause: Error) => {
        if (cause.name === "NoSuchBucket") cause.message = missingBucket(settings.text("bucket")!);
        throw cause;
      }),
    { step: "initialize" },
  );
  const bucket = new Bucket(client, settings);
  const tableName = settings.text("dynamodb_table");
  const table = tableName
    ? new (await import("./table.js")).LockTable(tableName, await aws.options("dynamodb"))
    : undefined;

  const key = settings.text("key")!;
  const prefix = prefixOf(settings);
  const place = options.endpoint ? ` at ${new URL(options.endpoint).host}` : "";

  return {
    store: (workspace) =>
      s3Store({ bucket, table, key: keyOf(settings, workspace), place, lockFile: settings.flag("use_lockfile") }),
    async workspaces() {
      const start = prefix && `${prefix}/`;
      const names = (await bucket.list(start)).map((found) => /^([^/]+)\/(.*)$/s.exec(found.slice(start.length)));
      return names.flatMap((parts) => (parts?.[2] === key ? [parts[1]!] : []));
    },
    async deleteWorkspace(name) {
      await table?.setDigest(`${bucket.name}/${keyOf(settings, name)}`, undefined);
      await bucket.delete(keyOf(settings, name));
    },
    close: () => aws.close(),
  };
}

interface StoreParts {
  readonly bucket: Bucket;
  readonly table: LockTable | undefined;
  readonly key: string;
  readonly place: string;
  readonly lockFile: boolean | undefined;
}

function s3Store({ bucket, table, key, place, lockFile }: StoreParts): StateStore {
  const path = `${bucket.name}/${key}`;
  const id = `s3://${path}${place}`;
  const slots: LockSlot[] = [
    ...(lockFile ? [bucket.lockSlot(`${key}.tflock`)] : []),
    ...(table ? [table.lockSlot(path)] : []),
  ];

  /** Gives the id of the lock that the slot held, which stays if it is another. */
  async function release(slot: LockSlot, lockId: string): Promise<string | undefined> {
    const text = (await slot.read()) ?? "";
    const heldId = parseLockInfo(text)?.ID;
    if (heldId === lockId) await slot.remove(text);
    return heldId;
  }

  const store: StateStore = {
    id,
    async read() {
      for (let attempt = 1; ; attempt++) {
        const bytes = await bucket.get(key);
        const expected = await table?.digest(path);
        if (!expected || (bytes && md5(bytes) === expected)) return bytes;
        if (attempt === DIGEST_TRIES) {
          const remedy = bytes ? `set its Digest to ${md5(bytes)}` : "delete that item";
          throw new Error(
            `it does not match the item "${path}-md5" in the DynamoDB table. If what is in the bucket is right, ${remedy}`,
          );
        }
        await sleep(DIGEST_PAUSE_MS);
      }
    },
    async write(bytes) {
      // With no digest any state is accepted, so a crash between the steps leaves a readable one.
      // A table that is down must not keep the state from being saved.
      await table?.setDigest(path, undefined).catch(() => {});
      await bucket.put(key, bytes, "state_tags");
      await table?.setDigest(path, md5(bytes)).catch(() => {});
    },
    async lock(info) {
      try {
        for (const slot of slots) {
          if (await slot.claim(formatLock(info, path))) continue;
          const holder = parseLockInfo((await slot.read()) ?? "");
          // If the answer to a first attempt was lost, the second finds our own lock.
          if (holder?.ID !== info.ID) throw new LockedError(id, holder);
        }
        return info.ID;
      } catch (cause) {
        if (slots.length > 1) await release(slots[0]!, info.ID).catch(() => {});
        throw cause;
      }
    },
    async unlock(lockId) {
      const outcomes = await Promise.allSettled(slots.map((slot) => release(slot, lockId)));
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
      // The holder may have used only one of the two kinds of lock.
      const held = outcomes.map((outcome) => (outcome.status === "fulfilled" ? outcome.value : undefined));
      if (!held.includes(lockId)) throw noSuchLock(id, lockId, held.find(Boolean));
    },
  };
  return slots.length > 0 ? store : withoutLock(store, 'neither "use_lockfile" nor "dynamodb_table" is set');
}
