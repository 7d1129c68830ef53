import { formatAddress } from "@yuba/addresses";
import { loadConfiguration, localModules, memoryFiles } from "@yuba/config";
import { DiagnosticError, error } from "@yuba/diagnostics";
import { analyze } from "@yuba/evaluator";
import { ProviderPool } from "@yuba/lifecycle";
import { createPlan } from "@yuba/planning";
import { blockType, defineBlock, defineProviderSchema } from "@yuba/providers";
import { emptyState } from "@yuba/state";
import { decodeJson, objectValue, stringType, stringValue, toPlain } from "@yuba/values";
import { applyPlan } from "../src/index.js";

const SOURCE = "registry.opentofu.org/hashicorp/t";
const text = { attributes: { text: stringType } };
const schema = defineProviderSchema({
  provider: text,
  resources: { t: { attributes: { name: stringType, text: stringType } } },
  ephemeralResources: { t: text },
});
const fine = { diagnostics: [] };
const refused = [error("Refused", "")];

/** Plans and applies with a provider for which a new `name` replaces, and an object named "bad" cannot be made. */
async function run(
  main,
  { state = emptyState, module = "", edit = (plan) => plan, onApply = () => {}, recorder = {}, ...options } = {},
) {
  const log = [];
  const note = (line, answer = fine) => (log.push(line), answer);
  const provider = () => ({
    schema: async () => schema,
    validateConfig: async () => fine,
    validateResource: async () => fine,
    configure: async (config) => note(`configure ${toPlain(config).text}`),
    upgrade: async ({ stored }) => ({
      ...fine,
      value: decodeJson(stored.json, blockType(schema.resource("managed", "t").block)),
    }),
    refresh: async ({ prior }) => ({ ...fine, value: prior }),
    plan: async ({ next }) => ({ ...fine, value: next, requiresReplace: [[{ kind: "attribute", name: "name" }]] }),
    async apply({ prior, next }) {
      const { name, text } = toPlain(next.kind === "null" ? prior : next);
      await onApply(name);
      return note(
        `${next.kind === "null" ? "delete" : "write"} ${name}`,
        name === "half"
          ? { value: next, diagnostics: refused }
          : name === "bad" || text === "bad"
            ? { value: prior, diagnostics: refused }
            : { ...fine, value: next },
      );
    },
    open: async () => note("open", { ...fine, value: objectValue([["text", stringValue("token")]]) }),
    release: async () => note("release"),
    stop: async () => note("stop"),
    close: async () => {},
  });
  const provisioner = {
    schema: defineBlock(text),
    run: async ({ config }) => (note("provision"), toPlain(config).text === "fail" ? refused : []),
  };
  const written = {
    parameters: [],
    returnType: stringType,
    call: () => stringValue(`${log.some((line) => line.startsWith("write"))}`),
  };
  const settings = { variables: new Map(), functions: new Map([["written", written]]), workspace: "default", cwd: "/" };
  const configuration = await loadConfiguration({
    files: memoryFiles({ "main.tf": main, "m/main.tf": module }),
    resolver: localModules,
    early: settings,
  });
  const provisioners = { connectionSchema: defineBlock(), types: new Map([["local-exec", provisioner]]) };
  const blueprint = analyze(configuration.value, { schemas: new Map([[SOURCE, schema]]), provisioners }).value;
  const providers = new ProviderPool({ factories: new Map([[SOURCE, provider]]) });
  const planned = await createPlan({ blueprint, providers, settings, state, timestamp: "" });
  expect([...configuration.diagnostics, ...planned.diagnostics].filter(({ severity }) => severity === "error")).toEqual(
    [],
  );
  log.length = 0;

  const { value, diagnostics } = await applyPlan({
    plan: edit(planned.value),
    blueprint,
    providers,
    settings,
    ...options,
    onProgress: ({ type, task }) =>
      type === "complete" && task.action === "create" && note(`complete ${formatAddress(task.address)}`),
    recorder: {
      begin: async () => {},
      intend: async ({ action, address }) => void note(`intend ${action} ${formatAddress(address)}`),
      record: async (address, instance) =>
        void note(`record ${formatAddress(address)}${instance?.current?.tainted ? " tainted" : ""}`),
      ...recorder,
    },
  });
  const names = (objects) =>
    objects.flatMap((object) => (object ? JSON.parse(object.attributes).name + (object.tainted ? "!" : "") : []));
  const held = Object.fromEntries(
    [...value.instances].map(([address, { current, deposed }]) => [
      address,
      names([current, ...deposed.values()]).join(" deposed "),
    ]),
  );
  return { state: value, held, log, errors: diagnostics.map(({ summary }) => summary) };
}

const thing = (label, name, ...lines) => `resource "t" "${label}" {\nname = "${name}"\n${lines.join("\n")}\n}\n`;
const CAREFUL = "lifecycle { create_before_destroy = true }";

test("a result is recorded before it is reported, and before anything that depends on it starts", async () => {
  expect((await run(thing("a", "a") + thing("b", "b", "text = t.a.name"))).log).toEqual([
    "configure null",
    ...["a", "b"].flatMap((name) => [
      `intend create t.${name}`,
      `write ${name}`,
      `record t.${name}`,
      `complete t.${name}`,
    ]),
  ]);
});

test("a failure keeps what was done and what was not reached", async () => {
  const { state } = await run(thing("user", "old"));
  const { held, errors } = await run(
    thing("a", "bad") + thing("aside", "aside") + thing("user", "old", "text = t.a.name"),
    { state },
  );
  expect([held, errors]).toEqual([{ "t.user": "old", "t.aside": "aside" }, ["Refused"]]);
});

test("an object stays the current one when its replacement cannot be made", async () => {
  const { state } = await run(thing("a", "old", CAREFUL));
  expect((await run(thing("a", "bad", CAREFUL), { state })).held).toEqual({ "t.a": "old" });
});

test("a new object is tainted until its provisioners finish, and then the old one stays deposed", async () => {
  const provisioned = (name, outcome) => thing("a", name, CAREFUL, `provisioner "local-exec" { text = "${outcome}" }`);
  const first = await run(provisioned("old", "pass"));
  expect(first.log.slice(-4)).toEqual(["record t.a tainted", "provision", "record t.a", "complete t.a"]);
  expect((await run(provisioned("new", "fail"), first)).held).toEqual({ "t.a": "new! deposed old" });
});

test("an ephemeral resource is closed after its last user, even one that fails", async () => {
  const main = `ephemeral "t" "e" {}\nprovider "t" {\nalias = "user"\ntext = ephemeral.t.e.text\n}\n${thing("a", "bad", "provider = t.user")}`;
  const { log } = await run(main);
  expect(log.filter((line) => !/^(intend|record)/.test(line))).toEqual([
    "configure null",
    "open",
    "configure token",
    "write bad",
    "release",
  ]);
});

test("no more than the parallelism is under way", async () => {
  let [running, most] = [0, 0];
  const onApply = async () => {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setImmediate(resolve));
    running--;
  };
  await run(thing("a", "a", "count = 9"), { onApply, parallelism: 3 });
  expect(most).toBe(3);
});

test("an interrupt stops the provider, keeps what it still confirms, and starts nothing more", async () => {
  const controller = new AbortController();
  const { held, log, errors } = await run(thing("a", "a", "count = 3"), {
    onApply: () => controller.abort(),
    signal: controller.signal,
    parallelism: 1,
  });
  expect([held, errors]).toEqual([{ "t.a[0]": "a" }, ["Apply was interrupted"]]);
  expect(log).toContain("stop");
});

test("when the journal fails, the object is still in the state and nothing more starts", async () => {
  const recorder = {
    record: async ({ name }) => name === "a" && Promise.reject(new DiagnosticError(error("Disk full", ""))),
  };
  const { held, log, errors } = await run(thing("a", "a") + thing("b", "b", "depends_on = [t.c]") + thing("c", "c"), {
    recorder,
    parallelism: 1,
  });
  expect([held["t.a"], held["t.b"], errors]).toEqual(["a", undefined, ["Disk full"]]);
  expect(log).not.toContain("complete t.a");
});

test("a bug in one operation is an error, and the rest is kept", async () => {
  const onApply = (name) => name === "a" && null.property;
  const { held, errors } = await run(thing("a", "a") + thing("b", "b"), { onApply });
  expect([held, errors]).toEqual([{ "t.b": "b" }, ["Internal error"]]);
});

test("the state records of an object what the plan says", async () => {
  const recorded = { dependencies: ["t.elsewhere"], createBeforeDestroy: true, skipDestroy: true };
  const edit = (plan) => ({ ...plan, changes: plan.changes.map((change) => ({ ...change, recorded })) });
  expect((await run(thing("a", "a"), { edit })).state.instances.get("t.a").current).toMatchObject(recorded);
});

test("a plan that does not say so is refused before anything changes", async () => {
  const edit = (plan) => ({ ...plan, changes: plan.changes.map((change) => ({ ...change, recorded: undefined })) });
  await expect(run(thing("a", "a"), { edit })).rejects.toThrow("upgradePlan");
});

test("after a failed update an object keeps the dependencies that it had", async () => {
  const others = thing("old", "old") + thing("new", "new");
  const first = await run(others + thing("a", "a", "depends_on = [t.old]"));
  const { state } = await run(others + thing("a", "a", 'text = "bad"', "depends_on = [t.new]"), first);
  expect(state.instances.get("t.a").current.dependencies).toEqual(["t.new", "t.old"]);
});

test("an object whose delete fails stays in the state", async () => {
  const { state } = await run(thing("a", "a"));
  const stored = state.instances.get("t.a");
  const current = { ...stored.current, attributes: '{"name":"bad","text":null}' };
  const instances = new Map([["t.a", { ...stored, current }]]);
  expect(await run("", { state: { ...state, instances } })).toMatchObject({
    held: { "t.a": "bad" },
    errors: ["Refused"],
  });
});

test("a module's output keeps the value that the plan knew", async () => {
  const module = `${thing("a", "a")}output "written" {\nvalue = written()\ndepends_on = [t.a]\n}`;
  const main = 'module "m" { source = "./m" }\nresource "t" "b" { name = module.m.written }';
  expect(await run(main, { module })).toMatchObject({ held: { "t.b": "false" }, errors: [] });
});

test("an object that comes back beside an error is recorded, as tainted", async () => {
  expect(await run(thing("a", "half"))).toMatchObject({ held: { "t.a": "half!" }, errors: ["Refused"] });
});

test("nothing is written if the final plan is not what was approved", async () => {
  const { log, errors } = await run(thing("a", "a") + thing("b", "b", "text = written()", "depends_on = [t.a]"));
  expect([log.includes("write b"), errors]).toEqual([false, ["Provider produced inconsistent final plan"]]);
});

test("a forgotten object leaves the state, and its provider hears nothing", async () => {
  const removed = "removed {\nfrom = t.a\nlifecycle { destroy = false }\n}";
  expect(await run(removed, await run(thing("a", "a")))).toMatchObject({ held: {}, log: ["record t.a"] });
});

test("a failed destroy provisioner spares the object", async () => {
  const main = (count) =>
    thing("a", "a", `count = ${count}`, 'provisioner "local-exec" {\nwhen = destroy\ntext = "fail"\n}');
  expect(await run(main(0), await run(main(1)))).toMatchObject({ held: { "t.a[0]": "a" }, errors: ["Refused"] });
});

test("an output is recorded only once what it uses is done", async () => {
  const outputs = ["good", "bad"].map(
    (name) => `${thing(name, name)}output "${name}" { value = t.${name}.name == written() }\n`,
  );
  const edit = (plan) => ({ ...plan, priorState: emptyState });
  expect([...(await run(outputs.join(""), { edit })).state.outputs.keys()]).toEqual(["good"]);
});
