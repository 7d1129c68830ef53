import { readFileSync } from "node:fs";
import { join } from "node:path";
import { GraphBuilder, formatGraph, formatOrder, loadGraph, runGraph, saveGraph } from "../src/index.js";

/** Creates a.first, and then a.second, with one provider. */
function twoCreates() {
  const builder = new GraphBuilder();
  const provider = builder.add("openProvider", "p", { config: builder.add("providerConfig", "p") });
  const close = builder.add("closeProvider", "p", { provider });
  const [first, second] = ["a.first", "a.second"].map((address) => {
    const desired = builder.add("desired", address);
    const create = builder.add("create", address, {
      provider,
      plan: builder.add("finalPlan", address, { provider, desired, prior: undefined }),
    });
    builder.order(create, close);
    return { desired, create };
  });
  builder.order(first.create, second.desired);
  return builder.finish().graph;
}

/** Operations that succeed, but for the one named, and note their calls. */
function recording(failing) {
  const calls = [];
  const effects = new Proxy(
    {},
    {
      get:
        (_, kind) =>
        async ({ subject }) => {
          calls.push(`${kind} ${subject}`);
          return calls.at(-1) === failing ? undefined : {};
        },
    },
  );
  return { calls, effects };
}

test("a graph reads as text", () => {
  expect(formatGraph(twoCreates()).split("\n")).toEqual([
    "r0 = providerConfig() p",
    "r1 = openProvider(config: r0) p",
    "r2 = desired() a.first",
    "r3 = finalPlan(provider: r1, desired: r2) a.first",
    "r4 = create(provider: r1, plan: r3) a.first",
    "r5 = desired() a.second after r4",
    "r6 = finalPlan(provider: r1, desired: r5) a.second",
    "r7 = create(provider: r1, plan: r6) a.second",
    "r8 = closeProvider(provider: r1) p after r4, r7",
  ]);
  expect(formatOrder(twoCreates(), { providers: true }).split("\n")).toEqual([
    "open p",
    "create a.first after open p",
    "create a.second after create a.first",
    "close p after create a.second",
  ]);
});

test("format 1 loads, and is what is saved", () => {
  const saved = readFileSync(join(__dirname, "fixtures/graph-1.json"), "utf8").trim();
  expect(loadGraph(saved)).toEqual(twoCreates());
  expect(saveGraph(twoCreates())).toBe(saved);
});

test.each([
  ["{", "not JSON"],
  ['{"version":2}', "version is 2"],
  ['{"version":1,"constants":["explode",""],"operations":[[0,1,[],[]]]}', "operation 0"],
  ['{"version":1,"constants":["join",""],"operations":[[0,1,[],[0]]]}', "operation 0"],
  ['{"version":1,"constants":["openProvider","p"],"operations":[[0,1,[],[]]]}', "operation 0"],
  ['{"version":1,"constants":["desired","openProvider","p"],"operations":[[0,2,[],[]],[1,2,[0],[]]]}', "operation 1"],
])("%s is refused", (text, reason) => expect(() => loadGraph(text)).toThrow(reason));

test("in a cycle the weakest edge gives way, and no other", () => {
  const builder = new GraphBuilder();
  const [a, b, c] = ["a", "b", "c"].map((name) => builder.add("forget", name));
  builder.order(a, b, 2);
  builder.order(b, c);
  builder.order(c, a, 1);
  expect(formatOrder(builder.finish().graph)).toBe("forget a\nforget b after forget a\nforget c after forget b");
});

test("a cycle of firm edges is the result", () => {
  const builder = new GraphBuilder();
  const [a, b] = ["a", "b"].map((name) => builder.add("forget", name));
  builder.order(a, b);
  builder.order(b, a);
  expect(builder.finish()).toEqual({ cycles: [[a, b]] });
});

test("a failure stops what depends on it, and the provider still closes", async () => {
  const { calls, effects } = recording("create a.first");
  expect(await runGraph(twoCreates(), effects)).toBe(false);
  expect(calls.slice(-2)).toEqual(["create a.first", "closeProvider p"]);
});

test("a provider that did not open is not closed", async () => {
  const { calls, effects } = recording("openProvider p");
  await runGraph(twoCreates(), effects);
  expect(calls).not.toContain("closeProvider p");
});

test("after an abort only closing goes on", async () => {
  const { calls, effects } = recording();
  const controller = new AbortController();
  const aborting = new Proxy(effects, {
    get: (target, kind) => (kind === "create" ? () => (controller.abort(), {}) : target[kind]),
  });
  expect(await runGraph(twoCreates(), aborting, { signal: controller.signal })).toBe(false);
  expect(calls.slice(-2)).toEqual(["finalPlan a.first", "closeProvider p"]);
});

test("operands keep their names through the saved form, in whatever order they were given", async () => {
  const builder = new GraphBuilder();
  const provider = builder.add("openProvider", "p", { config: builder.add("providerConfig", "p") });
  builder.add("delete", "a.b", { object: builder.add("prior", "a.b"), provider });
  const remove = jest.fn(() => true);
  const effects = { providerConfig: () => "config", openProvider: () => "open", prior: () => "old", delete: remove };
  await runGraph(loadGraph(saveGraph(builder.finish().graph)), effects);
  expect(remove.mock.calls[0][1]).toEqual({ provider: "open", object: "old" });
});
