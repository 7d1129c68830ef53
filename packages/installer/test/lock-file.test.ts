import { installProviders, readLockFile, writeLockFile } from "../src/index.js";
import { errors, folder, needs, read, workspace } from "./support/folders.js";

const NAME = ".terraform.lock.hcl";
const fixture = read(__dirname, "fixtures/lock-1.hcl");

test("a lock file is read whole, and written back the same", async () => {
  const { value: locks } = await readLockFile(folder({ [NAME]: fixture }));
  expect(locks.get("example.test/acme-labs/gadget")).toEqual({ version: "0.2.0-beta1", hashes: [] });
  const other = folder();
  await writeLockFile(other, new Map([...locks].reverse()));
  expect(read(other, NAME)).toBe(fixture);
});

test("the same selections leave the file as the user wrote it", async () => {
  const directory = folder({ [NAME]: `# mine\n${fixture}` });
  expect((await writeLockFile(directory, (await readLockFile(directory)).value)).value).toBe(false);
  expect(read(directory, NAME)).toMatch(/^# mine/);
});

test.each([
  "<<<<<<< HEAD\n",
  'provider "hashicorp/null" { version = "1.0.0" }',
  'provider "a.test/b/c" { version = "../../x" }',
  'provider "a.test/b/c" {}',
  'provider "a.test/b/c" {\n version = "1.0.0"\n hashes = "h1:a"\n}',
  'provider "a.test/b/c" {\n version = "1.0.0"\n hashes = ["a"]\n}',
  'provider "a.test/b/c" { version = "1.0.0" }\nprovider "a.test/b/c" { version = "2.0.0" }',
])("%j is refused by name and never overwritten", async (text) => {
  const place = await workspace({ files: { [NAME]: text } });
  const result = await installProviders({ ...place, ...needs({}) });
  expect(result.diagnostics[0].subject?.file.name).toBe(NAME);
  expect(
    errors(await writeLockFile(place.directory, new Map([["a.test/b/c", { version: "3.0.0", hashes: [] }]]))),
  ).not.toEqual([]);
  expect(read(place.directory, NAME)).toBe(text);
});
