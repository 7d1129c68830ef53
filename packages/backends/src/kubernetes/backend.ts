import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { LockedError, parseLockInfo, type Backend, type StateStore } from "@yuba/state";
import { formatLock, noSuchLock } from "../locks.js";
import type { Settings } from "../settings.js";
import { ApiServer, type Resource } from "./api.js";
import { clusterOf } from "./cluster.js";
import { namespaceOf, secretName } from "./names.js";

const LOCK_INFO = "app.terraform.io/lock-info";

/** One Secret or Lease. */
interface Slot {
  get(): Promise<Resource | undefined>;
  /** Creates it, or changes what `get` gave. False if another has done either meanwhile. */
  save(before: Resource | undefined, change: Omit<Resource, "metadata">, notes: Notes): Promise<boolean>;
  delete(): Promise<void>;
}

type Notes = Resource["metadata"]["annotations"];

export async function openKubernetes(settings: Settings): Promise<Backend> {
  const cluster = await clusterOf(settings);
  const api = new ApiServer(settings, cluster);
  const namespace = `namespaces/${encodeURIComponent(namespaceOf(settings))}`;
  const [secrets, leases] = [`/api/v1/${namespace}/secrets`, `/apis/coordination.k8s.io/v1/${namespace}/leases`];
  const suffix = settings.text("secret_suffix")!;

  function slotsOf(workspace: string): { name: string; secret: Slot; lease: Slot } {
    const name = secretName(settings, workspace);
    const labels = {
      tfstate: "true",
      tfstateSecretSuffix: suffix,
      tfstateWorkspace: workspace,
      "app.kubernetes.io/managed-by": "terraform",
      ...Object.fromEntries(settings.entries("labels")),
    };
    return { name, secret: slot(api, secrets, name, labels), lease: slot(api, leases, `lock-${name}`, labels) };
  }

  return {
    store(workspace) {
      const { name, secret, lease } = slotsOf(workspace);
      return secretStore(
        `${cluster.server.origin}${cluster.server.pathname.replace(/\/$/, "")}${secrets}/${name}`,
        secret,
        lease,
      );
    },
    async workspaces() {
      const query = new URLSearchParams({ labelSelector: `tfstate=true,tfstateSecretSuffix=${suffix}` });
      const list = await api.call("GET", `${secrets}?${query.toString()}`, []);
      return (list?.items ?? []).flatMap(({ metadata }) => metadata.labels?.tfstateWorkspace ?? []);
    },
    async deleteWorkspace(workspace) {
      const { secret, lease } = slotsOf(workspace);
      await secret.delete();
      await lease.delete();
    },
    close: () => api.close(),
  };
}

function slot(api: ApiServer, collection: string, name: string, labels: Record<string, string>): Slot {
  const path = `${collection}/${name}`;
  const get = (): Promise<Resource | undefined> => api.call("GET", path, ["NotFound"]);
  return {
    get,
    async save(before, change, notes) {
      const metadata = {
        name,
        labels,
        ...before?.metadata,
        annotations: { ...before?.metadata.annotations, ...notes },
      };
      const resource = { ...before, ...change, metadata };
      const saved = before
        ? await api.call("PUT", path, ["Conflict"], resource)
        : await api.call("POST", collection, ["AlreadyExists"], resource);
      return saved !== undefined;
    },
    async delete() {
      const found = await get();
      if (found && found.metadata.labels?.tfstate !== "true")
        throw new Error(`${name} lacks the label tfstate=true, so it is left alone`);
      if (found) await api.call("DELETE", path, ["NotFound"]);
    },
  };
}

/** The state is a Secret, compressed, and the lock is a Lease that stays, with no holder, once it is released. */
function secretStore(id: string, secret: Slot, lease: Slot): StateStore {
  return {
    id,
    async read() {
      const stored = (await secret.get())?.data?.tfstate;
      return stored ? promisify(gunzip)(Buffer.from(stored, "base64")) : undefined;
    },
    async write(bytes) {
      const tfstate = (await promisify(gzip)(bytes)).toString("base64");
      const before = await secret.get();
      const saved = await secret.save(before, { data: { ...before?.data, tfstate } }, { encoding: "gzip" });
      if (!saved && (await secret.get())?.data?.tfstate !== tfstate)
        throw new Error("the Secret was changed while it was being written");
    },
    async lock(info) {
      let current = await lease.get();
      if (!current?.spec?.holderIdentity) {
        const spec = { holderIdentity: info.ID };
        if (await lease.save(current, { spec }, { [LOCK_INFO]: formatLock(info, id) })) return info.ID;
        current = await lease.get();
      }
      // If the answer to a first attempt was lost, the second finds our own lock.
      if (current?.spec?.holderIdentity === info.ID) return info.ID;
      throw new LockedError(id, parseLockInfo(current?.metadata.annotations?.[LOCK_INFO] ?? ""));
    },
    async unlock(lockId) {
      const current = await lease.get();
      const holder = current?.spec?.holderIdentity;
      if (holder !== lockId) throw noSuchLock(id, lockId, holder);
      const saved = await lease.save(current, { spec: {} }, { [LOCK_INFO]: undefined });
      if (!saved && (await lease.get())?.spec?.holderIdentity === lockId)
        throw new Error("the Lease was changed while it was being released");
    },
  };
}
