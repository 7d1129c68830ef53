import { defineProvider, t } from "@yuba/provider-sdk";
import { memoryBackend } from "@yuba/state";
import { Engine } from "../src/index.js";

const files = {
  "main.tf": `
    variable "settings" { type = object({ name = string, size = number }) }
    resource "farm_barn" "first" { name = "\${var.settings.name}-first" }
    resource "farm_barn" "rest" {
      count = var.settings.size
      name  = "\${farm_barn.first.name}-\${count.index}"
    }
    output "names" { value = farm_barn.rest[*].name }`,
};

/** An engine with a world of its own. `during` runs inside each creation. */
function farm(name, size, { during = async () => {}, ...options } = {}) {
  const barns = new Set();
  const provider = defineProvider().resource("farm_barn", {
    attributes: { name: t.string() },
    async create(barn) {
      await during(barn.name);
      barns.add(barn.name);
    },
    read: (barn) => (barns.has(barn.name) ? {} : null),
    delete: (barn) => barns.delete(barn.name),
  });
  const providers = { "hashicorp/farm": provider.factory };
  return { barns, engine: new Engine({ files, providers, variables: { settings: { name, size } }, ...options }) };
}

const stored = async (engine) => [...((await engine.readState()).value?.state.instances.keys() ?? [])].sort();

test("files in memory go through init, plan, a saved plan and apply", async () => {
  const events = [];
  const { engine } = farm("a", 2, { onEvent: (event) => events.push(event) });
  expect((await engine.init()).ok).toBe(true);
  const { value: proposal } = await engine.plan();
  expect(proposal.summary).toMatchObject({ add: 3, remove: 0 });
  const { value: loaded } = await engine.loadPlan(await proposal.save());
  expect((await engine.applyPlan(loaded)).value.outputs).toEqual({ names: ["a-first-0", "a-first-1"] });
  expect(
    events.filter(({ type, task }) => type === "complete" && task.phase === "apply").map(({ task }) => task.action),
  ).toEqual(["create", "create", "create"]);
  expect((await engine.applyPlan(loaded)).diagnostics).toMatchObject([{ summary: expect.stringMatching(/stale/i) }]);
});

test("a mistake is data, with its place", async () => {
  const { ok, diagnostics } = await new Engine({ files: { "a.tf": '\noutput "o" { value = var.nothing }' } }).plan();
  const [{ severity, subject }] = diagnostics;
  expect([ok, severity, subject.file.name, subject.file.lineAt(subject.start)]).toEqual([false, "error", "a.tf", 2]);
});

test.each([
  ["answers no", () => false],
  ["throws", () => Promise.reject(new Error("the policy service is down"))],
])("a hook that %s changes nothing, and frees the lock", async (_, approve) => {
  const { engine, barns } = farm("a", 1);
  expect((await engine.apply({ approve })).ok).toBe(false);
  expect([barns.size, await stored(engine)]).toEqual([0, []]);
  expect((await engine.apply()).ok).toBe(true);
});

test("an abort keeps what was under way, and starts nothing more", async () => {
  const stop = new AbortController();
  const { engine, barns } = farm("a", 3, { during: async () => stop.abort() });
  expect((await engine.apply({ signal: stop.signal })).ok).toBe(false);
  expect([[...barns], await stored(engine)]).toEqual([["a-first"], ["farm_barn.first"]]);
});

test("two engines on one store exclude each other", async () => {
  const backend = memoryBackend();
  let second;
  await farm("a", 0, {
    backend,
    during: async () => (second = await farm("b", 0, { backend }).engine.apply()),
  }).engine.apply();
  expect(second.diagnostics).toMatchObject([{ summary: expect.stringContaining("lock") }]);
});

test("twenty engines run at once, apart from each other and from the process", async () => {
  const globals = () => ({
    env: { ...process.env },
    cwd: process.cwd(),
    names: Reflect.ownKeys(globalThis),
    listeners: process.eventNames().map((name) => [name, process.listenerCount(name)]),
    stack: Error.stackTraceLimit,
  });
  const before = globals();
  let arrived = 0;
  let release;
  const allInside = new Promise((resolve) => (release = resolve));
  const during = (name) => (name.endsWith("first") && ++arrived === 20 ? release() : allInside);
  const farms = Array.from({ length: 20 }, (_, at) => farm(`f${at}`, at, { during }));

  const outcomes = await Promise.all(farms.map(({ engine }) => engine.apply()));
  farms.forEach(({ barns }, at) => {
    const names = Array.from({ length: at }, (_, index) => `f${at}-first-${index}`);
    expect(outcomes[at].value.outputs).toEqual({ names });
    expect(barns).toEqual(new Set([`f${at}-first`, ...names]));
  });
  expect(globals()).toEqual(before);
});

test("destroy = false is remembered through a refresh after its block is gone", async () => {
  const backend = memoryBackend();
  await new Engine({
    backend,
    files: { "a.tf": 'resource "terraform_data" "a" {\n lifecycle { destroy = false }\n}' },
  }).apply();
  const { value } = await new Engine({ backend, files: { "a.tf": "" } }).plan();
  expect(value.plan.changes.map(({ action }) => action)).toEqual(["forget"]);
});
