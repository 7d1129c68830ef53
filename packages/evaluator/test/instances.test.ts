import { formatAddress, formatProvider, parseAddress } from "@yuba/addresses";
import { formatPath, fromPlain, toPlain } from "@yuba/values";
import { call, CHILD, evaluateAll, lifecycle, output, resource } from "./host.js";

const at = (text) => parseAddress(text).value;

test.each([
  [resource("a", "in = 1"), { "t.a": 1 }],
  [resource("a", 'count = "2"', "in = count.index"), { "t.a[0]": 0, "t.a[1]": 1 }],
  [resource("a", "count = sensitive(1)"), { "t.a[0]": null }],
  [resource("a", "for_each = { x = 1 }", "in = [each.key, each.value]"), { 't.a["x"]': ["x", 1] }],
  [resource("a", 'for_each = toset(["x"])', "in = each.value"), { 't.a["x"]': "x" }],
  [resource("a", "for_each = toset([])"), {}],
  [
    resource("late") + resource("a", "for_each = { x = t.late.id }", "in = each.value"),
    { "t.late": null, 't.a["x"]': "?" },
  ],
  [resource("a", lifecycle("enabled = false")) + resource("b", "in = t.a == null"), { "t.b": true }],
  [resource("a", "token = terraform.applying"), { "t.a": null }],
  [call("for_each = { x = 1 }", "in = each.value"), { 'module.m["x"].t.used': 1, 'module.m["x"].t.other': null }],
  [call("count = 0"), {}],
])("%s asks for %j", async (main, inputs) => {
  const result = await evaluateAll(main, CHILD);
  expect([result.errors, result.inputs]).toEqual([[], inputs]);
});

test.each([
  [resource("a", "count = 2") + output("t.a[*].id"), ["t.a[0]", "t.a[1]"]],
  [resource("a", "for_each = { x = 1 }") + output("keys(t.a)"), ["x"]],
  [call("count = 1") + output("module.m"), [{ out: "module.m[0].t.used" }]],
  [call("for_each = { x = 1 }") + output("module.m.x.out"), 'module.m["x"].t.used'],
  [`variable "v" { type = list(number) }\n${output("var.v")}`, [1]],
  [`variable "absent" { default = 2 }\n${output("var.absent")}`, 2],
  [output("[terraform.workspace, path.root, path.cwd]"), ["default", ".", "/"]],
])("%s gives %j", async (main, value) => {
  const { errors, outputs } = await evaluateAll(main, CHILD, { variables: { v: ["1"] } });
  expect([errors, outputs.o]).toEqual([[], value]);
});

const PROVIDERS = `provider "t" { in = "default" }
provider "t" {\nalias = "one"\nin = "one"\n}
provider "t" {\nalias = "many"\nfor_each = { x = "X", y = "Y" }\nin = each.value\n}\n`;

test.each([
  [resource("used"), "", "default"],
  [resource("used", "provider = t.one"), ".one", "one"],
  [resource("used", "for_each = { y = 1 }", "provider = t.many[each.key]"), '.many["y"]', "Y"],
  [call(), "", "default"],
  [call("providers = { t = t.one }"), ".one", "one"],
  [call("for_each = { x = 1 }", "providers = { t = t.many[each.key] }"), '.many["x"]', "X"],
])("%s is managed by the provider t%s", async (main, suffix, setting) => {
  const child = `terraform {\nrequired_providers {\nt = { source = "hashicorp/t" }\n}\n}\n${resource("used")}`;
  const { desired, evaluator } = await evaluateAll(PROVIDERS + main, child);
  const [{ provider }] = Object.values(desired);
  expect(formatProvider(provider)).toBe(`provider["registry.opentofu.org/hashicorp/t"]${suffix}`);
  expect(toPlain((await evaluator.providerConfig(provider)).value).in).toBe(setting);
});

test.each([
  ["t.a[0]", "t.a[0]"],
  ["t.a[1]", "no-key"],
  ["t.absent", "no-resource"],
  ["module.m[1].t.used", "no-module"],
  ["t.unknown[0]", "unknown"],
  ["t.failed[0]", "failed"],
])("looking for %s finds %s", async (address, expected) => {
  const main =
    resource("late") +
    resource("a", "count = 1") +
    resource("unknown", "count = length(t.late.id)") +
    resource("failed", "count = -1") +
    call("count = 1");
  const found = await (await evaluateAll(main, CHILD, { unknownKeys: "defer" })).evaluator.find(at(address));
  expect(found.name ?? found).toBe(expected);
});

test.each([
  ["t.a", ["t.a", true, ""]],
  ["t.a[0].id", ["t.a[0]", false, ".id"]],
  ["t.a[count.index].in", ["t.a[1]", false, ".in"]],
])("replace_triggered_by = [%s] watches %j", async (entry, expected) => {
  const { desired } = await evaluateAll(
    resource("a", "count = 2") + resource("b", "count = 2", lifecycle(`replace_triggered_by = [${entry}]`)),
  );
  const [{ address, everyInstance, path }] = await desired["t.b[1]"].triggers();
  expect([formatAddress(address), everyInstance, formatPath(path)]).toEqual(expected);
});

test.each([
  ["true", true],
  ["!local.yes", false],
  ["sensitive(false)", undefined],
  ['t.late.id == ""', undefined],
])("prevent_destroy = %s is %p", async (expression, expected) => {
  const main = `locals { yes = true }\n${resource("late")}${resource("a", lifecycle(`prevent_destroy = ${expression}`))}`;
  const { evaluator, blueprint, errors } = await evaluateAll(main);
  expect(await evaluator.preventsDestroy(blueprint.resources.get("t.a"), at("t.a"))).toBe(expected);
  expect(errors).toHaveLength(expected === undefined ? 1 : 0);
});

test.each([
  ['for_each = ["p", "q"]\nto = t.a[each.key]\nid = each.value', ["t.a[0] p", "t.a[1] q"]],
  ['to = t.a[0]\nid = ""', ["Import with an empty id"]],
  ['to = t.a[0]\nid = sensitive("p")', ["Unusable import id"]],
  ["to = t.a[0]\nid = t.late.id", ["Unusable import id"]],
  ['for_each = ["p", "q"]\nto = t.a[0]\nid = each.value', ["Duplicate import"]],
])("import { %s } gives %j", async (body, expected) => {
  const { evaluator, blueprint, errors } = await evaluateAll(
    `${resource("late")}${resource("a", "count = 2")}import {\n${body}\n}`,
  );
  const targets = (await evaluator.imports(blueprint.resources.get("t.a"))) ?? [];
  expect([...errors, ...Array.from(targets, ([name, { id }]) => `${name} ${id}`)]).toEqual(expected);
});

test.each([
  ["remembered", "uuid()", true],
  ["fixedLocals", "uuid()", false],
])("with %s, a later evaluator sees the same %s: %p", async (name, expression, same) => {
  const settings = { [name]: new Map() };
  const run = async () =>
    (await evaluateAll(`locals { x = ${expression} }\n${output("local.x")}`, "", { settings })).outputs.o;
  expect((await run()) === (await run())).toBe(same);
});

test("provisioners run when they say, with their own connection over the resource's", async () => {
  const main = resource(
    "a",
    "count = 1",
    'connection {\nhost = "shared"\nuser = "shared"\n}',
    'provisioner "say" {\ntext = "made ${self.id}"\nconnection { host = "own" }\n}',
    'provisioner "say" {\nwhen = destroy\ntext = "gone ${count.index}"\n}',
  );
  const { desired, evaluator } = await evaluateAll(main);
  const self = fromPlain({ id: "x" });
  const evaluated = async (steps) =>
    (await Promise.all(steps.map((step) => step.evaluate()))).map(({ config, connection }) => ({
      ...toPlain(config),
      ...toPlain(connection),
    }));
  expect(await evaluated(desired["t.a[0]"].provisioners("create", self))).toEqual([
    { text: "made x", host: "own", user: "shared" },
  ]);
  expect(await evaluated(evaluator.deletionOf(at("t.a[7]")).provisioners(self))).toEqual([
    { text: "gone 7", host: "shared", user: "shared" },
  ]);
});
