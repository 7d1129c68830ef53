import { createHash } from "node:crypto";
import {
  AnonymousCredential,
  ContainerClient,
  newPipeline,
  StorageSharedKeyCredential,
  type BlockBlobClient,
  type BlockBlobUploadOptions,
} from "@azure/storage-blob";
import type { HttpClient } from "@yuba/net";
import { DEFAULT_WORKSPACE, LockedError, parseLockInfo, type Backend, type StateStore } from "@yuba/state";
import { formatLock, noSuchLock } from "../locks.js";
import type { Settings } from "../settings.js";
import { armText, cloudOf } from "./cloud.js";
import { networkOptions } from "./network.js";

const LOCK_KEY = "terraformlockid";
const JSON_BLOB = { blobHTTPHeaders: { blobContentType: "application/json" } };

type Limit = () => { abortSignal?: AbortSignal };
type Encryption = Pick<BlockBlobUploadOptions, "customerProvidedKey" | "encryptionScope">;

export async function openAzure(settings: Settings): Promise<Backend> {
  const client = settings.httpClient();
  const seconds = settings.count("timeout_seconds", "ARM_TIMEOUT_SECONDS") ?? 300;
  const limit: Limit = () => (seconds > 0 ? { abortSignal: AbortSignal.timeout(seconds * 1000) } : {});
  const snapshots = settings.flag("snapshot", "ARM_SNAPSHOT") ?? false;
  const encryption = encryptionOf(settings);
  const container = await containerOf(settings, client);
  const key = settings.text("key")!;
  const prefix = `${key}env:`;
  const blobOf = (workspace: string): BlockBlobClient =>
    container.getBlockBlobClient(workspace === DEFAULT_WORKSPACE ? key : prefix + workspace);
  return {
    store: (workspace) => blobStore(blobOf(workspace), limit, encryption, snapshots),
    async workspaces() {
      const names: string[] = [];
      for await (const { name } of container.listBlobsFlat({ prefix, ...limit() }))
        names.push(name.slice(prefix.length));
      return names.filter((name) => !name.includes("/"));
    },
    async deleteWorkspace(name) {
      await blobOf(name).deleteIfExists(limit());
    },
    close: () => client.close(),
  };
}

async function containerOf(settings: Settings, client: HttpClient): Promise<ContainerClient> {
  const cloud = await cloudOf(settings, client);
  const account = settings.text("storage_account_name")!;
  const url = new URL(`https://${account}.blob.${cloud.storageSuffix}/${settings.text("container_name")}`);
  const [key, signature] = [armText(settings, "access_key"), armText(settings, "sas_token")];
  let credential: Parameters<typeof newPipeline>[0];
  if (key) credential = new StorageSharedKeyCredential(account, key);
  else if (signature) [credential, url.search] = [new AnonymousCredential(), signature];
  else {
    const { signIn, accountKey } = await import("./identity.js");
    const identity = await signIn(settings, cloud, client);
    const direct = settings.flag("use_azuread_auth", "ARM_USE_AZUREAD");
    credential = direct
      ? identity
      : new StorageSharedKeyCredential(account, await accountKey(settings, cloud, client, identity));
  }
  const options = { ...(await networkOptions(client)), retryOptions: { retryDelayInMs: 800 } };
  return new ContainerClient(url.href, newPipeline(credential, options));
}

function encryptionOf(settings: Settings): Encryption {
  const encryptionKey = armText(settings, "customer_provided_key");
  // OpenTofu reads the misspelt name.
  const encryptionScope = settings.text("encryption_scope", "ARM_ENCRYPTION_SCOPE", "ARM_ENCYRPTION_SCOPE");
  if (!encryptionKey) return { encryptionScope };
  if (encryptionScope) throw new Error('"customer_provided_key" cannot be set together with "encryption_scope"');
  if (!/^[A-Za-z0-9+/]{43}=$/.test(encryptionKey))
    throw new Error('"customer_provided_key" must be 32 bytes in base64');
  const encryptionKeySha256 = createHash("sha256").update(encryptionKey, "base64").digest("base64");
  return { customerProvidedKey: { encryptionKey, encryptionKeySha256, encryptionAlgorithm: "AES256" } };
}

/** Turns the service's refusals with these codes into nothing. */
function unless<T>(codes: readonly string[], work: Promise<T>): Promise<T | undefined> {
  return work.catch((cause: Error & { code?: string; details?: { errorCode?: string } }) => {
    const code = cause.details?.errorCode ?? cause.code;
    if (code && codes.includes(code)) return undefined;
    // An answer to HEAD has no message, and the others end in lines that only identify the request.
    throw new Error(cause.message.split("\n")[0] || code, { cause });
  });
}

/** The lock is an endless lease on the state's own blob, described in its metadata. */
function blobStore(blob: BlockBlobClient, limit: Limit, encryption: Encryption, snapshots: boolean): StateStore {
  const id = blob.url.split("?")[0]!;
  let held: string | undefined;
  /** The key guards a blob's metadata as well as its content. */
  const keyed = (): ReturnType<Limit> & Encryption => ({ ...limit(), ...encryption });
  const under = (leaseId: string | undefined): ReturnType<typeof keyed> & { conditions: { leaseId?: string } } => ({
    ...keyed(),
    conditions: { leaseId },
  });
  const metadata = async (): Promise<Record<string, string> | undefined> => {
    const properties = await unless(["BlobNotFound"], blob.getProperties(keyed()));
    return properties && { ...properties.metadata };
  };

  return {
    id,
    async read() {
      const response = await unless(["BlobNotFound"], blob.download(0, undefined, keyed()));
      const chunks: Buffer[] = [];
      for await (const chunk of response?.readableStreamBody ?? []) chunks.push(chunk as Buffer);
      return chunks.length > 0 ? Buffer.concat(chunks) : undefined;
    },
    async write(bytes) {
      const kept = await metadata();
      if (snapshots && kept) await unless([], blob.createSnapshot(under(held)));
      await unless([], blob.upload(bytes, bytes.length, { ...JSON_BLOB, ...under(held), metadata: kept }));
    },
    async lock(info) {
      if (!(await metadata())) {
        const creation = blob.upload("", 0, { ...JSON_BLOB, ...keyed(), conditions: { ifNoneMatch: "*" } });
        await unless(["BlobAlreadyExists", "ConditionNotMet", "LeaseIdMissing"], creation);
      }
      const lease = blob.getBlobLeaseClient(info.ID);
      if (!(await unless(["LeaseAlreadyPresent"], lease.acquireLease(-1, limit())))) {
        throw new LockedError(
          id,
          parseLockInfo(Buffer.from((await metadata())?.[LOCK_KEY] ?? "", "base64").toString()),
        );
      }
      try {
        const description = Buffer.from(formatLock(info, id)).toString("base64");
        await unless([], blob.setMetadata({ ...(await metadata()), [LOCK_KEY]: description }, under(info.ID)));
      } catch (cause) {
        // Nobody could learn the id of a lease with no description.
        await lease.releaseLease(limit()).catch(() => {});
        throw cause;
      }
      return (held = info.ID);
    },
    async unlock(lockId) {
      const { [LOCK_KEY]: description = "", ...rest } = (await metadata()) ?? {};
      const heldId = parseLockInfo(Buffer.from(description, "base64").toString())?.ID;
      if (heldId !== lockId) throw noSuchLock(id, lockId, heldId);
      // Released first, so that a failure in between leaves no lease without its description.
      const { etag } = (await unless([], blob.getBlobLeaseClient(lockId).releaseLease(limit())))!;
      held = undefined;
      await blob.setMetadata(rest, { ...keyed(), conditions: { ifMatch: etag } }).catch(() => {});
    },
  };
}
