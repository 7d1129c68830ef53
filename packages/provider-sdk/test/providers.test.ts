import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Engine } from "@yuba/engine";
import { pluginFactory } from "@yuba/plugins";
import { fromPlain, listValue, objectValue, stringType, stringValue, toPlain } from "@yuba/values";
import { defineProvider, t } from "../src/index.js";
import { notes } from "./fixtures/notes.js";
import { scratch, SOURCE, tellStory, writePlugin } from "./story.js";

const executable = writePlugin(scratch());
const told = ({ ok, diagnostics }) => ({
  ok,
  said: diagnostics.map(({ summary, detail }) => `${summary} ${detail}`).join("\n"),
});
const applyWith = (factory) => async (directory) =>
  told(await new Engine({ directory, providers: { [SOURCE]: factory } }).apply({ approve: () => true }));

describe("in process", () => tellStory(applyWith(notes.factory)));

describe("as a plugin", () => {
  tellStory(applyWith(pluginFactory({ executable, name: SOURCE, env: {}, cwd: "." })));

  it("says what it is when it is run by hand", () => {
    expect(spawnSync(executable, { encoding: "utf8" })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("provider plugin"),
    });
  });
});

describe.each([
  ["in process", notes.factory],
  ["as a plugin", pluginFactory({ executable, name: SOURCE, env: {}, cwd: "." })],
])("actions and lists %s", (_, factory) => {
  const world = join(scratch(), "world.json");
  let provider;
  beforeAll(async () => {
    writeFileSync(world, JSON.stringify({ hall: { extra: 1 }, attic: {} }));
    provider = factory();
    await provider.configure(fromPlain({ world }));
  });
  afterAll(() => provider.close());

  it("tell of an action's progress and of its failure", async () => {
    const said = [];
    const ring = (bell) =>
      provider.invokeAction({ type: "notes_ring", config: fromPlain({ bell }), onProgress: (line) => said.push(line) });
    expect(await ring("small")).toEqual({ diagnostics: [] });
    expect((await ring("cracked")).diagnostics).toMatchObject([{ detail: "It is cracked." }]);
    expect([said, JSON.parse(readFileSync(world, "utf8")).rung]).toEqual([
      ["Ringing small", "Ringing cracked"],
      "small",
    ]);
  });

  it("list objects up to a limit, with their values", async () => {
    const config = objectValue([["rooms", listValue(["none", "hall", "attic"].map(stringValue), stringType)]]);
    const { objects } = await provider.list({ type: "notes_shelf", config, includeValues: true, limit: 1 });
    expect(objects.map(({ identity, value }) => [toPlain(identity.value), toPlain(value).extra])).toEqual([
      [{ room: "hall" }, 1],
    ]);
  });
});

describe("an author's mistakes", () => {
  const handlers = { create: () => ({}), read: () => ({}), delete() {} };
  const engineFor = (definition, variables = {}) =>
    new Engine({
      files: { "main.tf": 'variable "n" { default = 1 }\nresource "x_thing" "a" { size = var.n }' },
      variables,
      providers: { "hashicorp/x": defineProvider().resource("x_thing", { ...handlers, ...definition }).factory },
    });

  it("cost no object when a computed attribute is missing", async () => {
    const outcome = await engineFor({ attributes: { size: t.number(), id: t.string().computed() } }).apply();
    expect(told(outcome).said).toContain('no value for "id"');
    expect(outcome.value.state.instances.get("x_thing.a").current.tainted).toBe(true);
  });

  it("do not make an object count as gone when read gives nothing", async () => {
    const engine = engineFor({ attributes: { size: t.number() }, read() {} });
    expect((await engine.apply()).ok).toBe(true);
    expect(told(await engine.plan())).toEqual({ ok: false, said: expect.stringContaining("or null if it is gone") });
  });

  it("are refused at once when a schema cannot work", () => {
    const attributes = { rule: t.object({ id: t.string().computed() }) };
    expect(() => defineProvider().resource("x_thing", { ...handlers, attributes })).toThrow(
      "x_thing.rule.id cannot be computed",
    );
    expect(() => notes.resource("notes_note", { ...handlers, attributes: {} })).toThrow("already has");
  });
});

describe("a collection keeps its element's traits", () => {
  const start = (a) =>
    defineProvider()
      .resource("x_thing", { attributes: { a }, create() {}, read: () => ({}), update() {}, delete() {} })
      .factory();

  it.each([
    [t.list(t.string().sensitive()), "sensitive"],
    [t.map(t.set(t.string().sensitive())), "sensitive"],
    [t.list(t.object({ a: t.string() }).sensitive()), "sensitive"],
    [t.map(t.list(t.object({ a: t.object({ b: t.string().sensitive() }) }))), "sensitive"],
    [t.set(t.string().writeOnly()), "writeOnly"],
  ])("in its schema (%#)", async (a, flag) => {
    expect((await start(a).schema()).resource("managed", "x_thing").block.attributes.get("a")[flag]).toBe(true);
  });

  it("when it plans and validates", async () => {
    const element = t
      .number()
      .forcesReplacement()
      .validate((n) => (n < 0 ? "negative" : undefined));
    const provider = start(t.list(element).validate((all) => (all.length === 0 ? "empty" : undefined)));
    const problems = async (a) =>
      told(await provider.validateResource({ mode: "managed", type: "x_thing", config: fromPlain({ a }) })).said;
    expect([await problems([1]), await problems([1, -1]), await problems([])]).toEqual([
      "",
      expect.stringContaining("negative"),
      expect.stringContaining("empty"),
    ]);
    const [prior, next] = [fromPlain({ a: [1] }), fromPlain({ a: [2] })];
    expect((await provider.plan({ type: "x_thing", prior, next, config: next })).requiresReplace).toHaveLength(1);
  });

  it("or refuses those that it cannot", () => {
    expect(() => t.list(t.string().default("a"))).toThrow("whole collection");
    expect(() => t.list(t.list(t.object({ a: t.string().writeOnly() })))).toThrow("collection of collections");
  });
});
