import fc from "fast-check";
import { Limiter, reachable, reversed, topologicalOrder, transitiveReduction, walk } from "../src/index.js";

/** "a>b b>c": a depends on b, and b on c. */
function graph(text) {
  const pairs = text.split(" ").map((pair) => pair.split(">"));
  return {
    nodes: [...new Set(pairs.flat())],
    edges: (node) => pairs.filter(([from, to]) => from === node && to).map(([, to]) => to),
  };
}

test.each([
  ["a>b b>c", "c b a", []],
  ["a b c", "a b c", []],
  ["a>b b>a c>a", "a b c", ["a b"]],
  ["a>a", "a", ["a"]],
  ["a>b b>c c>b c>d d>e e>d", "d e b c a", ["d e", "b c"]],
])("%s is ordered %s", (text, order, cycles) => {
  const { nodes, edges } = graph(text);
  const found = topologicalOrder(nodes, edges);
  expect(found.order.join(" ")).toBe(order);
  expect(found.cycles.map((cycle) => cycle.join(" "))).toEqual(cycles);
});

test("two nodes share a cycle exactly when each reaches the other", () => {
  const node = fc.nat(7);
  const property = fc.property(fc.array(fc.tuple(node, node), { maxLength: 16 }), (pairs) => {
    const nodes = [0, 1, 2, 3, 4, 5, 6, 7];
    const edges = (from) => pairs.filter(([a]) => a === from).map(([, b]) => b);
    const { order, cycles } = topologicalOrder(nodes, edges);
    for (const [a, b] of pairs) {
      const together = cycles.some((cycle) => cycle.includes(a) && cycle.includes(b));
      expect(together).toBe(reachable([b], edges).has(a));
      if (!together) expect(order.indexOf(b)).toBeLessThan(order.indexOf(a));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a very long chain does not overflow the stack", async () => {
  const nodes = Array.from({ length: 100_000 }, (_, i) => i);
  const edges = (node) => (node + 1 < nodes.length ? [node + 1] : []);
  expect(topologicalOrder(nodes, edges).order[0]).toBe(99_999);
  let visited = 0;
  await walk(nodes, edges, () => ++visited > 0);
  expect(visited).toBe(nodes.length);
});

test("reversing and reducing", () => {
  const { nodes, edges } = graph("a>b a>c b>c");
  expect(reversed(nodes, edges)("c")).toEqual(["a", "b"]);
  expect(transitiveReduction(edges)("a")).toEqual(["b"]);
});

test("a failure blocks only what depends on it", async () => {
  const { nodes, edges } = graph("top>middle middle>bad aside>good");
  const blockedNodes = [];
  await walk(nodes, edges, async (node, blocked) => {
    if (blocked) blockedNodes.push(node);
    return !blocked && node !== "bad";
  });
  expect(blockedNodes).toEqual(["middle", "top"]);
});

test("a walk keeps within its concurrency, and finishes the rest before it rejects", async () => {
  let [running, most, visited] = [0, 0, 0];
  const visit = async (node) => {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setImmediate(resolve));
    running--;
    visited++;
    if (node === 0) throw new Error("boom");
    return true;
  };
  await expect(walk([0, 1, 2, 3, 4, 5, 6], () => [], visit, { concurrency: 3 })).rejects.toThrow("boom");
  expect([most, visited]).toEqual([3, 7]);
});

test("walking a cycle is an error, not a hang", async () => {
  const { nodes, edges } = graph("a>b b>a");
  await expect(walk(nodes, edges, () => true)).rejects.toThrow("cycle");
});

test("a limiter serves the lowest rank first, and equal ranks in turn", async () => {
  const limiter = new Limiter(1);
  const served = [];
  const ranks = { first: 9, e: 5, c: 2, a: 1, d: 2, b: 1 };
  await Promise.all(Object.entries(ranks).map(([name, rank]) => limiter.run(() => served.push(name), rank)));
  expect(served.join(" ")).toBe("first a b c d e");
});
