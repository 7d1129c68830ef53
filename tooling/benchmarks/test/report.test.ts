import { isShort, markdownTable, summarize } from "../src/report.js";

const passes = (...times) =>
  times.map(
    (seconds) => new Map(["first validate", "plan"].map((phase) => [phase, { seconds, megabytes: seconds * 10 }])),
  );

test("the speed-up is the faster peer's median over the CLI's", () => {
  const rows = summarize(
    "wide",
    { goal: { plan: 4 } },
    [passes(9, 1, 2), passes(10, 10, 10), passes(6, 7, 5)],
    passes(1, 0.5, 3),
  );
  expect(markdownTable(["yuba", "tofu", "terraform"], rows).split("\n")).toEqual([
    "| workload | phase | yuba | tofu | terraform | speed-up | goal | goal allows | calls alone |",
    "| --- | --- | --- | --- | --- | --- | --- | --- | --- |",
    "| wide | plan | 2.00 s, 20 MB | 10.00 s, 100 MB | 6.00 s, 60 MB | 3.0× | 4× (missed) | 1.50 s | 1.00 s |",
  ]);
});

test("with the large provider, the first validate must be no slower than the peer's", () => {
  const rows = summarize("aws", { peers: "cloud", goal: { plan: 0.5 } }, [passes(2), passes(1)]);
  expect(rows.map((row) => [row.phase, isShort(row)])).toEqual([
    ["first validate", true],
    ["plan", false],
  ]);
});

test("without peers there is no verdict", () => {
  expect(markdownTable(["yuba"], summarize("wide", { goal: { plan: 4 } }, [passes(1)]))).toMatch(
    /\| wide \| plan \| 1.00 s, 10 MB \|$/,
  );
});
