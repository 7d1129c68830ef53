import { upgradePlan } from "../src/index.js";
import { data, lifecycle, plan, resource } from "./support.js";

const chain = [resource("a"), resource("b", "text = t.a.id"), resource("c")];
const stored = { "t.a": {}, "t.b": { text: "t.a", uses: ["t.a"] }, "t.c": {} };

describe("refreshing", () => {
  const outside = { "t.a": "edited", "t.c": null };

  test.each([
    [{}, ["update t.a", "create t.c"], ["update t.a", "delete t.c"]],
    [{ refresh: false }, [], []],
    [{ mode: "refresh-only" }, [], ["update t.a", "delete t.c"]],
    [{ mode: "destroy" }, ["delete t.a", "delete t.b"], []],
  ])("with %j", async (options, changes, drift) => {
    expect(await plan(chain, stored, { outside, ...options })).toMatchObject({ changes, drift });
  });

  test("only what changes, and what that depends on, each once", async () => {
    const found = await plan(chain, { ...stored, "t.b": { uses: ["t.a"] } }, { outside, refresh: "changed" });
    expect([found.refreshed, found.plan.skippedRefreshes]).toEqual([["t.a", "t.b"], 1]);
  });

  test("a dependency that is being reversed is not recorded both ways round", async () => {
    const { priorState } = (await plan([resource("a", "text = t.b.id"), resource("b", 'text = "new"')], stored)).plan;
    expect(priorState.instances.get("t.a").current.dependencies).toEqual([]);
  });

  test("a destroy deletes what waits for a module before the objects that have lost their blocks in it", async () => {
    const main = ['module "m" { source = "./m" }', resource("a", "depends_on = [module.m]")];
    const state = { "t.a": { uses: ["module.m.t.gone"] }, "module.m.t.gone": {} };
    const { order } = await plan(main, state, { mode: "destroy", m: [resource("new")] });
    expect(order).toEqual(["delete module.m.t.gone after delete t.a", "delete t.a"]);
  });

  test("an object keeps its old dependencies until it has been changed", async () => {
    const dependenciesAfter = async (text) => {
      const { priorState } = (await plan(chain, { ...stored, "t.b": { text, uses: ["t.c"] } })).plan;
      return priorState.instances.get("t.b").current.dependencies;
    };
    expect([await dependenciesAfter("other"), await dependenciesAfter("t.a")]).toEqual([["t.a", "t.c"], ["t.a"]]);
  });
});

test.each([
  [{ targets: ["t.b"] }, {}, ["create t.a", "create t.b after create t.a"]],
  [{ excludes: ["t.a"] }, {}, ["create t.c"]],
  [{ replace: ["t.c"] }, stored, ["create t.c after delete t.c", "delete t.c"]],
  [{ mode: "destroy", targets: ["t.a"] }, stored, ["delete t.a after delete t.b", "delete t.b"]],
  [{ mode: "destroy", excludes: ["t.b"] }, stored, ["delete t.c"]],
])("%j", async (options, state, order) => expect((await plan(chain, state, options)).order).toEqual(order));

test.each([
  [{ targets: ["t.a[1]"] }, ["create t.a[1]"]],
  [{ excludes: ["t.a[1]"] }, ["create t.a[0]", "delete t.a[2] delete_because_count_index"]],
  [{ targets: ["t.*[*]"] }, ["create t.a[0]", "create t.a[1]", "delete t.a[2] delete_because_count_index"]],
])("%j picks instances", async (options, changes) => {
  expect((await plan([resource("a", "count = 2")], { "t.a[2]": {} }, options)).changes).toEqual(changes);
});

describe("-target applies only what a target waits for", () => {
  const two = { "t.a[0]": {}, "t.a[1]": {}, "t.b": { uses: ["t.a"] } };
  const LEFT = "Some planned changes will not be made";

  // prettier-ignore
  test.each([
    ["a replacement of another instance, whose delete comes first", [resource("a", "count = 2", 'name = "new"'), resource("b", 'text = "new"', "depends_on = [t.a[0]]")], ["create t.a[0] after delete t.a[0]", "create t.a[1] after delete t.a[1]", "delete t.a[0]", "delete t.a[1]", "update t.b after create t.a[0], delete t.a[1]"], false],
["an update of another instance", [resource("a", "count = 2", 'text = "new"'), resource("b", "text = t.a[0].id")], ["update t.a[0]", "update t.b after update t.a[0]"], true],
["a replacement, when it has no change", [resource("a", "count = 2", 'name = "new"'), resource("b", "depends_on = [t.a]")], [], true],
    ["a delete, when it has no change", [resource("a", "count = 1"), resource("b", "depends_on = [t.a]")], [], true],
    ["a delete, when it has one", [resource("a", "count = 1"), resource("b", "text = t.a[0].id")], ["delete t.a[1]", "update t.b after delete t.a[1]"], false],
    ["an old object that others may use", [resource("a", "count = 2", 'name = "new"', lifecycle("create_before_destroy = true")), resource("b", "text = t.a[0].id")], ["create t.a[0]", "update t.b after create t.a[0]"], true],
  ])("%s", async (_, main, order, leaves) => {
    const found = await plan(main, two, { targets: ["t.b"] });
    expect([found.order, found.warnings.includes(LEFT)]).toEqual([order, leaves]);
  });

  test("an output is recorded unless it uses a change that is skipped", async () => {
    const outputs = ['output "made" { value = t.b.id }', 'output "skipped" { value = t.a[*].id }'];
    const main = [resource("a", "count = 2"), resource("b", "text = t.a[0].id"), ...outputs];
    const { operations } = (await plan(main, {}, { targets: ["t.b"] })).plan.graph;
    expect(operations.flatMap(({ kind, subject }) => (kind === "output" ? subject : []))).toEqual(["made"]);
  });
});

test("an old object stays deposed while an excluded instance may use it", async () => {
  const first = lifecycle("create_before_destroy = true");
  const main = [resource("a", 'name = "new"', first), resource("b", "count = 2", "text = t.a.id")];
  const state = { "t.a": {}, "t.b[0]": { uses: ["t.a"] }, "t.b[1]": { uses: ["t.a"] } };
  const { order, warnings } = await plan(main, state, { excludes: ["t.b[0]"] });
  expect(order).toEqual(["create t.a", "update t.b[1] after create t.a"]);
  expect(warnings).toContain("Some planned changes will not be made");
});

test("a targeted refresh leaves an output alone if its value is not known", async () => {
  const main = [resource("a"), 'output "id" { value = t.a.id }'];
  const found = await plan(main, {}, { mode: "refresh-only", targets: ["t.a"], outputs: { id: "old" } });
  expect(found.plan.graph.operations).toEqual([]);
});

describe("deferral", () => {
  const late = (from) => `count = ${from} == "" ? 0 : 1`;

  test("takes in what depends on unknown keys, and leaves their objects alone", async () => {
    const main = [resource("a"), resource("b", late("t.a.id")), resource("c", "depends_on = [t.b]")];
    expect(await plan(main, { "t.b[5]": {} }, { allowDeferral: true })).toMatchObject({
      changes: ["create t.a"],
      deferred: ["t.b[*] instance_count_unknown", "t.c deferred_prereq"],
    });
  });

  test("holds back the delete of what a deferred object uses", async () => {
    const main = [resource("a"), resource("b", late("t.a.id"))];
    const found = await plan(main, { "t.b[0]": { uses: ["t.gone"] }, "t.gone": {} }, { allowDeferral: true });
    expect([found.order, found.deferred[1]]).toEqual([["create t.a"], "t.gone deferred_prereq"]);
  });

  test("leaves a replaced object deposed while a deferred one uses it", async () => {
    const main = [
      resource("a", 'name = "new"', lifecycle("create_before_destroy = true")),
      resource("b", late("t.a.id")),
    ];
    const found = await plan(main, { "t.a": {}, "t.b[0]": { uses: ["t.a"] } }, { allowDeferral: true });
    expect(found.order).toEqual(["create t.a"]);
  });

  test("keeps a deposed object while its successor is deferred", async () => {
    const main = [resource("a"), resource("b", late("t.a.id"))];
    expect((await plan(main, { "t.b[0]": { deposed: {} } }, { allowDeferral: true })).changes).toEqual(["create t.a"]);
  });

  test("holds it back even if a read waits for it, and names the knot", async () => {
    const main = [resource("net", "count = 0"), data("d", "depends_on = [t.net]"), resource("vm", late("data.t.d.id"))];
    const found = await plan(main, { "t.net[0]": {}, "t.vm[0]": { uses: ["t.net"] } }, { allowDeferral: true });
    expect(found.order).toEqual(["read data.t.d"]);
    expect(found.diagnostics).toMatchObject([
      { code: "no-progress", detail: expect.stringMatching(/data\.t\.d .* t\.net\[0\] .* t\.vm\[0\]/) },
    ]);
  });

  test("a later round leaves what an earlier one changed, and fires the triggers that it deferred", async () => {
    const step = resource("a", 'name = "differs in every plan"');
    const state = { "t.a": {}, "t.b": {} };
    const earlier = (await plan([step], { "t.a": {} })).plan.changes;
    const { changes } = await plan([step, resource("b", lifecycle("replace_triggered_by = [t.a]"))], state, {
      earlier,
    });
    expect(changes).toEqual(["delete-then-create t.b replace_by_triggers"]);
  });
});

test("a plan of format 1 is given what a new one records", async () => {
  const main = [resource("a"), resource("b", "text = t.a.id", lifecycle("create_before_destroy = true"))];
  const { plan: whole, blueprint } = await plan(main, { "t.gone": {} });
  const old = { ...whole, changes: whole.changes.map((change) => ({ ...change, recorded: undefined })) };
  expect(upgradePlan(old, blueprint)).toEqual(whole);
});
