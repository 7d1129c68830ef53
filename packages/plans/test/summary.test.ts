import { nullValue } from "@yuba/values";
import { hasChanges, isApplyable, relevantDrift, reportedDrift, summarizePlan } from "../src/index.js";
import { at, change, plan } from "./sample.js";

test("a replacement counts as an addition and a removal, and a data source not at all", () => {
  const changes = [
    change("data.thing.a", "delete"),
    change("data.thing.b", "read"),
    change("thing.a", "create"),
    change("thing.b", "update", { importing: { id: "b" } }),
    change("thing.c", "delete-then-create"),
    change("thing.d", "forget-then-create"),
    change("thing.e", "forget"),
  ];
  expect(summarizePlan({ changes })).toEqual({ add: 3, change: 1, remove: 1, import: 1, forget: 2 });
});

const output = { name: "o", before: nullValue(), after: nullValue(), sensitive: false };

test.each([
  ["nothing", { changes: [change("thing.a", "no-op"), change("ephemeral.thing.a", "open")] }, false, false],
  ["a move", { changes: [change("thing.a", "no-op", { previousAddress: at("thing.b") })] }, true, true],
  ["an import", { changes: [change("thing.a", "no-op", { importing: { id: "a" } })] }, true, true],
  ["an output", { outputs: [{ ...output, action: "create" }] }, true, true],
  ["drift", { refreshChangedState: true }, false, false],
  ["drift, refreshing only", { mode: "refresh-only", refreshChangedState: true }, false, true],
  ["an error", { changes: [change("thing.a", "create")], errored: true }, true, false],
] as const)("a plan with %s", (_, parts, changes, applyable) => {
  expect([hasChanges(plan(parts)), isApplyable(plan(parts))]).toEqual([changes, applyable]);
});

test("moves count as drift only when refreshing, and other drift is relevant only if something uses it", () => {
  const drift = [change("thing.a", "update"), change("thing.b", "delete"), change("thing.c", "no-op")];
  const normal = plan({ drift, relevantAttributes: [{ address: at("thing.b"), path: [] }] });
  expect(reportedDrift(normal)).toEqual(drift.slice(0, 2));
  expect(relevantDrift(normal)).toEqual([drift[1]]);
  expect(relevantDrift({ ...normal, mode: "refresh-only" })).toEqual(drift);
});
