import fs from "node:fs";
import { join } from "node:path";
import { checksumOf } from "../src/journal/checksum.js";
import { formatState, localBackend, memoryBackend, parseState, unsealState } from "../src/index.js";
import { addressesOf, at, cipher, create, folder, instance, lookIn, openIn, saveIn, stateOf } from "./support.js";

const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const journalIn = (directory) =>
  join(
    directory,
    fs.readdirSync(directory).find((name) => name.endsWith(".journal")),
  );

const textIn = (directory) =>
  fs
    .readdirSync(directory)
    .map((name) => fs.readFileSync(join(directory, name), "utf8"))
    .join("\n");

function flakyStore() {
  const store = memoryBackend().store("default");
  const flaky = { ...store, transient: false, failures: 0, writes: 0 };
  flaky.write = async (bytes) => {
    if (flaky.failures-- > 0) throw new Error("the server said 500");
    flaky.writes++;
    return store.write(bytes);
  };
  return flaky;
}

/** A copy of a folder as a kill after `work` would leave it. */
async function killedAfter(work, options) {
  const [directory, copy] = [folder(), folder()];
  await saveIn(directory, stateOf("a.before"), options);
  const session = await openIn(directory, options);
  await work(session);
  fs.cpSync(directory, copy, { recursive: true });
  await session.close();
  return copy;
}

test("the serial goes up only when something changes", async () => {
  const store = flakyStore();
  const serials = [];
  for (const address of ["a.b", "a.b", "a.c"])
    serials.push((await saveIn(folder(), stateOf(address), { store })).serial);
  expect([serials, store.writes]).toEqual([[1, 1, 2], 2]);
});

test("many records share one sync", async () => {
  const session = await openIn(folder());
  const sync = jest.spyOn(fs, "fdatasync");
  await Promise.all(Array.from({ length: 500 }, (_, i) => create(session, `a.b[${i}]`)));
  expect(sync).toHaveBeenCalledTimes(1);
  await session.close();
});

test("snapshots go out by themselves, again after a failure, and only while something has changed", async () => {
  jest.useFakeTimers({ doNotFake: ["setImmediate", "nextTick"] });
  const store = flakyStore();
  const session = await openIn(undefined, { store });
  store.failures = 1;
  await create(session, "a.b");
  await jest.advanceTimersByTimeAsync(40_000);
  expect(addressesOf(parseState(await store.read(), "s"))).toEqual(["a.b"]);
  await jest.advanceTimersByTimeAsync(60_000);
  expect(store.writes).toBe(1);
  await session.close();
});

test.each([
  [undefined, 3],
  [30_000, 2],
])(
  "with the interval %p, a minute of changes makes %d versions of a remote state",
  async (snapshotIntervalMs, count) => {
    jest.useFakeTimers({ doNotFake: ["setImmediate", "nextTick"] });
    const store = flakyStore();
    const session = await openIn(undefined, { store, snapshotIntervalMs });
    for (let second = 0; second < 65; second++) {
      await create(session, `a.b[${second}]`);
      await jest.advanceTimersByTimeAsync(1000);
    }
    expect(store.writes).toBe(count);
    await session.close();
  },
);

test("a remote state that is only encrypted anew gets the next serial, once", async () => {
  const store = flakyStore();
  const serials = [];
  for (const options of [{}, { cipher }, { cipher }])
    serials.push((await saveIn(undefined, stateOf("a.b"), { store, ...options })).serial);
  expect([serials, store.writes]).toEqual([[1, 2, 2], 2]);
});

test("closing stores what was recorded and never saved", async () => {
  const directory = folder();
  const session = await openIn(directory);
  await create(session, "a.b");
  await session.close();
  expect(addressesOf((await lookIn(directory)).snapshot)).toEqual(["a.b"]);
});

const unanswered = async (session) => {
  await create(session, "a.b");
  await session.intend({ address: at("a.c"), action: "create" });
  await session.intend({ address: at("a.before"), action: "update" });
};

test.each([
  ["a kill", (options) => killedAfter(unanswered, options)],
  [
    "an apply that ends without its answer",
    async (options) => {
      const directory = folder();
      const session = await openIn(directory, options);
      await unanswered(session);
      await session.save(stateOf("a.b"));
      await session.close();
      return directory;
    },
  ],
])("after %s, a create is in doubt until it is settled", async (_, crash) => {
  for (const options of [{}, { cipher }]) {
    const directory = await crash(options);
    for (const access of ["read", "write", "write", "read"])
      expect((await lookIn(directory, { ...options, access })).inDoubt).toEqual([{ address: "a.c" }]);
    expect(textIn(directory).includes("a.c")).toBe(!options.cipher);
    const session = await openIn(directory, options);
    await session.settle(["a.c"]);
    await session.close();
    const { inDoubt, settled } = await lookIn(directory, options);
    expect([inDoubt, settled]).toEqual([[], ["a.c"]]);
    await saveIn(directory, stateOf("a.c"), options);
    expect(fs.readdirSync(directory).filter((name) => /journal|doubts/.test(name))).toEqual([]);
  }
});

/** A first apply to a remote store, killed: its folder, and the store as the kill left it. */
async function killedRemote(options) {
  const [directory, copy, store, left] = [folder(), folder(), flakyStore(), flakyStore()];
  const session = await openIn(directory, { store, ...options });
  await create(session, "a.b", "hunter2");
  fs.cpSync(directory, copy, { recursive: true });
  await left.write(await store.read());
  await session.close();
  return [copy, left];
}

test.each([
  ["no cipher", undefined],
  ["a cipher that writes plain text", { ...cipher, encrypt: async (plain) => plain, writesPlain: true }],
])("the journal of a remote state with %s gives away neither its objects nor its key", async (_, given) => {
  const [directory, store] = await killedRemote({ cipher: given });
  const text = textIn(directory);
  const decoded = text.split(/[ !\n]/).map((word) => Buffer.from(word, "base64").toString());
  const { snapshot, inDoubt } = await lookIn(directory, { store, cipher: given });
  expect([addressesOf(snapshot), inDoubt]).toEqual([["a.b"], []]);
  expect(text + decoded.join()).not.toMatch(new RegExp(`hunter2|${snapshot.lineage}`));
});

test("a sealed journal whose state was replaced is set aside, with its creates in doubt", async () => {
  const [directory] = await killedRemote();
  const session = await lookIn(directory, { store: flakyStore() });
  expect([session.snapshot, session.inDoubt]).toEqual([undefined, [{ address: "a.b" }]]);
  expect(codesOf(session)).toContain("journal-set-aside");
});

test("a journal goes to the first folder that takes it, and is found there", async () => {
  const [directory, copy] = [folder(), folder()];
  const places = (root) => ({ journalDirectory: [join(root, "blocked/journal"), join(root, "open")] });
  fs.writeFileSync(join(directory, "blocked"), "");
  const session = await openIn(directory, places(directory));
  await unanswered(session);
  fs.cpSync(directory, copy, { recursive: true });
  await session.close();
  await lookIn(copy, places(copy));
  const { snapshot, inDoubt } = await lookIn(copy, places(copy));
  expect([addressesOf(snapshot), inDoubt]).toEqual([["a.b"], [{ address: "a.c" }]]);
});

test.each([
  ["local", () => localBackend({ directory: folder() })],
  ["memory", memoryBackend],
])("two %s stores with one id do not share a journal", async (_, backend) => {
  const directory = folder();
  const first = await openIn(directory, { store: backend().store("default") });
  await create(first, "a.b");
  const second = await lookIn(directory, { store: backend().store("default") });
  expect([second.snapshot, second.diagnostics]).toEqual([undefined, []]);
  await first.close();
});

test("a last write is tried again", async () => {
  const store = Object.assign(flakyStore(), { failures: 2 });
  await saveIn(folder(), stateOf("a.b"), { store });
  expect(store.writes).toBe(1);
});

test("a store that stays down leaves errored.tfstate, and both ways back work together", async () => {
  const [directory, store] = [folder(), flakyStore()];
  fs.writeFileSync(join(directory, "errored.tfstate"), "an earlier run's only copy");
  const session = await openIn(directory, { store });
  await create(session, "a.b");
  store.failures = Infinity;
  await session.flush();
  await expect(session.save(stateOf("a.b", "data.a.c"))).rejects.toThrow(/said 500[^]*state push errored\.1\.tfstate/);
  await session.close();
  await expect(openIn(directory, { store })).rejects.toThrow(/They are safe in/);

  store.failures = 0;
  const sealed = fs.readFileSync(join(directory, "errored.1.tfstate"));
  expect(String(sealed)).not.toContain("a.b");
  await expect(unsealState(sealed, "errored", async () => "another")).rejects.toThrow(/-lineage/);
  const { lineage } = parseState(await store.read(), "s");
  const errored = parseState(await unsealState(sealed, "errored", async () => lineage), "errored");
  const next = await openIn(directory, { store });
  expect(formatState(next.snapshot)).toBe(formatState(errored));
  await next.save(errored.state, errored);
  await next.close();
  expect(fs.readFileSync(join(directory, "errored.tfstate"), "utf8")).toBe("an earlier run's only copy");
});

test("when the journal cannot be written, changes are refused but the state is still saved", async () => {
  const store = flakyStore();
  const session = await openIn(folder(), { store });
  await create(session, "a.b");
  jest.spyOn(fs, "writeSync").mockImplementationOnce(() => {
    throw new Error("no space left on device");
  });
  await expect(session.record(at("a.c"), instance("a.c"))).rejects.toThrow(/journal.*no space left/);
  await expect(session.intend({ address: at("a.d"), action: "create" })).rejects.toThrow(/journal/);
  await session.close();
  expect(addressesOf(parseState(await store.read(), "s"))).toEqual(["a.b", "a.c"]);
});

test.each([
  [{ lineage: "other", serial: 9 }, /unrelated/],
  [{ serial: 0 }, /older/],
  [{ serial: 1 }, /same serial/],
])("a state from elsewhere with %p needs force", async (place, reason) => {
  const directory = folder();
  const { lineage } = await saveIn(directory, stateOf("a.b"));
  const session = await openIn(directory);
  await expect(session.save(stateOf("a.c"), { lineage, ...place })).rejects.toThrow(reason);
  const saved = await session.save(stateOf("a.c"), { lineage, ...place, force: true });
  await session.close();
  expect(saved).toMatchObject({ lineage: place.lineage ?? lineage, serial: place.serial + 1 });
});

test("a reader sees the snapshot that a later writer recovers, and changes nothing", async () => {
  const directory = await killedAfter((session) => create(session, "a.b"));
  const stored = fs.readFileSync(join(directory, "terraform.tfstate"));
  const reader = await lookIn(directory, { access: "read", lock: false });
  expect(fs.readFileSync(join(directory, "terraform.tfstate"))).toEqual(stored);
  const [plan, apply] = [await lookIn(directory), await lookIn(directory)];
  expect([reader, plan, apply].map(codesOf)).toEqual([["journal-recovered"], ["journal-recovered"], []]);
  expect(new Set([reader, plan, apply].map(({ snapshot }) => formatState(snapshot))).size).toBe(1);
  expect(addressesOf(apply.snapshot)).toEqual(["a.b", "a.before"]);
});

test("a run without the lock leaves a living run's journal alone", async () => {
  const directory = folder();
  const living = await openIn(directory);
  await create(living, "a.b");
  const other = await openIn(directory, { lock: false });
  expect([addressesOf(other.snapshot), codesOf(other)]).toEqual([["a.b"], ["journal-in-use"]]);
  await expect(create(other, "a.c")).rejects.toThrow(/another run is applying/);
  await other.close();
  expect(fs.readFileSync(journalIn(directory), "utf8")).toContain("a.b");
  await living.close();
});

test("a damaged journal is replayed up to the damage and kept, and what follows is named without its secrets", async () => {
  const directory = await killedAfter(async (session) => {
    for (const address of ["a.first", "a.second", "a.third"]) await create(session, address);
    await create(session, "a.secret", "hunter2", { sensitivePaths: [[{ kind: "attribute", name: "id" }]] });
  });
  const path = journalIn(directory);
  fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace('{"id":"a.second"}', '{"id":"a.sec0nd"}'));
  const session = await lookIn(directory);
  expect(addressesOf(session.snapshot)).toEqual(["a.before", "a.first"]);
  const text = session.diagnostics.map(({ detail }) => detail).join("\n");
  expect(text).toMatch(/import a\.third a\.third\n.*import a\.secret ID\n[^]*a\.second was being created/);
  expect(session.inDoubt).toEqual([
    { address: "a.third", id: "a.third" },
    { address: "a.secret" },
    { address: "a.second" },
  ]);
  expect(fs.existsSync(/kept as (\S+)\./.exec(text)[1])).toBe(true);
});

test("a journal that cannot be understood stops the command, and stays", async () => {
  const directory = await killedAfter((session) => create(session, "a.b"), { cipher });
  const path = journalIn(directory);
  fs.rmSync(join(directory, "terraform.tfstate"));
  await expect(openIn(directory)).rejects.toThrow(/journal holds.*it is encrypted/);
  const header = '{"journal":3}';
  fs.writeFileSync(path, `${checksumOf(Buffer.from(header))} ${header}\n`);
  await expect(openIn(directory, { cipher })).rejects.toThrow(/format 3/);
  expect(fs.existsSync(path)).toBe(true);
});

test("a journal of format 1 is replayed", async () => {
  const directory = folder();
  fs.cpSync(join(__dirname, "fixtures/journal-1"), directory, { recursive: true });
  const journalDirectory = join(directory, ".terraform/journal");
  fs.mkdirSync(journalDirectory, { recursive: true });
  fs.renameSync(journalIn(directory), join(journalDirectory, "terraform.tfstate-ffe18223.journal"));
  const session = await lookIn(directory, { journalDirectory });
  expect(addressesOf(session.snapshot)).toEqual(["a.created", "a.later", "a.moved"]);
  expect([...session.snapshot.state.outputs.keys()]).toEqual(["done"]);
  expect(codesOf(session)).toEqual(["journal-recovered", "journal-in-flight"]);
  expect(session.inDoubt).toEqual([{ address: "a.unanswered" }]);
});

test("a sealed journal of format 2 is replayed, beside doubts of format 1", async () => {
  const [directory, store] = [folder(), flakyStore()];
  fs.cpSync(join(__dirname, "fixtures/journal-2"), directory, { recursive: true });
  await store.write(fs.readFileSync(join(directory, "remote.tfstate")));
  const { snapshot, inDoubt } = await lookIn(directory, { store });
  expect(addressesOf(snapshot)).toEqual(["a.b"]);
  expect(inDoubt).toEqual([{ address: "a.earlier", id: "e-1" }, { address: "a.c" }]);
});
