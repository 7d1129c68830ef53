import { createHash } from "node:crypto";
import { posix } from "node:path";
import { LockedError, parseLockInfo, type Backend, type StateStore } from "@yuba/state";
import { formatLock, noSuchLock } from "../locks.js";
import type { Settings } from "../settings.js";
import { Bucket, type Extras } from "./bucket.js";

const STATE = ".tfstate";

export async function openGcs(settings: Settings): Promise<Backend> {
  const encryption = encryptionOf(settings);
  const client = settings.httpClient();
  const bucket = await Bucket.open(settings, client);
  const prefix = (settings.text("prefix") ?? "").replace(/^\/+/, "").replace(/[^/]$/, "$&/");
  const nameOf = (workspace: string, suffix: string): string => posix.join(prefix, workspace + suffix);
  return {
    store: (workspace) => gcsStore(bucket, nameOf(workspace, STATE), nameOf(workspace, ".tflock"), encryption),
    workspaces: async () =>
      (await bucket.list(prefix)).flatMap((name) =>
        name.endsWith(STATE) ? posix.basename(name).slice(0, -STATE.length) : [],
      ),
    async deleteWorkspace(name) {
      await bucket.delete(nameOf(name, STATE));
    },
    close: () => client.close(),
  };
}

function encryptionOf(settings: Settings): Extras {
  const given = settings.textOrContents("encryption_key", "GOOGLE_ENCRYPTION_KEY");
  const kmsKeyName = settings.text("kms_encryption_key", "GOOGLE_KMS_ENCRYPTION_KEY");
  if (!given) return { query: { kmsKeyName } };
  const key = Buffer.from(given, "base64");
  if (key.length !== 32) throw new Error('"encryption_key" must be 32 bytes in base64');
  if (kmsKeyName) throw new Error('"encryption_key" cannot be set together with "kms_encryption_key"');
  return {
    headers: {
      "x-goog-encryption-algorithm": "AES256",
      "x-goog-encryption-key": key.toString("base64"),
      "x-goog-encryption-key-sha256": createHash("sha256").update(key).digest("base64"),
    },
  };
}

/** The lock is an object beside the state, and its id is that object's generation. */
function gcsStore(bucket: Bucket, state: string, lock: string, encryption: Extras): StateStore {
  const id = `gs://${bucket.name}/${state}`;
  return {
    id,
    async read() {
      // Unlike a download's, the failure of this request says whether it is the bucket that is missing.
      if (!(await bucket.generationOf(state))) return undefined;
      const bytes = await bucket.download(state, { headers: encryption.headers });
      if (!bytes) throw new Error("the object is listed, but its content was not found");
      return bytes.length > 0 ? bytes : undefined;
    },
    async write(bytes) {
      await bucket.upload(state, bytes, encryption);
    },
    async lock(info) {
      const description = Buffer.from(formatLock(info, `gs://${bucket.name}/${lock}`));
      const taken = await bucket.upload(lock, description, { query: { ifGenerationMatch: "0" } });
      if (taken) return taken;
      const generation = await bucket.generationOf(lock);
      if (!generation) throw new LockedError(id);
      const holder = parseLockInfo((await bucket.download(lock, { query: { generation } }))?.toString() ?? "");
      // If the answer to a first attempt was lost, the second finds our own lock.
      if (holder?.ID === info.ID) return generation;
      throw new LockedError(id, holder && { ...holder, ID: generation });
    },
    async unlock(lockId) {
      const isGeneration = /^[1-9]\d*$/.test(lockId);
      if (!isGeneration || !(await bucket.delete(lock, { query: { ifGenerationMatch: lockId } })))
        throw noSuchLock(id, lockId, await bucket.generationOf(lock));
    },
  };
}
