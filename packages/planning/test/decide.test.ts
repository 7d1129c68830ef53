import { toPlain } from "@yuba/values";
import { data, lifecycle, plan, resource } from "./support.js";

const a = { "t.a": {} };
const call = (...lines) => `module "m" {\nsource = "./m"\n${lines.join("\n")}\n}`;
const moved = (from, to) => `moved {\nfrom = ${from}\nto = ${to}\n}`;

// prettier-ignore
test.each([
  ["a new block", [resource("a")], {}, ["create t.a"]],
  ["an unchanged block", [resource("a")], a, []],
  ["a changed attribute", [resource("a", 'text = "new"')], a, ["update t.a"]],
  ["an ignored attribute", [resource("a", 'text = "new"', lifecycle("ignore_changes = [text]"))], a, []],
  ["an attribute that forces it", [resource("a", 'name = "new"')], a, ["delete-then-create t.a replace_because_cannot_update"]],
  ["one that is never destroyed", [resource("a", 'name = "new"', lifecycle("destroy = false"))], a, ["forget-then-create t.a replace_because_cannot_update"]],
  ["a gained count, with a move of its own", [resource("a", "count = 2"), moved("t.b", "t.a[1]")], a, ["delete t.a delete_because_wrong_repetition", "create t.a[0]", "create t.a[1]"]],
  ["a tainted object", [resource("a")], { "t.a": { tainted: true } }, ["delete-then-create t.a replace_because_tainted"]],
  ["a block that is gone", [], a, ["delete t.a delete_because_no_resource_config"]],
  ["a lower count", [resource("a", "count = 1")], { "t.a[0]": {}, "t.a[1]": {} }, ["delete t.a[1] delete_because_count_index"]],
  ["a module instance that is gone", [call("count = 0")], { "module.m[0].t.a": {} }, ["delete module.m[0].t.a delete_because_no_module"]],
  ["a deposed object", [resource("a")], { "t.a": { deposed: {} } }, ["delete t.a (deposed)"]],
  ["a read beside a deposed object", [resource("a"), data("d", "depends_on = [t.a]")], { "t.a": { deposed: {} } }, ["delete t.a (deposed)"]],
  ["a removed block", ["removed {\nfrom = t.a\n" + lifecycle("destroy = false") + "\n}"], a, ["forget t.a delete_because_no_resource_config"]],
  ["a state that says to keep it", [], { "t.a": { skipDestroy: true } }, ["forget t.a delete_because_no_resource_config"]],
  ["a move", [resource("b"), moved("t.a", "t.b")], a, []],
  ["a chain of moves", [resource("c"), moved("t.b", "t.c"), moved("t.a", "t.b")], a, []],
  ["a move into a module", [call(), moved("t.a", "module.m.t.a")], a, []],
  ["a move to nowhere", [moved("t.a", "t.b")], a, ["delete t.b delete_because_no_move_target"]],
  ["a move to a taken place", [resource("b"), moved("t.a", "t.b")], { ...a, "t.b": {} }, ["delete t.a delete_because_no_resource_config"]],
  ["a module's lost count, with a move of another instance", [call(), resource("a"), moved("module.m[1]", "module.n")], { ...a, "module.m[0].t.a": {} }, []],
  ["a module's lost count, with a move of the whole call", [call(), moved("module.n", "module.m")], { "module.m[0].t.a": {} }, ["create module.m.t.a", "delete module.m[0].t.a delete_because_no_module"]],
  ["a module's gained count, with a move into it", [call("count = 1"), moved("t.b", "module.m[0].t.b")], { "t.b": {}, "module.m.t.a": {} }, ["delete module.m[0].t.b delete_because_no_move_target"]],
  ["a module's gained count, with a move out of it", [call("count = 1"), resource("b"), moved("module.m[0].t.b", "t.b")], { "module.m.t.a": {}, "module.m.t.b": {} }, []],
  ["a module's lost count, with a move that picks the instance", [call(), moved("module.m[1]", "module.m")], { "module.m[0].t.a": {}, "module.m[1].t.a": {} }, ["delete module.m[0].t.a delete_because_no_module"]],
  ["counts lost by a module and in it, with a move of something else", [call(), moved("t.b", "module.m.t.a")], { "module.m[0].t.a[0]": {} }, []],
  ["a gained count", [resource("a", "count = 1")], a, []],
  ["a gained for_each", [resource("a", "for_each = { k = 1 }")], a, ["delete t.a delete_because_wrong_repetition", 'create t.a["k"]']],
  ["an import", [resource("a"), 'import {\nto = t.a\nid = "x"\n}'], {}, []],
])("%s", async (_, main, stored, changes) => {
  expect(await plan(main, stored, { m: [resource("a")] })).toMatchObject({ changes, errors: [] });
});

// prettier-ignore
test.each([
  ["replacing what is protected", [resource("a", 'name = "new"', lifecycle("prevent_destroy = true"))], a, "Instance cannot be destroyed"],
  ["dropping what is protected", [resource("a", "count = 0", lifecycle("prevent_destroy = true"))], { "t.a[0]": {} }, "Instance cannot be destroyed"],
  ["a move from what is still declared", [resource("a"), resource("b"), moved("t.a", "t.b")], a, "Moved object is still declared"],
  ["a circle of moves", [moved("t.a", "t.b"), moved("t.b", "t.a")], a, "Circle of moves"],
  ["two moves of one object", [moved("t.a", "t.b"), moved("t.a", "t.c")], a, "Conflicting moves"],
  ["an import with no block", ['import {\nto = t.a\nid = "x"\n}'], {}, "Nothing to import into"],
  ["keys that are unknown", [resource("a"), resource("b", 'count = t.a.id == "" ? 0 : 1')], {}, "Invalid count argument"],
  ["an alias that nothing configures", ['terraform {\nrequired_providers {\nt = { source = "hashicorp/t", configuration_aliases = [t.x] }\n}\n}', resource("a", "provider = t.x")], {}, "Provider alias is not configured"],
])("%s is an error", async (_, main, stored, summary) => {
  const found = await plan(main, stored);
  expect([found.errors, found.order ?? []]).toEqual([[summary], []]);
});

describe("replace_triggered_by", () => {
  const fired = "delete-then-create t.b replace_by_triggers";
  const stored = { "t.a": { text: "old", tags: { k: "old" } }, "t.b": { uses: ["t.a"] } };
  const [same, newText, newTag] = [
    ['text = "old"', 'tags = { k = "old" }'],
    ['text = "new"', 'tags = { k = "old" }'],
    ['text = "old"', 'tags = { k = "new" }'],
  ];

  test.each([
    ["t.a", "nothing changes", same, {}, false],
    ["t.a", "it is updated", newText, {}, true],
    ["t.a", "it is replaced", ['name = "new"'], {}, true],
    ["t.a", "it had vanished", same, { "t.a": null }, false],
    ["t.a.id", "it had vanished", same, { "t.a": null }, false],
    ["t.a.text", "that changes", newText, {}, true],
    ["t.a.text", "something else changes", newTag, {}, false],
    ["t.a.text", "that only becomes sensitive", ["text = var.old", same[1]], {}, false],
    ['t.a.tags["k"]', "that changes", newTag, {}, true],
    ["t.a.tags.k", "that changes, as in OpenTofu", newTag, {}, false],
  ])("%s, when %s", async (watched, _, lines, outside, fires) => {
    const secret = 'variable "old" {\ndefault = "old"\nsensitive = true\n}';
    const main = [secret, resource("a", ...lines), resource("b", lifecycle(`replace_triggered_by = [${watched}]`))];
    const { changes, errors } = await plan(main, stored, { outside });
    expect([changes.includes(fired), errors]).toEqual([fires, []]);
  });

  test("with a key, it watches that instance alone", async () => {
    const main = [
      resource("a", "count = 2", 'text = count.index == 1 ? "new" : null'),
      resource("b", "count = 2", lifecycle("replace_triggered_by = [t.a[count.index]]")),
    ];
    const { changes } = await plan(main, { "t.a[0]": {}, "t.a[1]": {}, "t.b[0]": {}, "t.b[1]": {} });
    expect(changes).toEqual(["update t.a[1]", "delete-then-create t.b[1] replace_by_triggers"]);
  });
});

describe("a data source", () => {
  const updated = resource("a", 'text = "new"');
  const condition = lifecycle('precondition {\ncondition = local.x != ""\nerror_message = "No."\n}');
  const local = "locals { x = t.a.text }";

  // prettier-ignore
  test.each([
    ["with nothing pending", [resource("a"), data("d", "text = t.a.id")], undefined],
    ["whose configuration is unknown", [resource("a"), resource("new"), data("d", "text = t.new.id")], "read_because_config_unknown"],
    ["that refers to a change", [updated, data("d", "text = t.a.text")], "read_because_dependency_pending"],
    ["that depends on a change", [updated, data("d", "depends_on = [t.a]")], "read_because_dependency_pending"],
    ["that depends on a delete", [resource("a", "count = 0"), data("d", "depends_on = [t.a]")], "read_because_dependency_pending"],
    ["that reaches a change through a local", [updated, local, data("d", "text = local.x")], undefined],
    ["that does so with a condition", [updated, local, data("d", condition)], "read_because_dependency_pending"],
  ])("%s", async (_, main, reason) => {
    const found = (await plan(main, a)).plan;
    expect(found.changes.find(({ action }) => action === "read")?.reason).toBe(reason);
    expect(found.priorState.instances.has("data.t.d")).toBe(!reason);
  });

  test("waits only for changes in its own instance of a module", async () => {
    const m = ['variable "text" {}', resource("a", "text = var.text"), data("d", "depends_on = [t.a]")];
    const main = [call("count = 2", 'text = count.index == 1 ? "new" : null')];
    const { changes } = await plan(main, { "module.m[0].t.a": {}, "module.m[1].t.a": {} }, { m });
    expect(changes).toEqual(["read module.m[1].data.t.d read_because_dependency_pending", "update module.m[1].t.a"]);
  });
});

test("the plan keeps the module outputs that are wholly known, and no ephemeral one", async () => {
  const output = (name, value, more = "") => `output "${name}" {\nvalue = ${value}\n${more}\n}`;
  const m = [resource("a"), output("known", '"x"'), output("id", "[t.a.id]"), output("brief", "1", "ephemeral = true")];
  const { moduleOutputs } = (await plan([call()], {}, { m })).plan;
  expect(Array.from(moduleOutputs, ([name, value]) => [name, toPlain(value)])).toEqual([
    ["module.m.output.known", "x"],
  ]);
});

test("a tainted object's successor is planned afresh", async () => {
  const [{ after }] = (await plan([resource("a")], { "t.a": { tainted: true } })).plan.changes;
  expect(after.entries.get("id").kind).toBe("unknown");
});

test.each([
  ["value = 1", {}, {}, ["create o"]],
  ["value = null", {}, {}, ["no-op o"]],
  ['value = "same"', { o: "same" }, {}, ["no-op o"]],
  ["value = t.a.id", { o: "old" }, {}, ["update o"]],
  ['value = "same"\nsensitive = true', { o: "same" }, {}, ["update o"]],
  ['value = "same"', { o: "same", gone: "x" }, {}, ["delete gone", "no-op o"]],
  ['value = "same"', { o: "same", gone: "x" }, { targets: ["t.a"] }, []],
  ['value = "same"', { o: "same" }, { mode: "destroy" }, ["delete o"]],
])("an output with %j, stored as %j, under %j", async (body, outputs, options, expected) => {
  expect((await plan([resource("a"), `output "o" {\n${body}\n}`], {}, { outputs, ...options })).outputs).toEqual(
    expected,
  );
});

test.each([
  ["precondition", "t.a.text", ["update t.a"]],
  ["postcondition", "self.text", ["update t.a", "create t.b"]],
])("after a failed %s nothing that depends on the instance is planned", async (kind, subject, changes) => {
  const condition = lifecycle(`${kind} {\ncondition = ${subject} == "old"\nerror_message = "No."\n}`);
  const main = [
    resource("a", 'text = "new"'),
    resource("b", "text = t.a.text", condition),
    resource("c", "depends_on = [t.b]"),
  ];
  expect(await plan(main, a)).toMatchObject({ changes, errors: [expect.stringContaining(kind)], order: [] });
});

test("an object that the state has is not imported again", async () => {
  const main = [resource("a"), 'import {\nto = t.a\nid = "x"\n}'];
  const importing = async (stored) => (await plan(main, stored)).plan.changes[0].importing?.id;
  expect([await importing({}), await importing(a)]).toEqual(["x", undefined]);
});

test("an orphan that is gone already is only dropped", async () => {
  const found = await plan([], a, { outside: { "t.a": null } });
  expect([found.changes, found.plan.priorState.instances.size]).toEqual([[], 0]);
});
