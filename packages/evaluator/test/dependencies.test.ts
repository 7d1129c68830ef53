import { Relations } from "../src/index.js";
import { blueprintOf, call, CHILD, condition, evaluateAll, lifecycle, output, resource } from "./host.js";

const A = resource("a");

test.each([
  ["a local", `locals { x = t.a.id }\n${resource("b", "in = local.x")}`, "t.b", ["t.a"]],
  ["depends_on", resource("b", "depends_on = [t.a]"), "t.b", ["t.a"]],
  ["count", resource("b", "count = length([t.a.id])"), "t.b[0]", ["t.a"]],
  ["a precondition", resource("b", lifecycle(condition("precondition", 't.a.id != ""'))), "t.b", ["t.a"]],
  [
    "its provider's settings",
    `provider "t" {\nalias = "p"\nin = t.a.id\n}\n${resource("b", "provider = t.p")}`,
    "t.b",
    ["t.a"],
  ],
  ["a module's argument", call("in = t.a.id"), "module.m.t.used", ["t.a"]],
  ["an argument that it does not use", call("in = t.a.id"), "module.m.t.other", []],
  ["its module's depends_on", call("depends_on = [t.a]"), "module.m.t.other", ["t.a"]],
  [
    "depends_on a module",
    call() + resource("b", "depends_on = [module.m]"),
    "t.b",
    ["module.m.t.other", "module.m.t.used"],
  ],
])("an instance waits through %s", async (_, main, name, expected) => {
  const { errors, waits } = await evaluateAll(A + main, CHILD);
  expect([errors, waits[name]]).toEqual([[], expected]);
});

test("an output's depends_on holds up what uses the output", async () => {
  const { waits } = await evaluateAll(call() + resource("b", "in = module.m.o"), A + output("1", "depends_on = [t.a]"));
  expect(waits["t.b"]).toEqual(["module.m.t.a"]);
});

test("a check's data source holds up nothing outside the check", async () => {
  const child = `${A}check "c" {\ndata "t" "d" {}\n${condition("assert", 'data.t.d.id != ""')}\n}`;
  const { waits } = await evaluateAll(call() + resource("b", "depends_on = [module.m]"), child);
  expect(waits["t.b"]).toEqual(["module.m.t.a"]);
});

test("all that wait for a whole resource share one barrier", async () => {
  const { desired } = await evaluateAll(resource("a", "count = 3") + resource("b", "count = 2", "in = t.a[*].id"));
  expect(desired["t.b[0]"].after.members).toHaveLength(3);
  expect(desired["t.b[0]"].after).toBe(desired["t.b[1]"].after);
});

test("what uses a resource with unknown keys is deferred too", async () => {
  const main =
    resource("late") +
    resource("a", "count = length(t.late.id)") +
    resource("b", "in = t.a") +
    resource("c", "in = t.late.id");
  const { desired, unexpanded } = await evaluateAll(main, "", { unknownKeys: "defer" });
  expect([unexpanded, desired["t.b"].after.deferred, desired["t.c"].after.deferred]).toEqual([
    ["t.a[*]"],
    true,
    undefined,
  ]);
});

const read = (...lines) => `data "t" "d" {\n${lines.join("\n")}\n}\n`;

test.each([
  ["a reference", read("in = t.b.id"), ["t.b"]],
  ["a local", read("in = local.b"), []],
  [
    "a local, with a condition",
    read("in = local.b", lifecycle(condition("postcondition", "self.id != null"))),
    ["t.a", "t.b"],
  ],
  ["depends_on", read("depends_on = [t.b]"), ["t.b"]],
  ["another data source", `data "t" "e" {}\n${read("depends_on = [data.t.e]")}`, []],
  ["its module's depends_on", call("depends_on = [t.b]"), ["t.a", "t.b"]],
])("a read is held back through %s", async (_, main, expected) => {
  const { value: blueprint } = await blueprintOf(
    `${A}${resource("b", "in = t.a.id")}locals { b = t.b.id }\n${main}`,
    read(),
  );
  const declaration = blueprint.resources.get("data.t.d") ?? blueprint.resources.get("module.m.data.t.d");
  expect(
    new Relations(blueprint)
      .heldBackBy(declaration)
      .map(({ address }) => address)
      .sort(),
  ).toEqual(expected);
});

test.each([
  ["plan", ["t.a"]],
  ["apply", []],
])("what an import's id refers to is, in a %s, %j", async (phase, expected) => {
  const { value: blueprint } = await blueprintOf(`${A}${resource("b")}import {\nto = t.b\nid = t.a.id\n}`);
  expect(new Relations(blueprint, phase).dependencies(blueprint.resources.get("t.b"))).toEqual(expected);
});
