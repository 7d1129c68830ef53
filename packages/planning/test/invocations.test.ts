import { decodePlan, encodePlan, invocationName } from "@yuba/plans";
import { nullValue, toPlain } from "@yuba/values";
import { lifecycle, plan, resource } from "./support.js";

const action = (name, text = '"x"', more = "") => `action "t" "${name}" {\n${more}\nconfig { text = ${text} }\n}\n`;
const trigger = (events, actions, more = "") =>
  `action_trigger {\nevents = [${events}]\nactions = [${actions}]\n${more}\n}`;
const on = (...given) => lifecycle(trigger(...given));
const names = ({ plan }) => plan.invocations?.map(invocationName) ?? [];
const ALL = "before_create, after_create, before_update, after_update";

test.each([
  ["a create", {}, ["before_create", "after_create"]],
  ["an update", { "t.a": { name: "n", text: "old" } }, ["before_update", "after_update"]],
  ["a replacement", { "t.a": { name: "old" } }, ["before_create", "after_create"]],
  ["no change", { "t.a": { name: "n" } }, []],
])("the events of %s", async (_, stored, events) => {
  const made = await plan([action("x"), resource("a", 'name = "n"', on(ALL, "action.t.x"))], stored);
  expect(names(made)).toEqual(events.map((event) => `action.t.x (${event} 0.0 of t.a)`));
});

test("a destroy triggers nothing", async () => {
  const made = await plan([action("x"), resource("a", on(ALL, "action.t.x"))], { "t.a": {} }, { mode: "destroy" });
  expect([made.changes, names(made)]).toEqual([["delete t.a"], []]);
});

test("actions run one by one, and what depends on the object does not wait for those after it", async () => {
  const triggers = lifecycle(trigger("after_create", "action.t.y, action.t.x"), trigger("before_create", "action.t.x"));
  const made = await plan([
    action("x"),
    action("y", "t.b.id"),
    resource("a", triggers),
    resource("b", "text = t.a.id"),
  ]);
  expect(made.order).toEqual([
    "create t.a after invoke action.t.x (before_create 1.0 of t.a)",
    "create t.b after create t.a",
    "invoke action.t.x (after_create 0.1 of t.a) after invoke action.t.y (after_create 0.0 of t.a)",
    "invoke action.t.x (before_create 1.0 of t.a)",
    "invoke action.t.y (after_create 0.0 of t.a) after create t.b",
  ]);
  const backend = { type: "local", config: nullValue(), workspace: "default" };
  const saved = { plan: made.plan, files: new Map(), modules: new Map(), providers: new Map(), backend };
  expect(decodePlan(encodePlan(saved), "p").plan.invocations).toEqual(made.plan.invocations);
});

test("an action comes before a replacement's delete, unless what it waits for needs that done", async () => {
  const main = [
    action("x"),
    resource("up", 'name = "new"'),
    resource("a", "name = t.up.id", on("before_create", "action.t.x")),
  ];
  const run = "invoke action.t.x (before_create 0.0 of t.a)";
  const a = { name: "old", uses: ["t.up"] };
  expect((await plan(main, { "t.up": { name: "new" }, "t.a": a })).order).toContain(`delete t.a after ${run}`);
  expect((await plan(main, { "t.up": { name: "old" }, "t.a": a })).order).toContain(`${run} after create t.up`);
});

test("keys and conditions are evaluated for each instance", async () => {
  const triggers = on("after_create", "action.t.x[count.index]", "condition = count.index != 1");
  const made = await plan([action("x", '"n${count.index}"', "count = 3"), resource("a", "count = 3", triggers)]);
  expect(made.plan.invocations.map(({ config }) => toPlain(config).text)).toEqual(["n0", "n2"]);
});

test("a target takes in what its actions refer to", async () => {
  const main = [action("x", "t.b.id"), resource("a", on("after_create", "action.t.x")), resource("b"), resource("c")];
  expect((await plan(main, {}, { targets: ["t.a"] })).order).toEqual([
    "create t.a",
    "create t.b",
    expect.stringMatching(/^invoke action.t.x .* after create t.., create t..$/),
  ]);
  expect((await plan(main, {}, { excludes: ["t.b"] })).changes).toEqual(["create t.c"]);
});

test("-invoke refreshes what the action refers to, and changes nothing", async () => {
  const main = [action("x", "t.a.text", "count = 2"), resource("a", 'text = "new"'), resource("b"), resource("c")];
  const made = await plan(
    main,
    { "t.a": { text: "old" }, "t.b": {} },
    { invoke: "action.t.x", outside: { "t.a": "now" } },
  );
  expect([made.order, made.refreshed, made.diagnostics]).toEqual([
    ["invoke action.t.x[0]", "invoke action.t.x[1]"],
    ["t.a"],
    [],
  ]);
  expect(toPlain(made.plan.invocations[0].config).text).toBe("now");
});

// prettier-ignore
test.each([
  ["an action that needs the object it precedes", [action("x", "t.a.id"), resource("a", on("before_create", "action.t.x"))], {}, /^Cycle/],
  ["an unknown condition", [action("x"), resource("a", on("after_create", "action.t.x", 'condition = t.a.id != ""'))], {}, /condition/],
  ["a missing key", [action("x", '""', "count = 1"), resource("a", on("after_create", "action.t.x"))], {}, /No such action/],
  ["an undeclared action that would not fire", [resource("a", on("after_update", "action.t.x"))], {}, /Undeclared action/],
  ["an action that waits for something deferred", [action("x", "t.b[0].id"), resource("a", on("after_create", "action.t.x")), resource("b", 'count = t.a.id == "" ? 1 : 2')], { allowDeferral: true }, /cannot be deferred/],
  ["invoking before an object exists", [action("x", "t.a.id"), resource("a")], { invoke: "action.t.x" }, /cannot be invoked/],
  ["invoking what is not declared", [], { invoke: "action.t.x" }, /No such action/],
  ["invoking with a target", [action("x")], { invoke: "action.t.x", targets: ["t.a"] }, /Conflicting/],
])("%s is refused", async (_, main, options, summary) => {
  expect((await plan(main, {}, options)).errors).toEqual([expect.stringMatching(summary)]);
});
