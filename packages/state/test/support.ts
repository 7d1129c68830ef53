import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatAddress, parseAddress, parseTarget } from "@yuba/addresses";
import { emptyState, localBackend, openState } from "../src/index.js";

const folders = [];
afterEach(() => {
  jest.restoreAllMocks();
  jest.useRealTimers();
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
});

export function folder() {
  folders.push(mkdtempSync(join(tmpdir(), "yuba-state-")));
  return folders.at(-1);
}

export const at = (text) => parseAddress(text).value;
export const target = (text) => parseTarget(text).value;

export function object(id, fields = {}) {
  const plain = { tainted: false, schemaVersion: 0, sensitivePaths: [], dependencies: [], createBeforeDestroy: false };
  return { ...plain, attributes: JSON.stringify({ id }), ...fields };
}

export function instance(address, id = address, fields = {}) {
  const provider = { module: [], source: "example.test/acme/cloud" };
  return { address: at(address), provider, current: object(id, fields), deposed: new Map() };
}

export function stateOf(...instances) {
  const all = instances.map((each) => (typeof each === "string" ? instance(each) : each));
  return { ...emptyState, instances: new Map(all.map((each) => [formatAddress(each.address), each])) };
}

export const addressesOf = (snapshot) => [...(snapshot?.state.instances.keys() ?? [])].sort();

/** Scrambles, which is enough to show what went through it. It reads plain JSON as a fallback would. */
export const cipher = {
  encrypt: async (plain) =>
    Buffer.from(JSON.stringify({ encryption_version: "v0", data: flip(plain).toString("hex") })),
  async decrypt(stored) {
    const { data } = JSON.parse(Buffer.from(stored).toString());
    return data ? { plain: flip(Buffer.from(data, "hex")), stale: false } : { plain: stored, stale: true };
  },
};
const flip = (bytes) => Buffer.from(bytes.map((byte) => byte ^ 0x5a));

export function openIn(directory, options = {}) {
  return openState({
    store: directory && localBackend({ directory }).store("default"),
    journalDirectory: directory,
    fallbackDirectory: directory,
    access: "write",
    lock: { operation: "test" },
    retryPausesMs: [0, 0],
    ...options,
  });
}

export async function saveIn(directory, state, options = {}) {
  const session = await openIn(directory, options);
  try {
    return await session.save(state);
  } finally {
    await session.close();
  }
}

export async function lookIn(directory, options = {}) {
  const session = await openIn(directory, options);
  await session.close();
  return session;
}

export async function create(session, address, id = address, fields = {}) {
  const intent = { address: at(address), action: "create" };
  await session.intend(intent);
  await session.record(at(address), instance(address, id, fields), intent);
}
