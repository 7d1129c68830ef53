import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import type { Backend, StateStore } from "@yuba/state";
import { jsonIn } from "../json.js";
import { withoutLock } from "../locks.js";
import type { Settings } from "../settings.js";
import { Consul, type Entry } from "./api.js";
import { SessionLock } from "./lock.js";
import { keyOf } from "./place.js";

/** Consul's usual limit on a value. A larger state is cut up, and its key holds a `Manifest`. */
const LARGEST_VALUE = 512 * 1024;
const GZIP_START = 0x1f;

interface Manifest {
  /** The MD5 of the state, before any compression. */
  readonly "current-hash": string;
  readonly chunks: readonly string[];
}

const md5 = (bytes: Uint8Array = new Uint8Array()): string => createHash("md5").update(bytes).digest("hex");
const chunkFolder = (key: string, hash: string): string => `${key.replace(/\/+$/, "")}/tfstate.${hash}/`;

function manifestIn(entry: Entry | undefined): Manifest | undefined {
  const found = entry?.value.includes('"current-hash"') ? jsonIn<Manifest>(entry.value) : undefined;
  return Array.isArray(found?.chunks) ? found : undefined;
}

export function openConsul(settings: Settings): Backend {
  const consul = new Consul(settings);
  const locks: SessionLock[] = [];
  return {
    store(workspace) {
      const key = keyOf(settings, workspace);
      const id = `consul://${consul.address.host}/${key}${consul.address.search}`;
      const lock = new SessionLock(consul, id, key);
      locks.push(lock);
      const store = consulStore(consul, id, key, lock, settings.flag("gzip") ?? false);
      return settings.flag("lock") === false ? withoutLock(store, '"lock" is false') : store;
    },
    async workspaces() {
      const prefix = keyOf(settings, "");
      return (await consul.keys(prefix)).map((key) => key.slice(prefix.length)).filter((name) => !name.includes("/"));
    },
    async deleteWorkspace(name) {
      const key = keyOf(settings, name);
      const manifest = manifestIn(await consul.get(key));
      await consul.delete(key);
      if (manifest) await consul.deleteUnder(chunkFolder(key, manifest["current-hash"]));
    },
    close() {
      for (const lock of locks) lock.stopRenewing();
      return consul.close();
    },
  };
}

function consulStore(consul: Consul, id: string, key: string, lock: SessionLock, compress: boolean): StateStore {
  /** The digests of what was last read and of all that was sent since, as a write may land though it seems to fail. */
  let known: Set<string> | undefined;

  async function joined({ chunks }: Manifest): Promise<Buffer> {
    const parts: Buffer[] = [];
    for (const chunk of chunks) {
      const part = await consul.get(chunk);
      if (!part) throw new Error(`its part ${chunk} is missing`);
      parts.push(part.value);
    }
    return Buffer.concat(parts);
  }

  async function cutUp(payload: Uint8Array, hash: string): Promise<Buffer> {
    const chunks: string[] = [];
    for (let start = 0; start < payload.length; start += LARGEST_VALUE) {
      const chunk = chunkFolder(key, hash) + chunks.length;
      if (!(await consul.put(chunk, payload.subarray(start, start + LARGEST_VALUE))))
        throw new Error(`Consul did not store ${chunk}`);
      chunks.push(chunk);
    }
    return Buffer.from(JSON.stringify({ chunks, "current-hash": hash } satisfies Manifest));
  }

  return {
    id,
    async read() {
      const entry = await consul.get(key);
      known = new Set([md5(entry?.value)]);
      if (!entry?.value.length) return undefined;
      const manifest = manifestIn(entry);
      const payload = manifest ? await joined(manifest) : entry.value;
      const bytes = payload[0] === GZIP_START ? await promisify(gunzip)(payload) : payload;
      if (manifest && md5(bytes) !== manifest["current-hash"]) throw new Error("its parts do not match their digest");
      return bytes;
    },
    async write(bytes) {
      await lock.confirm();
      const before = await consul.get(key);
      const overtaken = new Error("another run has written the state since it was read");
      if (known && !known.has(md5(before?.value))) throw overtaken;
      const [hash, oldHash] = [md5(bytes), manifestIn(before)?.["current-hash"]];
      // The same state would have its parts overwritten while they are in use.
      if (hash === oldHash) return;
      const payload = compress ? await promisify(gzip)(bytes) : bytes;
      const value = payload.length > LARGEST_VALUE ? await cutUp(payload, hash) : payload;
      known?.add(md5(value));
      const stored = await consul.put(key, value, before?.index ?? 0);
      if (!stored && !(await consul.get(key))?.value.equals(value)) throw overtaken;
      // The state is safe by now, and parts that are left over harm nothing.
      if (oldHash) await consul.deleteUnder(chunkFolder(key, oldHash)).catch(() => undefined);
    },
    lock: (info) => lock.take(info),
    unlock: (lockId) => lock.release(lockId),
  };
}
