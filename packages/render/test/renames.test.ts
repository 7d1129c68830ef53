import { schemaKey } from "@yuba/plans";
import { stringType } from "@yuba/values";
import { renderPlan, renderSummary } from "../src/index.js";
import { change, plan, provider, schemaOf } from "./sample.js";

const attributes = {
  id: { type: stringType, computed: true },
  name: { type: stringType, optional: true, computed: true },
  note: { type: stringType, optional: true },
};
const schemas = new Map([[schemaKey(provider.source, { mode: "managed", type: "t" }), schemaOf({ attributes })]]);
const object = (given) => ({ id: "1", name: "x", note: null, ...given });
const gone = (address, given = {}, reason = "delete_because_no_resource_config") =>
  change(address, "delete", object(given), null, { reason });
const made = (address, given = {}) => change(address, "create", null, object({ id: "?", ...given }));

test.each([
  ["the same arguments", [gone("t.a"), made("module.m.t.b")], ["t.a module.m.t.b"]],
  ["a name that the provider chooses", [gone("t.a"), made("t.b", { name: "?" })], ["t.a t.b"]],
  ["an unset argument that was stored empty", [gone("t.a", { note: "" }), made("t.b")], ["t.a t.b"]],
  ["another name", [gone("t.a"), made("t.b", { name: "y" })], []],
  ["an unknown argument", [gone("t.a"), made("t.b", { note: "?" })], []],
  ["two that could be meant", [gone("t.a"), made("t.b"), made("t.c")], []],
  ["two that could be meant in different ways", [gone("t.a"), made("t.b"), made("t.c", { name: "?" })], []],
  [
    "twins with keys",
    [gone("t.a[0]"), gone("t.a[1]"), made("t.b[0]"), made("t.b[1]")],
    ["t.a[0] t.b[0]", "t.a[1] t.b[1]"],
  ],
  ["a key that two unrelated blocks share", [gone("t.a[0]"), gone("t.b[1]"), made("t.c[0]")], []],
  ["a block that is only turned off", [gone("t.a", {}, "delete_because_enabled_false"), made("t.b")], []],
  [
    "a block that gains for_each",
    [gone("t.a", {}, "delete_because_wrong_repetition"), made('t.a["k"]')],
    ['t.a t.a["k"]'],
  ],
])("the moved blocks for %s", (_, changes, expected) => {
  const blocks = renderPlan(plan({ changes, schemas }), { color: false }).matchAll(
    /^moved \{\n {2}from = (.*)\n {2}to {3}= (.*)\n\}$/gm,
  );
  expect(Array.from(blocks, ([, from, to]) => `${from} ${to}`)).toEqual(expected);
});

test("a summary names a twin, and the arguments that an update changes", () => {
  const changes = [gone("t.a"), made("t.b"), change("t.c", "update", object({}), object({ id: "?", note: "n" }))];
  const text = renderSummary(plan({ changes, schemas }), { format: "text" });
  expect(text).toContain("t.b has the same arguments, so a moved block would keep it");
  expect(text).toContain("t.c: update (changes note)");
});
