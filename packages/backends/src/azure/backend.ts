import {
  AnonymousCredential,
  ContainerClient,
  newPipeline,
  StorageSharedKeyCredential,
  type BlockBlobClient,
} from "@azure/storage-blob";
import { DEFAULT_WORKSPACE, LockedError, parseLockInfo, type Backend, type StateStore } from "@yuba/state";
import { Agents } from "../agents.js";
import { formatLock, noSuchLock } from "../locks.js";
import type { Settings } from "../settings.js";
import { armText, cloudOf } from "./cloud.js";

const LOCK_KEY = "terraformlockid";
const JSON_BLOB = { blobHTTPHeaders: { blobContentType: "application/json" } };

type Limit = () => { abortSignal?: AbortSignal };

export async function openAzure(settings: Settings): Promise<Backend> {
  const agents = new Agents(settings);
  const seconds = settings.count("timeout_seconds", "ARM_TIMEOUT_SECONDS") ?? 300;
  const limit: Limit = () => (seconds > 0 ? { abortSignal: AbortSignal.timeout(seconds * 1000) } : {});
  const snapshots = settings.flag("snapshot", "ARM_SNAPSHOT") ?? false;
  const container = await containerOf(settings, agents);
  const key = settings.text("key")!;
  const prefix = `${key}env:`;
  const blobOf = (workspace: string): BlockBlobClient =>
    container.getBlockBlobClient(workspace === DEFAULT_WORKSPACE ? key : prefix + workspace);
  return {
    store: (workspace) => blobStore(blobOf(workspace), limit, snapshots),
    async workspaces() {
      const names: string[] = [];
      for await (const { name } of container.listBlobsFlat({ prefix, ...limit() }))
        names.push(name.slice(prefix.length));
      return names.filter((name) => !name.includes("/"));
    },
    async deleteWorkspace(name) {
      await blobOf(name).deleteIfExists(limit());
    },
    close: async () => agents.close(),
  };
}

async function containerOf(settings: Settings, agents: Agents): Promise<ContainerClient> {
  const cloud = await cloudOf(settings, agents);
  const account = settings.text("storage_account_name")!;
  const url = new URL(`https://${account}.blob.${cloud.storageSuffix}/${settings.text("container_name")}`);
  const [key, signature] = [armText(settings, "access_key"), armText(settings, "sas_token")];
  let credential: Parameters<typeof newPipeline>[0];
  if (key) credential = new StorageSharedKeyCredential(account, key);
  else if (signature) [credential, url.search] = [new AnonymousCredential(), signature];
  else {
    const { signIn, accountKey } = await import("./identity.js");
    const identity = await signIn(settings, cloud, agents);
    const direct = settings.flag("use_azuread_auth", "ARM_USE_AZUREAD");
    credential = direct
      ? identity
      : new StorageSharedKeyCredential(account, await accountKey(settings, cloud, agents, identity));
  }
  const agent = await agents.for(url);
  const pipeline = newPipeline(credential, { retryOptions: { retryDelayInMs: 800 } });
  pipeline.factories.push({
    create: (next) => ({ sendRequest: (request) => next.sendRequest(Object.assign(request, { agent })) }),
  });
  return new ContainerClient(url.href, pipeline);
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
function blobStore(blob: BlockBlobClient, limit: Limit, snapshots: boolean): StateStore {
  const id = blob.url.split("?")[0]!;
  let held: string | undefined;
  const under = (leaseId: string | undefined): ReturnType<Limit> & { conditions: { leaseId?: string } } => ({
    ...limit(),
    conditions: { leaseId },
  });
  const metadata = async (): Promise<Record<string, string> | undefined> => {
    const properties = await unless(["BlobNotFound"], blob.getProperties(limit()));
    return properties && { ...properties.metadata };
  };

  return {
    id,
    async read() {
      const response = await unless(["BlobNotFound"], blob.download(0, undefined, limit()));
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
        const creation = blob.upload("", 0, { ...JSON_BLOB, ...limit(), conditions: { ifNoneMatch: "*" } });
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
      if (parseLockInfo(Buffer.from(description, "base64").toString())?.ID !== lockId) throw noSuchLock(id, lockId);
      // Released first, so that a failure in between leaves no lease without its description.
      const { etag } = (await unless([], blob.getBlobLeaseClient(lockId).releaseLease(limit())))!;
      held = undefined;
      await blob.setMetadata(rest, { ...limit(), conditions: { ifMatch: etag } }).catch(() => {});
    },
  };
}
