import { BUILTIN_PROVIDER } from "@yuba/addresses";
import { mark, objectValue } from "@yuba/values";
import { renderPlan, renderPlanMarkdown, renderSummary } from "../src/index.js";
import { at, change, path, plan, value } from "./sample.js";

const options = { color: false };
const create = change("thing.new", "create", null, { id: "?" });

test("a plan has a legend, its changes, their counts and its outputs", () => {
  const outputs = [{ name: "o", action: "create", before: value(null), after: value(1), sensitive: false }] as const;
  const changes = [change("data.thing.old", "delete"), create, change("thing.same", "no-op")];
  expect(renderPlan(plan({ changes, outputs }), options)).toBe(`
The symbols in this plan mean:
  + create

OpenTofu will perform the following actions:

  # thing.new will be created
  + resource "thing" "new" {
      + id = (known after apply)
    }

Plan: 1 to add, 0 to change, 0 to destroy.

Changes to Outputs:
  + o = 1
`);
});

test("colour adds nothing but colour", () => {
  const colored = renderPlan(plan({ changes: [create] }), { color: true });
  expect(colored).toContain("\x1b[32m+\x1b[0m");
  expect(colored.replace(/\p{Cc}\[\d+m/gu, "")).toBe(renderPlan(plan({ changes: [create] }), options));
});

test.each([
  [{}, "No changes. Your infrastructure matches the configuration."],
  [{ mode: "destroy" }, "No changes. No objects need to be destroyed."],
  [{ errored: true }, "Planning failed."],
  [{ skippedRefreshes: 2 }, "Skipped refreshing 2 unchanged objects"],
] as const)("an empty plan with %j", (more, text) => expect(renderPlan(plan(more), options)).toContain(text));

test("a plan that only defers does not claim that there are no changes", () => {
  const one = { address: "thing.a[*]", mode: "managed", type: "thing", name: "a", provider: BUILTIN_PROVIDER } as const;
  const text = renderPlan(plan({ deferred: [{ ...one, reason: "instance_count_unknown" }] }), options);
  expect(text).toContain("  # thing.a[*] is deferred: its count or for_each is not known yet");
  expect(text).not.toContain("No changes");
});

describe("drift", () => {
  const drift = [change("thing.d", "update", { a: 1, b: 1 }, { a: 2, b: 2 })];
  const relevantAttributes = [{ address: at("thing.d"), path: path("a") }];
  const edits = (more: object) => renderPlan(plan({ drift, ...more }), options).match(/~ \w = 1 -> 2/g);

  test.each([
    ["where the changes use it", { changes: [create], relevantAttributes }, ["~ a = 1 -> 2"]],
    ["nowhere if nothing uses it", { changes: [create] }, null],
    ["nowhere if nothing changes", { relevantAttributes }, null],
    ["everywhere when refreshing", { mode: "refresh-only" }, ["~ a = 1 -> 2", "~ b = 1 -> 2"]],
  ])("is shown %s", (_, more, expected) => expect(edits(more)).toEqual(expected));
});

describe("a summary", () => {
  const changes = [
    create,
    change("module.a.thing.x", "update"),
    change("module.b.thing.y", "delete-then-create", null, null, { replacePaths: [path("b"), path("a")] }),
    change("module.b.module.c[0].thing.z", "delete", null, null, { reason: "delete_because_no_module" }),
  ];

  test("puts deletes and replacements first", () => {
    expect(renderSummary(plan({ changes }), { format: "text" })).toBe(`Plan: 2 to add, 1 to change, 2 to destroy.
├─ module.b
│  ├─ module.c[0]
│  │  └─ - thing.z: destroy (because its module is not in configuration)
│  └─ -/+ thing.y: replace (forced by a, b)
├─ module.a
│  └─ ~ thing.x: update
└─ + thing.new: create
`);
  });

  test("does not name a key of a sensitive map", () => {
    const after = objectValue([["a", mark(value({ hunter2: 1 }), "sensitive")]]);
    const one = change("thing.a", "delete-then-create", null, null, { after, replacePaths: [path("a", "hunter2")] });
    expect(renderSummary(plan({ changes: [one] }), { format: "text" })).toContain("(forced by a)");
  });

  test("in Markdown keeps users' text in code spans", () => {
    const one = change('thing.a["`<b>@all\\n"]', "create");
    expect(renderSummary(plan({ changes: [one] }), { format: "markdown" })).toBe(
      '**Plan:** 1 to add, 0 to change, 0 to destroy.\n\n- `` thing.a["`<b>@all\\n"] ``: create\n',
    );
  });

  test("for a pull request has a fence that the diff cannot close", () => {
    const text = renderPlanMarkdown(plan({ changes: [change("thing.a", "create", null, { a: "````\n# x" })] }));
    expect(text.match(/`{3,}/g)).toEqual(["`````", "````", "`````"]);
  });
});

test.each([
  [true, "will be sensitive"],
  [false, "will no longer be sensitive"],
])("an output whose sensitivity becomes %p is a change, and its value is hidden", (sensitive, text) => {
  const same = value("hunter2");
  const outputs = [{ name: "o", action: "update", before: same, after: same, sensitive: true }] as const;
  const priorState = { ...plan().priorState, outputs: new Map([["o", { value: same, sensitive }]]) };
  expect(renderPlan(plan({ outputs, priorState }), options)).toContain(
    `Changes to Outputs:\n  ~ o = (sensitive value) # the same value, which ${text}\n`,
  );
});

describe("a terraform_data's output", () => {
  const data = (input, output) => ({ id: "1", input, output });
  test.each([
    ["update", data("!old", "old"), data("!new", "?")],
    ["update", data("old", "old"), data("!new", "?")],
    ["delete", data({ a: "shown", b: ["!old"] }, { a: "shown", b: ["old"] }), null],
    ["forget", data("!old", "old"), null],
    ["delete-then-create", data("!old", "old"), data("other", "?")],
  ] as const)("hides its input's secret: %s of %j", (action, before, after) => {
    const changes = [change("terraform_data.a", action, before, after)];
    expect(renderPlan(plan({ changes }), options)).not.toContain('"old"');
    expect(renderPlan(plan({ changes }), { ...options, showSensitive: true })).toMatch(/output += [^]*"old"/);
  });
});

test.each([
  ["normal", "No changes. Your infrastructure matches the configuration.\n\n"],
  ["refresh-only", ""],
] as const)("the summary of a %s plan lists drift", (mode, verdict) => {
  const drift = [change("thing.a", "update"), change("module.m.thing.b", "delete")];
  expect(renderSummary(plan({ mode, drift }), { format: "text" })).toBe(
    `${verdict}Drift: 2 changed outside of Yuba.\n├─ ~ thing.a: changed\n└─ - module.m.thing.b: deleted\n`,
  );
});
