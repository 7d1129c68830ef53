// An apply is watched at every write and sync. What a crash at that moment would leave is then recovered elsewhere.
import fs from "node:fs";
import { basename, join } from "node:path";
import { formatState, parseState } from "../src/index.js";
import { at, cipher, folder, instance, lookIn, openIn, saveIn, stateOf } from "./support.js";

const real = { ...fs };

function seeded(seed) {
  return (limit) => Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
}

const filesOf = (directory) =>
  new Map(real.readdirSync(directory).map((name) => [name, real.readFileSync(join(directory, name))]));

/** Runs `work`, and gives what a kill or a loss of power would leave at each step, beside what was known then. */
async function crashesOf(directory, random, knowledge, work) {
  const crashes = [];
  const synced = filesOf(directory);
  const nameOf = (fd) =>
    real.readdirSync(directory).find((name) => real.statSync(join(directory, name)).ino === real.fstatSync(fd).ino);
  let watching = true;
  const unwatched = (action) => {
    const was = watching;
    watching = false;
    try {
      return was ? action() : undefined;
    } finally {
      watching = was;
    }
  };
  // Each small sector of a file is as it was last synced or as it is now, and so is its length.
  const afterPowerLoss = ([name, now]) => {
    const before = synced.get(name) ?? Buffer.alloc(0);
    if (name === "remote") return [name, now];
    const mixed = Buffer.alloc(random(3) ? now.length : before.length);
    for (let start = 0; start < mixed.length; start += 64) {
      const source = random(3) ? now : before;
      if (start < source.length) source.copy(mixed, start, start, start + 64);
    }
    return [name, mixed];
  };
  const crash = () =>
    unwatched(() => {
      const files = filesOf(directory);
      crashes.push({ files, killed: true, ...knowledge() });
      crashes.push({ files: new Map([...files].map(afterPowerLoss)), killed: false, ...knowledge() });
    });
  const syncing = (fd) => {
    const [name, bytes] = unwatched(() => [nameOf(fd), nameOf(fd) && filesOf(directory).get(nameOf(fd))]) ?? [];
    return () => name && synced.set(name, bytes);
  };

  jest.spyOn(fs, "writeSync").mockImplementation((fd, bytes, offset, length, position) => {
    if (!watching || typeof position !== "number") return real.writeSync(fd, bytes, offset, length, position);
    crash();
    real.writeSync(fd, bytes, offset, random(length), position);
    crash();
    return real.writeSync(fd, bytes, offset, length, position);
  });
  for (const name of ["fsyncSync", "fdatasyncSync"]) {
    jest.spyOn(fs, name).mockImplementation((fd) => {
      crash();
      syncing(fd)();
    });
  }
  jest.spyOn(fs, "fdatasync").mockImplementation((fd, callback) => {
    crash();
    const done = syncing(fd);
    setTimeout(() => callback(void done()), 1);
  });
  for (const name of ["ftruncateSync", "renameSync", "rmSync"]) {
    jest.spyOn(fs, name).mockImplementation((...args) => {
      crash();
      if (name === "rmSync") synced.delete(args[0].slice(directory.length + 1));
      if (name === "renameSync") synced.set(basename(args[1]), synced.get(basename(args[0])));
      return real[name](...args);
    });
  }
  await work(crash);
  crash();
  jest.restoreAllMocks();
  return crashes;
}

/** A store whose writes are whole or nothing, kept among the files so that a crash takes it along. */
function remoteStore(directory, crash = () => {}) {
  const path = join(directory, "remote");
  return {
    id: "remote",
    read: async () => (real.existsSync(path) ? real.readFileSync(path) : undefined),
    async write(bytes) {
      crash();
      real.writeFileSync(path, bytes.toString());
      crash();
    },
    lock: async ({ ID }) => ID,
    unlock: async () => {},
  };
}

function idsOf(snapshot) {
  const objects = [...(snapshot?.state.instances.values() ?? [])].flatMap(({ current, deposed }) => [
    ...(current ? [current] : []),
    ...deposed.values(),
  ]);
  return objects.map(({ attributes }) => JSON.parse(attributes).id);
}

/** Moves one object, and creates, replaces and deletes others side by side, with snapshots in between. */
async function apply(session, world) {
  const instances = new Map(session.snapshot?.state.instances);
  const hadObjects = instances.delete("a.old");
  if (hadObjects) instances.set("a.moved", instance("a.moved", "kept"));
  await session.begin(stateOf(...instances.values()));

  async function change(action, address, id, next) {
    const intent = { address: at(address), action };
    await session.intend(intent);
    if (action === "create") world.asked.set(id, address);
    else world.confirmed.delete(id);
    if (next) instances.set(address, next);
    else instances.delete(address);
    await session.record(at(address), next, intent);
    (action === "create" ? world.confirmed : world.deleted).add(id);
  }
  async function lane(name) {
    for (const i of [0, 1]) {
      await change("create", `a.${name}[${i}]`, `${name}-${i}`, instance(`a.${name}[${i}]`, `${name}-${i}`));
      if (name === "left") await session.flush();
    }
  }
  async function replace() {
    const successor = instance("a.replaced", "second");
    const deposed = new Map([["00000001", instances.get("a.replaced").current]]);
    await change("create", "a.replaced", "second", { ...successor, deposed });
    await change("delete", "a.replaced", "first", successor);
    await change("delete", "a.doomed", "doomed", undefined);
  }
  await Promise.all([lane("left"), lane("right"), hadObjects && replace()]);
  await session.save(stateOf(...instances.values()));
}

function restore({ files }) {
  const directory = folder();
  for (const [name, bytes] of files) real.writeFileSync(join(directory, name), bytes);
  return directory;
}

function expectNothingLost(crash, { snapshot }) {
  const ids = idsOf(snapshot);
  expect(ids).toEqual(expect.arrayContaining(crash.confirmed));
  expect(ids.filter((id) => crash.deleted.includes(id))).toEqual([]);
  expect(new Set(ids).size).toBe(ids.length);
}

const detailsOf = ({ diagnostics }) => diagnostics.map(({ detail }) => detail).join("\n");

async function watchApply({ remote, encrypted, first }, random) {
  const optionsFor = (directory, crash) => ({
    ...(remote && { store: remoteStore(directory, crash) }),
    ...(encrypted && { cipher }),
  });
  const directory = folder();
  const prior = [instance("a.old", "kept"), instance("a.replaced", "first"), instance("a.doomed", "doomed")];
  if (!first) await saveIn(directory, stateOf(...prior), optionsFor(directory));
  const world = { confirmed: new Set(first ? [] : ["kept", "first", "doomed"]), deleted: new Set(), asked: new Map() };
  const knowledge = () => ({ confirmed: [...world.confirmed], deleted: [...world.deleted], asked: [...world.asked] });
  const crashes = await crashesOf(directory, random, knowledge, async (crash) => {
    const session = await openIn(directory, optionsFor(directory, crash));
    await apply(session, world);
    await session.close();
  });
  expect(crashes.length).toBeGreaterThan(30);
  return { crashes, optionsFor };
}

test.each([
  { name: "a local state" },
  { name: "a first local state", first: true },
  { name: "an encrypted local state", encrypted: true },
  { name: "a remote state", remote: true },
  { name: "a first remote state", remote: true, first: true },
  { name: "a first remote state, encrypted", remote: true, first: true, encrypted: true },
])("a crash at any write or sync of $name loses no confirmed object", async (variant) => {
  const random = seeded(7);
  const { crashes, optionsFor } = await watchApply(variant, random);
  let recoveries = 0;
  for (const crash of crashes) {
    const directory = restore(crash);
    expectNothingLost(crash, await lookIn(directory, { ...optionsFor(directory), access: "read", lock: false }));
    const recovered = await lookIn(directory, optionsFor(directory));
    expectNothingLost(crash, recovered);
    for (const [id, address] of crash.killed ? crash.asked : []) {
      if (!idsOf(recovered.snapshot).includes(id)) {
        expect(recovered.inDoubt).toContainEqual({ address });
      }
    }
    const afterwards = await lookIn(directory, { ...optionsFor(directory), journalDirectory: undefined });
    expectNothingLost(crash, afterwards);
    if (variant.encrypted) for (const bytes of crash.files.values()) expect(String(bytes)).not.toMatch(/left|kept/);

    if (!recovered.diagnostics.some(({ code }) => code === "journal-recovered") || recoveries++ % 12 > 0) continue;
    const again = restore(crash);
    const replay = (hook) => lookIn(again, optionsFor(again, hook));
    for (const second of await crashesOf(again, random, () => ({}), replay)) {
      const last = restore(second);
      const finished = await lookIn(last, optionsFor(last));
      expectNothingLost(crash, finished);
      if (second.killed) expect(finished.inDoubt).toEqual(expect.arrayContaining(recovered.inDoubt));
    }
  }
  expect(recoveries).toBeGreaterThan(5);
});

test("when someone else has moved the store on, their state stands and each confirmed object is in it or named", async () => {
  const { crashes, optionsFor } = await watchApply({ remote: true }, seeded(11));
  let named = 0;
  for (const crash of crashes) {
    const directory = restore(crash);
    const stored = parseState(crash.files.get("remote"), "remote");
    // Their serial is the very one that the crashed run would have sent next.
    const theirs = {
      ...stored,
      serial: stored.serial + 1,
      state: stateOf(...stored.state.instances.values(), "b.theirs"),
    };
    real.writeFileSync(join(directory, "remote"), formatState(theirs));
    const session = await lookIn(directory, optionsFor(directory));
    expect(formatState(session.snapshot)).toBe(formatState(theirs));
    for (const id of crash.confirmed.filter((each) => !idsOf(theirs).includes(each))) {
      expect(detailsOf(session)).toMatch(new RegExp(`yuba import \\S+ ${id}$`, "m"));
      expect(session.inDoubt.map((doubt) => doubt.id)).toContain(id);
      expect(real.readdirSync(directory).filter((name) => name.endsWith(".aside"))).toHaveLength(1);
      named++;
    }
  }
  expect(named).toBeGreaterThan(10);
});
