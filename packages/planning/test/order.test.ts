import { data, lifecycle, plan, resource } from "./support.js";

const pair = resource("a", "count = 2");
const [A0, A1] = ["create t.a[0]", "create t.a[1]"];
const waitsOf = async (operation, ...given) => {
  const { order, errors } = await plan(...given);
  expect(errors).toEqual([]);
  const line = order.find((one) => one === operation || one.startsWith(`${operation} after `));
  return line.split(" after ")[1]?.split(", ").sort() ?? [];
};

// prettier-ignore
test.each([
  ["a computed key", ["count = 2", "text = t.a[count.index].id"], [A0, A1], [A0]],
  ["a literal key", ["count = 1", "text = t.a[1].id"], [A1], [A1]],
  ["a literal key in depends_on", ["count = 1", "depends_on = [t.a[1]]"], [A1], [A1]],
  ["a literal key beside a computed one", ["count = 1", "text = t.a[0].id", "name = t.a[count.index].id"], [A0, A1], [A0]],
  ["a literal key through a local", ["count = 1", "text = local.second"], [A1], [A1]],
  ["the arm of a conditional that is not taken", ["count = 1", 'text = true ? "x" : t.a[1].id'], [A1], [A1]],
  ["depends_on", ["count = 1", "depends_on = [t.a]"], [A0, A1], [A0, A1]],
])("with %s", async (_, lines, byDefault, byInstance) => {
  const main = [pair, "locals { second = t.a[1].id }", resource("b", ...lines)];
  expect(await waitsOf("create t.b[0]", main)).toEqual(byDefault);
  expect(await waitsOf("create t.b[0]", main, {}, { order: "instance" })).toEqual(byInstance);
});

test("a literal key whose instance has no change waits for the others", async () => {
  expect(await waitsOf("create t.b", [pair, resource("b", "text = t.a[0].id")], { "t.a[0]": {} })).toEqual([A1]);
});

test("a read waits for every instance", async () => {
  expect(await waitsOf("read data.t.d[0]", [pair, data("d", "count = 2", "text = t.a[count.index].id")])).toEqual([
    A0,
    A1,
  ]);
});

test("order passes through a block with no instances", async () => {
  const main = [
    pair,
    resource("none", "count = 0", "text = t.a[count.index].id"),
    resource("b", "depends_on = [t.none]"),
  ];
  expect(await waitsOf("create t.b", main)).toEqual([A0, A1]);
});

test("a provider waits as a resource does", async () => {
  const main = [
    pair,
    "locals { i = 0 }",
    'provider "t" {\nalias = "x"\ntext = t.a[local.i].id\n}',
    resource("b", "provider = t.x"),
  ];
  expect(await waitsOf("create t.b", main)).toEqual([A0, A1]);
});

test("the instances of a module go in step, unless the order is by instance", async () => {
  const main = ['module "m" {\nsource = "./m"\ncount = 2\n}', resource("c", "text = module.m[0].id")];
  const m = [resource("a"), resource("b", "text = t.a.id"), 'output "id" { value = t.b.id }'];
  const both = (name) => [0, 1].map((key) => `create module.m[${key}].t.${name}`);
  expect(await waitsOf(both("b")[0], main, {}, { m })).toEqual(both("a"));
  expect(await waitsOf("create t.c", main, {}, { m })).toEqual(both("b"));
  expect(await waitsOf("create t.c", main, {}, { m, order: "instance" })).toEqual([both("b")[0]]);
});

test("the edges grow with the instances, not with pairs of them", async () => {
  const edges = async (count) => {
    const main = [resource("a", `count = ${count}`), resource("b", `count = ${count}`, "text = t.a[count.index].id")];
    return (await plan(main)).plan.graph.operations.reduce((sum, { after }) => sum + after.length, 0);
  };
  expect(await edges(100)).toBeLessThanOrEqual(2 * (await edges(50)));
});

test("a delete follows the dependencies in the state, wherever they have moved to", async () => {
  const main = [resource("b", 'name = "new"'), "moved {\nfrom = t.a\nto = t.b\n}"];
  expect(await waitsOf("delete t.b", main, { "t.a": {}, "t.user": { uses: ["t.a"] } })).toEqual(["delete t.user"]);
});

test("an old object that outlives its replacement waits for a check's read", async () => {
  const check = `check "c" {\n${data("d", "text = t.a.id")}assert {\ncondition = data.t.d.id != ""\nerror_message = "No."\n}\n}`;
  const main = [resource("a", 'name = "new"', lifecycle("create_before_destroy = true")), check];
  expect((await plan(main, { "t.a": {} })).order).toContain("delete t.a (deposed) after read data.t.d");
});

describe("create_before_destroy", () => {
  const user = resource("b", "name = t.a.id", lifecycle("create_before_destroy = true"));
  const main = [resource("a", 'name = "new"'), user];
  const stored = { "t.a": {}, "t.b": { name: "t.a", uses: ["t.a"] } };

  test("spreads to what a block depends on", async () => {
    expect((await plan(main, stored)).order).toEqual([
      "create t.a",
      "create t.b after create t.a",
      "delete t.a (deposed) after delete t.b (deposed)",
      "delete t.b (deposed) after create t.b",
    ]);
  });

  test("spreads also where the order would allow otherwise", async () => {
    const idle = resource("b", "depends_on = [t.a]", lifecycle("create_before_destroy = true"));
    expect((await plan([main[0], idle], { "t.a": {}, "t.b": {} })).changes[0]).toMatch(/^create-then-delete t.a/);
  });

  test("holds for an object whose block is gone, as the state remembers it", async () => {
    const state = { "t.a": { createBeforeDestroy: true }, "t.b": { uses: ["t.a"] } };
    expect((await plan([resource("b", 'text = "new"')], state)).order).toEqual([
      "delete t.a after update t.b",
      "update t.b",
    ]);
  });

  test("is recorded, with the dependencies, by the plan", async () => {
    expect((await plan([resource("a"), user])).plan.changes.map(({ recorded }) => recorded)).toEqual([
      { dependencies: [], createBeforeDestroy: true, skipDestroy: false },
      { dependencies: ["t.a"], createBeforeDestroy: true, skipDestroy: false },
    ]);
  });

  test("is not passed on by a block that the plan leaves out", async () => {
    expect((await plan(main, stored, { targets: ["t.a"] })).order).toEqual([
      "create t.a after delete t.a",
      "delete t.a",
    ]);
  });
});
