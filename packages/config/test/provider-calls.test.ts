import { providerRequirements } from "../src/index.js";
import { loadSound, problems } from "./support.js";

const trigger = (events, actions, kind = "resource") =>
  `${kind} "a" "b" {;lifecycle {;action_trigger {;events = [${events}];actions = [${actions}];};};}`;

test.each([
  [trigger("after_create", "action.a.b, action.a.b[0], action.a.b[each.key]"), []],
  [trigger("after_create, after_destroy", "action.a.b"), ["4 Unknown event"]],
  [trigger("after_create, after_create", "action.a.b"), ["4 Duplicate event"]],
  [trigger("", ""), ["3 Trigger has no events", "3 Trigger has no actions"]],
  [trigger("after_create", "a.b"), ["5 Not a reference to an action"]],
  [trigger("after_create", "action.a.b.c"), ["5 Not a reference to an action"]],
  [trigger("after_create", "action.a.b", "data"), ["3 Invalid lifecycle block"]],
  ['action "a" "b" { command = "outside config" }', ["1 Unsupported argument"]],
  ['action "a" "b" {};action "a" "b" {}', ["2 Duplicate block"]],
  ['list "a" "b" {}', ["1 Unsupported block type"]],
])("%s gives %j", async (text, expected) => expect(await problems(text)).toEqual(expected));

test("a trigger can be written in JSON", async () => {
  const action_trigger = { events: ["after_create"], actions: ["action.a.b[count.index]"] };
  const { module } = await loadSound({
    "main.tf.json": JSON.stringify({ resource: { a: { b: { lifecycle: { action_trigger } } } } }),
  });
  expect(module.resources.get("a.b").actionTriggers).toMatchObject([
    { events: ["after_create"], actions: [{ name: "action.a.b", key: expect.anything() }] },
  ]);
});

test("query files are read only when asked for, and only in the root", async () => {
  const files = {
    "main.tf": 'action "a_x" "b" {};module "m" { source = "./m" }',
    "find.tfquery.hcl": 'list "c_x" "d" {}',
    "m/main.tf": "",
    "m/find.tfquery.hcl": "not HCL",
  };
  const providers = async (options) =>
    [...providerRequirements(await loadSound(files, options)).keys()].map((source) => source.at(-1));
  expect([await providers({}), await providers({ queries: true })]).toEqual([["a"], ["a", "c"]]);
});
