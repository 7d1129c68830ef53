// One story, told of the provider in process, as a plugin under Yuba, and as a plugin under OpenTofu.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";

export const SOURCE = "example.test/yuba/notes";

export function scratch() {
  const directory = mkdtempSync(join(tmpdir(), "yuba-sdk-"));
  afterAll(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function writePlugin(directory) {
  const options = { bundle: true, write: false, platform: "node", conditions: ["@yuba/source"] };
  const [{ text }] = buildSync({ ...options, entryPoints: [join(__dirname, "fixtures/plugin.ts")] }).outputFiles;
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, "terraform-provider-notes"), `#!${process.execPath}\n${text}`, { mode: 0o755 });
  return join(directory, "terraform-provider-notes");
}

/** `apply(directory)` applies its main.tf, and gives whether it succeeded and all that it said. */
export function tellStory(apply, { identities = true } = {}) {
  const directory = scratch();
  const [worldFile, stateFile] = [join(directory, "world.json"), join(directory, "terraform.tfstate")];
  const world = () => JSON.parse(readFileSync(worldFile, "utf8"));
  const state = () => JSON.parse(readFileSync(stateFile, "utf8"));
  const stored = (name) =>
    state().resources.find((each) => each.mode === "managed" && each.name === name)?.instances[0];
  const use = (text) => {
    const head = `terraform {\n required_providers {\n notes = { source = "${SOURCE}" }\n }\n}\nprovider "notes" {\n world = "${worldFile}"\n}\n`;
    writeFileSync(join(directory, "main.tf"), head + text);
    return apply(directory);
  };
  const note = (body, name = "a") => `resource "notes_note" "${name}" {\n${body}\n}\n`;

  it("creates, with defaults, data sources, functions and a secret that is kept nowhere", async () => {
    const outcome = await use(`
      ephemeral "notes_key" "k" { owner = "ann" }
      ${note('name = "a"\npassword = ephemeral.notes_key.k.secret\nreaders = [{ name = "bo" }]')}
      data "notes_note" "a" { name = trimprefix(notes_note.a.id, "id-") }
      output "twice" { value = provider::notes::repeat(data.notes_note.a.text, 2) }`);
    expect(outcome).toMatchObject({ ok: true });
    expect(world()).toEqual({ a: { text: "blank", password: "key-of-ann" }, lease: "closed for ann" });
    expect(state().outputs.twice.value).toBe("blankblank");
    expect(stored("a").attributes).toEqual({
      id: "id-a",
      name: "a",
      text: "blank",
      length: 5,
      password: null,
      readers: [{ name: "bo", pin: null }],
    });
  });

  it("updates in place, and passes on warnings", async () => {
    expect(await use(note('name = "a"\ntext = "hi"'))).toEqual({
      ok: true,
      said: expect.stringContaining("Rewritten"),
    });
    expect(stored("a").attributes).toMatchObject({ id: "id-a", length: 2 });
    expect((await use(note('name = "a"\ntext = "hi"'))).said).not.toContain("Rewritten");
  });

  it("replaces, and imports", async () => {
    writeFileSync(worldFile, JSON.stringify({ ...world(), old: { text: "blank" } }));
    const outcome = await use(
      `${note('name = "b"')}${note('name = "old"', "old")}import {\n to = notes_note.old\n id = "old"\n}`,
    );
    expect(outcome.said).not.toContain("Rewritten");
    expect(Object.keys(world()).sort()).toEqual(["b", "lease", "old"]);
    expect(stored("old").attributes).toMatchObject({ id: "id-old", length: 5 });
  });

  it("upgrades an object of an earlier version", async () => {
    const old = state();
    old.resources = [{ ...old.resources[0], instances: [{ schema_version: 0, attributes: { title: "b" } }] }];
    writeFileSync(stateFile, JSON.stringify(old));
    expect(await use(note('name = "b"'))).toMatchObject({ ok: true });
    expect(stored("a")).toMatchObject({ schema_version: 1, attributes: { name: "b", id: "id-b" } });
  });

  it("refuses bad values by name", async () => {
    expect(await use(note('name = ""'))).toEqual({
      ok: false,
      said: expect.stringContaining("A name cannot be empty"),
    });
    expect(await use('output "o" { value = provider::notes::repeat("a", -1) }')).toEqual({
      ok: false,
      said: expect.stringMatching(/cannot\s+be\s+negative/),
    });
  });

  it("keeps an object whose creation failed half way, and deletes it later", async () => {
    expect(await use(note('name = "c"\ntext = "explode"', "c"))).toEqual({
      ok: false,
      said: expect.stringContaining("It broke half way"),
    });
    expect(stored("c")).toMatchObject({ status: "tainted", attributes: { id: "id-c" } });
    expect(await use("")).toMatchObject({ ok: true });
    expect(Object.keys(world()).sort()).toEqual(["lease", "old"]);
  });

  const shelf = (room, body = "") => `resource "notes_shelf" "${room}" {\nroom = "${room}"\n${body}\n}\n`;

  it("takes nested blocks, values of any type and any number of arguments", async () => {
    const body =
      'extra = toset([provider::notes::join("-", 1, 2)])\nrow { size = 1 }\nrow {\nsize = 2\nlamp { watts = 9 }\n}';
    expect(await use(shelf("hall", body))).toMatchObject({ ok: true });
    const rows = [
      { size: 1, lamp: null },
      { size: 2, lamp: { watts: 9 } },
    ];
    expect(world().hall).toEqual({ room: "hall", extra: ["1-2"], row: rows });
    expect(await use(shelf("hall", `${body}\nlifecycle { prevent_destroy = true }`))).toMatchObject({ ok: true });
  });

  it("moves an object from another type", async () => {
    await use(note('name = "attic"'));
    const moved = "moved {\nfrom = notes_note.a\nto = notes_shelf.attic\n}";
    expect(await use(shelf("attic", "lifecycle { prevent_destroy = true }") + moved)).toMatchObject({ ok: true });
    expect(stored("attic").attributes).toEqual({ room: "attic", extra: null, row: [] });
  });

  if (!identities) return;
  it("imports by identity, and keeps it", async () => {
    writeFileSync(worldFile, JSON.stringify({ ...world(), cellar: { row: [{ size: 3 }] } }));
    const imported = 'import {\nto = notes_shelf.cellar\nidentity = { room = "cellar" }\n}';
    const text = shelf("cellar", "row { size = 3 }\nlifecycle { prevent_destroy = true }") + imported;
    expect(await use(text)).toMatchObject({ ok: true });
    expect(stored("cellar")).toMatchObject({ identity: { room: "cellar" }, identity_schema_version: 0 });
  });

  it("upgrades an identity of an earlier version", async () => {
    const rewrite = (members) => {
      const old = state();
      Object.assign(old.resources[0].instances[0], members);
      writeFileSync(stateFile, JSON.stringify(old));
    };
    await use(note('name = "d"'));
    rewrite({ identity: { title: "d" }, identity_schema_version: 0 });
    expect(await use(note('name = "d"'))).toMatchObject({ ok: true });
    expect(stored("a")).toMatchObject({ identity: { name: "d" }, identity_schema_version: 1 });
  });
}
