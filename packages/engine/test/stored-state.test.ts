import { Engine } from "../src/index.js";

const files = {
  "main.tf":
    'resource "terraform_data" "a" { input = terraform.workspace }\noutput "where" { value = terraform_data.a.output }',
};

test("an engine in memory has workspaces too", async () => {
  const engine = new Engine({ files });
  await engine.apply();
  expect((await engine.workspaces.create("blue")).ok).toBe(true);
  await engine.workspaces.select("blue");
  expect((await engine.apply()).value.outputs).toEqual({ where: "blue" });
  await engine.workspaces.select("default");
  expect((await engine.outputs()).value).toEqual({ where: "default" });
  expect((await engine.workspaces.delete("blue")).ok).toBe(false);
  await engine.workspaces.delete("blue", { force: true });
  expect((await engine.workspaces.list()).value).toEqual(["default"]);
});

test("a state that names Terraform's registry is read as the default registry's", async () => {
  const engine = new Engine({ files });
  await engine.apply();
  await engine.editState((state) => {
    const [[key, instance]] = state.instances;
    const provider = { ...instance.provider, source: "registry.terraform.io/hashicorp/gone" };
    return { value: { ...state, instances: new Map([[key, { ...instance, provider }]]) }, diagnostics: [] };
  });
  expect((await engine.plan()).diagnostics[0].detail).toMatch(/^hashicorp\/gone is needed/);
});

test("the graph is given beside a cycle's error", async () => {
  const { ok, value } = await new Engine({ files: { "main.tf": "locals {\n a = local.b\n b = local.a\n}" } }).graph();
  expect([ok, value.cycles.map((cycle) => cycle.map(({ address }) => address).sort())]).toEqual([
    false,
    [["local.a", "local.b"]],
  ]);
});

test("what needs a directory says so", async () => {
  expect((await new Engine({ files }).lockProviders()).diagnostics[0].summary).toBe("No working directory");
});

test.each([
  ["300", []],
  ["19", ["Invalid snapshot interval"]],
  ["5m", ["Invalid snapshot interval"]],
])("TF_STATE_PERSIST_INTERVAL=%s gives an apply %j, and does not concern a plan", async (seconds, summaries) => {
  const [engine, timers] = [
    new Engine({ files, env: { TF_STATE_PERSIST_INTERVAL: seconds } }),
    jest.spyOn(global, "setTimeout"),
  ];
  expect((await engine.plan()).ok).toBe(true);
  expect((await engine.apply()).diagnostics.map(({ summary }) => summary)).toEqual(summaries);
  expect(timers.mock.calls.some(([, wait]) => wait === 300_000)).toBe(summaries.length === 0);
  timers.mockRestore();
});
