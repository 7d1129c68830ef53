import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { File } from "@google-cloud/storage";
import { LockedError, parseLockInfo, type Backend, type LockInfo, type StateStore } from "@yuba/state";
import { formatLock, noSuchLock } from "../locks.js";
import type { Settings } from "../settings.js";
import { contentsOf, storageFor } from "./client.js";

const STATE = ".tfstate";

export async function openGcs(settings: Settings): Promise<Backend> {
  const givenKey = settings.text("encryption_key", "GOOGLE_ENCRYPTION_KEY");
  const encryptionKey = givenKey ? Buffer.from(contentsOf(givenKey, settings), "base64") : undefined;
  const kmsKeyName = settings.text("kms_encryption_key", "GOOGLE_KMS_ENCRYPTION_KEY");
  if (encryptionKey && encryptionKey.length !== 32) throw new Error('"encryption_key" must be 32 bytes in base64');
  if (encryptionKey && kmsKeyName) throw new Error('"encryption_key" cannot be set together with "kms_encryption_key"');

  const bucket = (await storageFor(settings)).bucket(settings.text("bucket")!);
  const prefix = (settings.text("prefix") ?? "").replace(/^\/+/, "").replace(/[^/]$/, "$&/");
  const stateOf = (workspace: string): File =>
    bucket.file(posix.join(prefix, workspace + STATE), { encryptionKey, kmsKeyName });
  return {
    store: (workspace) => gcsStore(stateOf(workspace), () => bucket.file(posix.join(prefix, `${workspace}.tflock`))),
    async workspaces() {
      const [files] = await bucket.getFiles({ prefix, delimiter: "/" });
      return files
        .filter(({ name }) => name.endsWith(STATE))
        .map(({ name }) => posix.basename(name).slice(0, -STATE.length));
    },
    async deleteWorkspace(name) {
      await unless(404, stateOf(name).delete());
    },
  };
}

/** Turns a refusal with this status into nothing, unless it is the bucket that is missing. */
function unless<T>(status: number, work: Promise<T>): Promise<T | undefined> {
  return work.catch((cause: Error & { code?: unknown }) => {
    if (cause.code === status && !/bucket does not exist/i.test(cause.message)) return undefined;
    throw cause;
  });
}

/** The server checks the digest. The library's own check would delete the object if it failed. */
async function upload(file: File, bytes: Uint8Array, preconditionOpts?: { ifGenerationMatch: 0 }): Promise<true> {
  const metadata = { md5Hash: createHash("md5").update(bytes).digest("base64") };
  await file.save(Buffer.from(bytes), {
    resumable: false,
    validation: false,
    contentType: "application/json",
    metadata,
    preconditionOpts,
  });
  return true;
}

/** The lock is an object beside the state, and its id is that object's generation. */
function gcsStore(state: File, lockFile: () => File): StateStore {
  const id = `gs://${state.bucket.name}/${state.name}`;
  const path = `gs://${state.bucket.name}/${lockFile().name}`;

  async function currentLock(): Promise<{ generation: string; info: LockInfo | undefined } | undefined> {
    const file = lockFile();
    const generation = (await unless(404, file.getMetadata()))?.[0].generation;
    const content = generation && (await unless(404, file.bucket.file(file.name, { generation }).download()));
    return content ? { generation: String(generation), info: parseLockInfo(content[0].toString()) } : undefined;
  }

  return {
    id,
    async read() {
      // Unlike a download's, the failure of this request says whether it is the bucket that is missing.
      if (!(await unless(404, state.getMetadata()))) return undefined;
      const [bytes] = await state.download();
      return bytes.length > 0 ? bytes : undefined;
    },
    async write(bytes) {
      await upload(state, bytes);
    },
    async lock(info) {
      const file = lockFile();
      if (await unless(412, upload(file, Buffer.from(formatLock(info, path)), { ifGenerationMatch: 0 }))) {
        return String(file.metadata.generation);
      }
      const found = await currentLock();
      // If the answer to a first attempt was lost, the second finds our own lock.
      if (found?.info?.ID === info.ID) return found.generation;
      throw new LockedError(id, found?.info && { ...found.info, ID: found.generation });
    },
    async unlock(lockId) {
      const isGeneration = /^[1-9]\d*$/.test(lockId);
      if (!isGeneration || !(await unless(404, unless(412, lockFile().delete({ ifGenerationMatch: lockId })))))
        throw noSuchLock(id, lockId);
    },
  };
}
