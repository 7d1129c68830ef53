import { createHash } from "node:crypto";
import { LockedError, type StateStore } from "@yuba/state";
import { parseJson, stringifyJson } from "@yuba/values";
import { jsonIn } from "../json.js";
import { noSuchLock } from "../locks.js";
import type { Api } from "./api.js";
import type { Mapping } from "./mapping.js";
import type { Organization } from "./organization.js";

/** What stays readable in an encrypted state too. */
interface Header {
  readonly serial?: number;
  readonly lineage?: string;
}

/** The server shows these to other workspaces. An encrypted state has none to read, and so gives none away. */
function outputsOf(state: Buffer): string | undefined {
  const json = parseJson(state.toString());
  const outputs = json instanceof Map ? json.get("outputs") : undefined;
  return outputs ? Buffer.from(stringifyJson(outputs)).toString("base64") : undefined;
}

/** Each write adds a state version. The lock is the workspace's own, and its id is `ORGANIZATION/WORKSPACE`. */
export function workspaceStore(api: Api, organization: Organization, mapping: Mapping, name: string): StateStore {
  const lockId = `${mapping.organization}/${name}`;
  const id = `${mapping.hostname}/${lockId}`;
  let held: string | undefined;
  let lastRead: Header | undefined;

  async function download(): Promise<Buffer | undefined> {
    const workspace = await organization.find(name);
    if (!workspace) return undefined;
    const version = await api.find(`workspaces/${workspace.id}/current-state-version`);
    if (!version && !workspace.relationships?.["current-state-version"]?.data) return undefined;
    const address = version?.attributes["hosted-state-download-url"];
    if (!address) throw new Error("the workspace has a state, but the token may not read it");
    const bytes = await api.download(address);
    return bytes.length > 0 ? bytes : undefined;
  }

  async function upload(workspaceId: string, state: Buffer): Promise<void> {
    const { serial = 0, lineage } = jsonIn<Header>(state) ?? {};
    const attributes = {
      serial,
      lineage,
      // A session goes back on what it read only when it was told to, as by "state push -force".
      force: lastRead !== undefined && (lineage !== lastRead.lineage || serial <= (lastRead.serial ?? 0)),
      md5: createHash("md5").update(state).digest("hex"),
      state: state.toString("base64"),
      "json-state-outputs": outputsOf(state),
    };
    try {
      await api.create(`workspaces/${workspaceId}/state-versions`, { type: "state-versions", attributes });
    } catch (cause) {
      // If the answer to a first attempt was lost, the second is refused as a repeat.
      if (!(await download())?.equals(state)) throw cause;
    }
  }

  async function lock(reason: string): Promise<string> {
    const workspace = await organization.ensure(name);
    const call = { body: { reason }, expected: 409, once: true };
    if (await api.call("POST", `workspaces/${workspace.id}/actions/lock`, call)) return workspace.id;
    throw new LockedError(id, { ID: lockId, Path: id, Operation: "", Who: "", Version: "", Created: "", Info: "" });
  }

  const release = (workspaceId: string, action: "unlock" | "force-unlock"): Promise<unknown> =>
    api.call("POST", `workspaces/${workspaceId}/actions/${action}`);

  return {
    id,
    async read() {
      const bytes = await download();
      lastRead = bytes && jsonIn<Header>(bytes);
      lastRead &&= { serial: lastRead.serial, lineage: lastRead.lineage };
      return bytes;
    },
    async write(bytes) {
      if (held) return upload(held, Buffer.from(bytes));
      // The server takes a state only from the holder of the lock.
      const workspaceId = await lock("Yuba is writing the state");
      await upload(workspaceId, Buffer.from(bytes)).finally(() => release(workspaceId, "unlock"));
    },
    async lock({ Who, Operation }) {
      held = await lock(`Yuba, for ${Who}: ${Operation}`);
      return lockId;
    },
    async unlock(given) {
      if (given !== lockId) throw noSuchLock(id, given, lockId);
      const workspaceId = held ?? (await organization.find(name))?.id;
      if (!workspaceId) throw noSuchLock(id, given, undefined);
      await release(workspaceId, held ? "unlock" : "force-unlock");
      held = undefined;
    },
  };
}
