import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { errorOf } from "@yuba/diagnostics";
import { defineProvider, t } from "@yuba/provider-sdk";
import { memoryBackend } from "@yuba/state";
import { Engine } from "../src/index.js";

const data = (name, body = "") => `resource "terraform_data" "${name}" {\n${body}\n}\n`;
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const stored = async (engine) => [...((await engine.readState()).value?.state.instances.keys() ?? [])].sort();
const approve = () => true;

const folders = [];
afterAll(() => folders.forEach((path) => rmSync(path, { recursive: true })));
function folder(files = {}) {
  folders.push(mkdtempSync(join(tmpdir(), "yuba-engine-")));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folders.at(-1), name), text);
  return folders.at(-1);
}

/** An engine whose configuration is `text`, on a state that holds terraform_data.a. */
async function after(text, options) {
  const backend = memoryBackend();
  await new Engine({ backend, files: { "main.tf": data("a") } }).apply();
  return new Engine({ backend, files: { "main.tf": text }, ...options });
}

describe("a caller's mistake is the caller's, and changes nothing", () => {
  test.each([
    [{ approve, targets: [] }, /options.targets must name/],
    [{ approve, target: ["terraform_data.b"] }, /options.target is not an option. Did you mean "targets"/],
    [{ approve, targets: "terraform_data.b" }, /options.targets must be Array/],
    [{ approve, dryRun: true }, /options.dryRun is not an option/],
    [{ approve, mode: "plan" }, /options.mode must be/],
    [{ approve, parallelism: 0 }, /1 or more/],
    [{ approve: false }, /options.approve must be Function/],
    [{ approve: () => ({ approved: false }) }, /must give true or false/],
    [{ approve: () => "no" }, /must give true or false/],
    [{ approve: () => Promise.reject(new Error("down")) }, /approve function failed: down/],
    [null, /plain object/],
    [[], /plain object/],
  ])("apply(%p)", async (options, message) => {
    const engine = await after(data("b"));
    const { diagnostics } = await engine.apply(options);
    expect(diagnostics).toMatchObject([{ code: "invalid-call", detail: expect.stringMatching(message) }]);
    expect(await stored(engine)).toEqual(["terraform_data.a"]);
  });

  test.each([
    async (engine) => engine.applyPlan((await engine.plan()).value, { approve: () => false }),
    async (engine) => engine.applyPlan(await engine.plan()),
    (engine) => engine.plan({ destroy: true }),
    (engine) => engine.init({ upgade: true }),
    (engine) => engine.loadPlan("plan.bin"),
    (engine) => engine.import("terraform_data.b"),
    (engine) => engine.pushState({}),
    (engine) => engine.editState(() => JSON.parse("{")),
    (engine) => engine.settle(),
    (engine) => engine.workspaces.create(),
    (engine) => engine.workspaces.delete("default", { force: "no" }),
  ])("request %#", async (request) => {
    const engine = await after(data("b"));
    expect(codesOf(await request(engine))).toEqual(["invalid-call"]);
    expect(await stored(engine)).toEqual(["terraform_data.a"]);
  });

  test.each([
    undefined,
    {},
    { files: {}, workspace: "" },
    { directory: "" },
    { files: new Map() },
    { files: {}, vars: {} },
    { files: {}, localState: { overridePath: "a" } },
  ])("new Engine(%p)", (options) => expect(() => new Engine(options)).toThrow(/^Invalid call/));

  test("the message quotes no value", async () => {
    expect(() => new Engine({ files: {}, variables: "hunter2" })).toThrow(/^(?!.*hunter2)/);
    expect(codesOf(await new Engine({ files: {}, variables: { a: NaN } }).plan())).toEqual(["invalid-call"]);
  });
});

test.each([
  ["deletes", "", {}, false],
  ["replaces", data("a", "triggers_replace = 1"), {}, false],
  ["updates and creates", data("a", "input = 1") + data("b"), {}, true],
  ["deletes, with approval", "", { approve }, true],
  ["destroys", data("a"), { mode: "destroy" }, true],
])("an apply that %s", async (_, text, options, allowed) => {
  expect(codesOf(await (await after(text)).apply(options))).toEqual(allowed ? [] : ["not-approved"]);
});

test("files are laid over a directory's own", async () => {
  const directory = folder({ "a.tf": data("a"), "b.tf": data("hidden") });
  const engine = new Engine({ directory, files: { "b.tf": data("b") } });
  await engine.apply();
  expect(await stored(engine)).toEqual(["terraform_data.a", "terraform_data.b"]);
});

test.each([() => ({}), () => ({ directory: folder(), backend: memoryBackend() })])(
  "a backend block that would not be used is refused (%#)",
  async (options) => {
    const engine = new Engine({
      ...options(),
      files: { "main.tf": `terraform {\n backend "local" {}\n}\n${data("a")}` },
    });
    for (const request of ["init", "apply", "outputs"])
      expect((await engine[request]()).diagnostics).toMatchObject([{ summary: "The backend block cannot be used" }]);
  },
);

test("an undefined variable keeps its default, and any name will do for one", async () => {
  const text =
    'variable "a" { default = 1 }\nvariable "constructor" { default = 2 }\noutput "o" { value = [var.a, var.constructor] }';
  const engine = new Engine({ files: { "main.tf": text }, variables: { a: undefined, constructor: 3 } });
  expect((await engine.apply()).value.outputs).toEqual({ o: [1, 3] });
});

test("a logged event shows no secret, and a listener that fails ends nothing", async () => {
  const logged = [];
  const engine = new Engine({
    files: { "main.tf": `variable "s" { sensitive = true }\n${data("a", "input = var.s")}` },
    variables: { s: "hunter2" },
    log: () => JSON.parse("{"),
    async onEvent(event) {
      logged.push(JSON.stringify(event), inspect(event, { depth: null, showHidden: true }));
      throw new Error("a listener's bug");
    },
  });
  expect((await engine.apply()).ok).toBe(true);
  expect(logged.join()).toContain("planned");
  expect(logged.join()).not.toContain("hunter2");
});

test("an apply needs no writable .terraform", async () => {
  const directory = folder({ "main.tf": data("a"), data: "" });
  expect((await new Engine({ directory, env: { TF_DATA_DIR: "data" } }).apply()).ok).toBe(true);
  expect(readdirSync(join(directory, ".terraform.journal"))).toEqual([]);
});

describe("a create whose provider dies", () => {
  const BARN = 'resource "farm_barn" "a" { name = "a" }\n';
  const { factory } = defineProvider().resource("farm_barn", {
    attributes: { name: t.string() },
    create: () => {},
    read: () => ({}),
    import: (name) => ({ name }),
    delete: () => {},
  });
  const failing = (code) => () =>
    Object.assign(factory(), {
      apply: async ({ prior }) => ({ value: prior, diagnostics: [errorOf(code, "Gone", "")] }),
    });

  async function doubted(place = { directory: folder() }, code = "provider-failed") {
    const engine = (text = BARN, provider = factory, where = place) =>
      new Engine({ ...where, files: { "main.tf": text }, providers: { "hashicorp/farm": provider } });
    return { engine, first: await engine(BARN, failing(code)).apply() };
  }

  test("is not in doubt if the provider refused it", async () => {
    const { engine } = await doubted(undefined, "provider-reported");
    expect((await engine().inDoubt()).value).toEqual([]);
  });

  test.each([() => ({ directory: folder() }), () => ({ backend: memoryBackend() })])(
    "is named by every plan, and made again only once it is settled (%#)",
    async (place) => {
      const here = place();
      const { engine, first } = await doubted(here);
      expect(codesOf(first)).toEqual(["provider-failed", "in-doubt"]);
      const { value: saved, diagnostics } = await engine().loadPlan(await (await engine().plan()).value.save());
      expect(diagnostics).toMatchObject([{ code: "in-doubt", detail: expect.stringContaining("farm_barn.a") }]);
      expect(JSON.parse(await saved.json()).in_doubt).toEqual(["farm_barn.a"]);
      // The same state, as another machine sees it.
      const backend = here.backend && { ...here.backend };
      const elsewhere = engine(BARN, factory, { ...here, backend, env: { TF_DATA_DIR: "other" } });
      for (const refused of [
        await engine().apply(),
        await engine().apply({ approve }),
        await engine().applyPlan(saved),
        await elsewhere.applyPlan(saved),
      ])
        expect(refused.diagnostics.at(-1)).toMatchObject({ severity: "error", code: "in-doubt" });
      expect(codesOf(await engine().settle(["farm_barn.b"]))).toEqual(["no-such-instance"]);
      expect((await engine().settle(["farm_barn.a"])).value).toEqual([{ address: "farm_barn.a" }]);
      expect(await engine().applyPlan(saved)).toMatchObject({ ok: true, diagnostics: [] });
    },
  );

  test.each([
    ["a person's approval", (engine) => engine().apply({ approve, attended: true }), []],
    ["import", (engine) => engine().import("farm_barn.a", "a"), []],
    ["an import block", (engine) => engine(`${BARN}import {\n to = farm_barn.a\n id = "a"\n}`).apply(), []],
    ["an apply of something else", (engine) => engine(data("b")).apply(), [{ address: "farm_barn.a" }]],
  ])("after %s", async (_, request, left) => {
    const { engine } = await doubted();
    expect((await request(engine)).ok).toBe(true);
    expect((await engine().inDoubt()).value).toEqual(left);
  });
});
