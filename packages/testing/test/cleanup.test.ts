import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import { Engine } from "@yuba/engine";
import { BOOK, folder, run, tested } from "./project.js";

const TWO = `${BOOK}\nresource "shelf_book" "next" { title = "after \${shelf_book.it.id}" }`;
const failing = (prefix) => async (call) => {
  if (call.startsWith(prefix)) throw new Error("refused");
};
const savedIds = (directory, name = "errored_test.tfstate") =>
  JSON.parse(readFileSync(join(directory, name), "utf8")).resources.map(({ instances }) => instances[0].attributes.id);

test("what a failed apply made is destroyed, and nothing stays on disk", async () => {
  const directory = folder({ "main.tf": TWO, "a.tftest.hcl": run("a") });
  const result = await tested(directory, { before: failing("create after") });
  expect(result).toMatchObject({ statuses: "error", calls: ["create a", "delete a"] });
  expect(readdirSync(directory, { recursive: true }).sort()).toEqual([".terraform", "a.tftest.hcl", "main.tf"]);
});

test("an interrupt lets the run finish, skips the rest and cleans up, whatever a listener throws", async () => {
  const interrupt = new AbortController();
  const result = await tested(
    { "main.tf": BOOK, "a.tftest.hcl": run("a") + run("b"), "b.tftest.hcl": run("c") },
    {
      signal: interrupt.signal,
      before: async () => interrupt.abort(),
      onEvent() {
        throw new Error("a listener's bug");
      },
    },
  );
  expect(result).toMatchObject({ statuses: "pass skip skip", calls: ["create a", "delete a"] });
});

test("leftovers are named and saved, and never overwrite earlier ones", async () => {
  const second = run("b", 'variables { title = "b" }');
  const directory = folder({ "main.tf": BOOK, "a.tftest.hcl": run("a"), "b.tftest.hcl": second });
  const { cleanups } = await tested(directory, { before: failing("delete") });
  expect(cleanups[0]).toMatchObject({ leftovers: [{ address: "shelf_book.it" }], savedAs: "errored_test.tfstate" });
  expect([savedIds(directory, "errored_test.tfstate.1"), savedIds(directory)]).toEqual([["real-a"], ["real-b"]]);
});

test("a real object that an override takes over is not forgotten", async () => {
  const text = run("real") + run("mocked", "override_resource { target = shelf_book.it }");
  const directory = folder({ "main.tf": BOOK, "a.tftest.hcl": text });
  const { calls, cleanups } = await tested(directory);
  expect(calls).toEqual(["create a"]);
  expect(cleanups[0].diagnostics).toMatchObject([{ detail: expect.stringContaining("- shelf_book.it") }]);
  expect(savedIds(directory)).toEqual(["real-a"]);
});

test("the next test run recovers what a killed one made, but leaves a running one alone", async () => {
  const directory = folder({ "main.tf": TWO, "a.tftest.hcl": run("a") });
  const [abandon, events, filter] = [new AbortController(), [], ["none"]];
  const crashed = folder({});
  let meanwhile;
  await tested(directory, {
    abandon: abandon.signal,
    onEvent: (event) => events.push(event),
    async before(call) {
      if (!call.startsWith("create after")) return;
      abandon.abort();
      cpSync(directory, crashed, { recursive: true });
      meanwhile = await tested(directory, { filter });
    },
  });
  expect(events.find(({ type }) => type === "abandoned")).toMatchObject({
    states: [{ leftovers: [{ address: "shelf_book.it" }] }],
    pending: ["shelf_book.next"],
  });
  expect(meanwhile.diagnostics.map(({ summary }) => summary)).toEqual(["Unknown test file"]);
  expect(existsSync(join(directory, "errored_test.tfstate"))).toBe(false);

  // A journal belongs to a state at one path, so the copy goes back to where it was taken from.
  cpSync(crashed, directory, { recursive: true });
  const { diagnostics } = await tested(directory, { filter });
  expect(diagnostics.map(({ summary }) => summary)).toContain("An earlier test left objects behind");
  expect(savedIds(directory)).toEqual(["real-a"]);
  expect(readdirSync(join(directory, ".terraform"))).toEqual([]);
});

const ENCRYPTED = `terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = "a passphrase of some length"
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}`;

test("with encryption, a killed test's objects are recovered, and are never on disk in clear", async () => {
  const [directory, crashed] = [folder({ "main.tf": TWO, "key.tf": ENCRYPTED, "a.tftest.hcl": run("a") }), folder({})];
  const everything = () =>
    readdirSync(crashed, { recursive: true, withFileTypes: true })
      .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), "utf8") : []))
      .join();
  await tested(directory, {
    before: async (call) => call.startsWith("create after") && cpSync(directory, crashed, { recursive: true }),
  });
  expect(everything()).not.toContain("real-a");
  const { diagnostics } = await tested(crashed, { filter: ["none"] });
  expect(diagnostics.at(-1).detail).toMatch(/- shelf_book.it\n.*- shelf_book.next, if it exists/);
  expect(everything()).not.toContain("real-a");
  const saved = await new Engine({ directory }).loadState(readFileSync(join(crashed, "errored_test.tfstate")));
  expect([...saved.value.state.instances.keys()]).toEqual(["shelf_book.it"]);
});

test("a test runs where .terraform cannot be written", async () => {
  const directory = folder({ "main.tf": BOOK, "a.tftest.hcl": run("a"), ".terraform": "" });
  expect(await tested(directory)).toMatchObject({ statuses: "pass", calls: ["create a", "delete a"] });
});

test("a logged event shows no state, and a listener that rejects ends nothing", async () => {
  const logged = [];
  const { statuses } = await tested(
    { "main.tf": BOOK, "a.tftest.hcl": run("a") },
    {
      verbose: true,
      before: failing("delete"),
      async onEvent(event) {
        logged.push(JSON.stringify(event), inspect(event, { depth: null, showHidden: true }));
        throw new Error("a listener's bug");
      },
    },
  );
  expect([statuses, logged.join().includes("cleanup"), logged.join().includes("real-a")]).toEqual([
    "pass",
    true,
    false,
  ]);
});

test("a misspelt option runs nothing", async () => {
  const result = await tested({ "main.tf": BOOK, "a.tftest.hcl": run("a") }, { filters: ["b.tftest.hcl"] });
  expect(result).toMatchObject({ calls: [], diagnostics: [{ code: "invalid-call" }] });
});
