import fs from "node:fs";
import { join } from "node:path";
import { localBackend, LockedError, memoryBackend, parseState } from "../src/index.js";
import { addressesOf, cipher, create, folder, lookIn, openIn, saveIn, stateOf } from "./support.js";

const storedIn = (directory, name) => addressesOf(parseState(fs.readFileSync(join(directory, name)), name));

describe.each([
  ["local", () => localBackend({ directory: folder() })],
  ["memory", memoryBackend],
])("the %s backend", (_, makeBackend) => {
  const open = (backend, lock, signal) =>
    openIn(undefined, { store: backend.store("default"), lock: { operation: "test", ...lock }, signal });

  test("keeps two sessions of one process apart, and names the holder", async () => {
    const backend = makeBackend();
    const first = await open(backend, { who: "first@here" });
    const refusal = await open(backend).catch((cause) => cause);
    expect(refusal).toBeInstanceOf(LockedError);
    expect(refusal.holder).toMatchObject({ Who: "first@here", Operation: "test" });
    await expect(backend.store("default").unlock("another id")).rejects.toThrow();
    await first.close();
    await first.close();
  });

  test("lets a session wait for the lock, and then see the holder's work", async () => {
    const backend = makeBackend();
    const first = await open(backend);
    const second = await open(backend, {
      timeoutMs: 30_000,
      onWait: () => first.save(stateOf("a.b")).then(() => first.close()),
    });
    expect(addressesOf(second.snapshot)).toEqual(["a.b"]);
    const interrupt = new AbortController();
    const third = open(backend, { timeoutMs: 600_000, onWait: () => interrupt.abort() }, interrupt.signal);
    await expect(third).rejects.toBeInstanceOf(LockedError);
    await second.close();
  });

  test("lists and deletes workspaces", async () => {
    const backend = makeBackend();
    for (const name of ["b", "a"]) await backend.store(name).write(Buffer.from("{}"));
    expect(await backend.workspaces()).toEqual(["default", "a", "b"]);
    await backend.deleteWorkspace("a");
    expect([await backend.workspaces(), await backend.store("a").read()]).toEqual([["default", "b"], undefined]);
    await expect(backend.deleteWorkspace("default")).rejects.toThrow(/default/);
  });
});

test.each(["..", "a/b", ""])("the workspace name %p is refused", async (name) => {
  await expect(localBackend({ directory: folder() }).deleteWorkspace(name)).rejects.toThrow(/Invalid workspace name/);
});

test("a session that saves nothing leaves nothing", async () => {
  const directory = folder();
  await lookIn(directory);
  expect(fs.readdirSync(directory)).toEqual([]);
});

test.each([0, 2])("a state that is indented by %d stays so", async (spaces) => {
  const directory = folder();
  const path = join(directory, "terraform.tfstate");
  const laidOut = () => `${JSON.stringify(JSON.parse(fs.readFileSync(path, "utf8")), null, spaces)}\n`;
  await saveIn(directory, stateOf("a.b"));
  fs.writeFileSync(path, laidOut());
  await saveIn(directory, stateOf("a.b", 'a.c["{,:[]\\"\\\\"]'));
  expect(storedIn(directory, "terraform.tfstate")).toHaveLength(2);
  expect(fs.readFileSync(path, "utf8")).toBe(laidOut());
});

test("an abort while a state is being read ends the reading, and leaves no lock", async () => {
  const directory = folder();
  await saveIn(directory, stateOf("a.b"));
  const controller = new AbortController();
  const decrypt = async (plain) => {
    controller.abort();
    return { plain, stale: false };
  };
  const opening = openIn(directory, { signal: controller.signal, cipher: { ...cipher, decrypt } });
  await expect(opening).rejects.toMatchObject({
    diagnostics: [{ code: "interrupted" }],
  });
  await (await openIn(directory)).close();
});

test("the file keeps its inode, and every file is private", async () => {
  const directory = folder();
  const path = join(directory, "terraform.tfstate");
  await saveIn(directory, stateOf("a.b", "a.c"));
  fs.chmodSync(path, 0o644);
  const { ino } = fs.statSync(path);
  const session = await openIn(directory);
  await create(session, "a.d");
  await session.flush();
  const modes = fs.readdirSync(directory).map((name) => fs.statSync(join(directory, name)).mode & 0o777);
  await session.save(stateOf("a.b"));
  await session.close();
  expect(modes).toEqual([0o600, 0o600, 0o600, 0o600]);
  expect([fs.statSync(path).ino, storedIn(directory, "terraform.tfstate")]).toEqual([ino, ["a.b"]]);
  expect(storedIn(directory, "terraform.tfstate.backup")).toEqual(["a.b", "a.c"]);
});

test("with an output path even an unchanged state is written there, and the input is left alone", async () => {
  const directory = folder();
  await saveIn(directory, stateOf("a.b"));
  const store = () => localBackend({ directory, outPath: "out", backupPath: "-" }).store("default");
  await saveIn(directory, stateOf("a.b"), { store: store() });
  expect(storedIn(directory, "out")).toEqual(["a.b"]);
  await saveIn(directory, stateOf("a.c"), { store: store() });
  expect([storedIn(directory, "terraform.tfstate"), storedIn(directory, "out")]).toEqual([["a.b"], ["a.c"]]);
  expect(fs.readdirSync(directory).sort()).toEqual(["out", "terraform.tfstate"]);
});

test.each([
  ["unchanged", "a.plain"],
  ["changed", "a.other"],
])("a plain state, %s, leaves no plain copy once there is a cipher", async (_, address) => {
  const directory = folder();
  await saveIn(directory, stateOf("a.plain"));
  await saveIn(directory, stateOf(address), { cipher });
  for (const name of fs.readdirSync(directory))
    expect(fs.readFileSync(join(directory, name), "utf8")).not.toMatch(/plain/);
  await expect(openIn(directory)).rejects.toThrow(/is encrypted/);
});

test.each([
  ["the repair copy", 1],
  ["the state file's growth", 2],
])("a disk that fills during %s leaves the previous state whole", async (_, failingWrite) => {
  const directory = folder();
  await saveIn(directory, stateOf("a.b"));
  const before = fs.readFileSync(join(directory, "terraform.tfstate"));
  const store = localBackend({ directory, backupPath: "-" }).store("default");
  const { writeSync } = fs;
  let writes = 0;
  const session = await openIn(directory, { store });
  jest.spyOn(fs, "writeSync").mockImplementation((fd, bytes, offset, length, position) => {
    if (++writes < failingWrite) return writeSync(fd, bytes, offset, length, position);
    writeSync(fd, bytes, offset, length >> 1, position);
    throw new Error("no space left on device");
  });
  await expect(session.save(stateOf("a.b", "a.c"))).rejects.toThrow(/no space left[^]*Nor could a copy/);
  await session.close();
  expect(fs.readdirSync(directory)).toEqual(["terraform.tfstate"]);
  expect(fs.readFileSync(join(directory, "terraform.tfstate"))).toEqual(before);
});

test("a damaged state is refused, left as it is, and not left locked", async () => {
  const directory = folder();
  fs.writeFileSync(join(directory, "terraform.tfstate"), '{"version":4,');
  for (let i = 0; i < 2; i++) await expect(openIn(directory)).rejects.toThrow(/terraform\.tfstate cannot be read/);
  expect(fs.readFileSync(join(directory, "terraform.tfstate"), "utf8")).toBe('{"version":4,');
});
