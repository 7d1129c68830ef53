import { join } from "@yuba/evaluator";
import { formatGraph, formatOrder } from "@yuba/execgraph";
import { buildGraph } from "../src/index.js";

const on = (...addresses) => join(addresses.map((address) => ({ kind: "instance", address, deferred: false })));
const withoutKeys = (address) => address.replace(/\[.*?\]/g, "");

/** `uses` is what the configuration refers to, and what the state records unless `had` says otherwise. */
const work =
  (action) =>
  (address, { uses = [], had = uses, ...rest } = {}) => ({
    address,
    action,
    declaration: withoutKeys(address),
    module: /^(module\.\w+(\[\d+\])?)\./.exec(address)?.[1] ?? "",
    provider: "p",
    after: action === "delete" ? undefined : on(...uses),
    dependencies: had.map(withoutKeys),
    ...rest,
  });
const [create, update, remove, keep, read, open] = ["create", "update", "delete", "no-op", "read", "open"].map(work);
const [replace, replaceFirst] = ["delete-then-create", "create-then-delete"].map(work);

const order = (instances, { providers, ...input } = {}) =>
  formatOrder(buildGraph({ instances, providers, ...input }).value, { providers: Boolean(providers) }).split("\n");

test("one create is five operations and a close", () => {
  expect(formatGraph(buildGraph({ instances: [create("a.b")] }).value).split("\n")).toEqual([
    "r0 = desired() a.b",
    "r1 = providerConfig() p",
    "r2 = openProvider(config: r1) p",
    "r3 = finalPlan(provider: r2, desired: r0) a.b",
    "r4 = create(provider: r2, plan: r3) a.b",
    "r5 = closeProvider(provider: r2) p after r4",
  ]);
});

test("with nothing to change, no provider opens", () => {
  expect(buildGraph({ instances: [keep("a.b"), keep("a.c", { uses: ["a.b"] })] }).value.operations).toEqual([]);
});

test("order passes through an unchanged instance", () => {
  expect(
    order([update("a.base"), keep("a.middle", { uses: ["a.base"] }), read("data.a.top", { uses: ["a.middle"] })]),
  ).toEqual(["update a.base", "read data.a.top after update a.base"]);
});

test("replacing a chain deletes from the top and creates from the bottom", () => {
  expect(order([replace("a.base"), replace("a.top", { uses: ["a.base"] })])).toEqual([
    "delete a.top",
    "delete a.base after delete a.top",
    "create a.base after delete a.base",
    "create a.top after create a.base",
  ]);
});

test("with create_before_destroy, the old object goes only after its user is updated", () => {
  expect(order([replaceFirst("tls.cert"), update("lb.web", { uses: ["tls.cert"] })])).toEqual([
    "create tls.cert",
    "update lb.web after create tls.cert",
    "delete tls.cert (deposed) after update lb.web",
  ]);
});

test("an object is deleted before what it depended on is updated", () => {
  expect(order([update("a.disk"), remove("a.attachment", { had: ["a.disk"] })])).toEqual([
    "delete a.attachment",
    "update a.disk after delete a.attachment",
  ]);
});

test("an object that an earlier run deposed goes after its successor is made", () => {
  expect(order([create("a.b"), remove("a.b", { deposed: "00000001" })])).toEqual([
    "create a.b",
    "delete a.b (deposed 00000001) after create a.b",
  ]);
});

test("deletes are not ordered across instances of one module", () => {
  const instances = [0, 1].flatMap((i) => [
    remove(`module.m[${i}].a.top`, { had: ["module.m.a.base"] }),
    remove(`module.m[${i}].a.base`),
  ]);
  expect(order(instances)).toContain("delete module.m[1].a.base after delete module.m[1].a.top");
});

test("reversing a dependency while both sides are replaced is no cycle", () => {
  const instances = [
    replace("a.one", { uses: ["a.two"], newDependencies: new Set(["a.two"]) }),
    replace("a.two", { had: ["a.one"] }),
  ];
  expect(order(instances)).toEqual([
    "delete a.two",
    "delete a.one after delete a.two",
    "create a.two after delete a.one",
    "create a.one after create a.two",
  ]);
});

test("a delete gives way when its provider is configured from what is being replaced", () => {
  const instances = [replace("a.cluster"), remove("k.pod", { had: ["a.cluster"], provider: "k" })];
  expect(order(instances, { providers: new Map([["k", on("a.cluster")]]) })).toEqual(
    expect.arrayContaining(["open k after create a.cluster", "delete k.pod after open k"]),
  );
});

test("an ephemeral resource closes after the provider that it configures", () => {
  const instances = [open("ephemeral.a.token"), create("k.pod", { provider: "k" })];
  expect(order(instances, { providers: new Map([["k", on("ephemeral.a.token")]]) })).toEqual([
    "open p",
    "open ephemeral.a.token after open p",
    "open k after open ephemeral.a.token",
    "create k.pod after open k",
    "close k after create k.pod",
    "close ephemeral.a.token after close k",
    "close p after close ephemeral.a.token",
  ]);
});

test("edges grow with instances, not with pairs of them", () => {
  const edges = (size) => {
    const bases = Array.from({ length: size }, (_, i) => replace(`a.base[${i}]`));
    const all = on(...bases.map(({ address }) => address));
    const tops = bases.map((_, i) => replace(`a.top[${i}]`, { had: ["a.base"], after: all }));
    return buildGraph({ instances: [...bases, ...tops] }).value.operations.reduce(
      (sum, { after }) => sum + after.length,
      0,
    );
  };
  expect(edges(200)).toBeLessThanOrEqual(2 * edges(100));
});

test("a state whose dependencies go round in a circle can still be destroyed, with a warning", () => {
  const instances = [remove("a.x", { had: ["a.y"] }), remove("a.y", { had: ["a.z"] }), remove("a.z", { had: ["a.x"] })];
  expect(buildGraph({ instances }).diagnostics).toMatchObject([{ severity: "warning", code: "circular-state" }]);
});

test("an order that cannot hold is reported with its members", () => {
  const instances = [create("a.x", { uses: ["a.y"] }), create("a.y", { uses: ["a.x"] })];
  expect(buildGraph({ instances }).diagnostics[0].summary).toBe("Cycle: a.x (create), a.y (create)");
});
