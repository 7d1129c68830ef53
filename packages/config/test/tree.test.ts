import { evaluate, parseExpression } from "@yuba/hcl";
import { allModules, checkArguments, localModules, providerRequirements } from "../src/index.js";
import { early, filesOf, load, loadSound, places, plain, problems } from "./support.js";

const call = (name, inside = "", source = `"./${name}"`) => `module "${name}" {;source = ${source};${inside};};`;
const required = (inside) => `terraform {;required_providers {;${inside};};};`;
const expression = (text) => parseExpression(text, "setting").value;

test("a folder is read once, and each call of it has its own early values", async () => {
  const files = filesOf({
    "main.tf": `variable "root" {};variable "unused" {};${call("a", "leaf = var.root", '"./m"')}${call("b", 'leaf = "y"', '"./m/"')}`,
    "m/main.tf": `variable "leaf" {};locals {;source = "../\${var.leaf}";};${call("leaf", "", "local.source")}`,
    "x/main.tf": "",
    "y/main.tf": "",
  });
  const read = jest.spyOn(files, "read");
  const inputs = early([{ kind: "flag", name: "root", text: "x" }]);
  const asked = jest.spyOn(inputs, "variable");
  const tree = await loadSound({}, { files, early: inputs });
  expect(allModules(tree).map(({ path, module }) => `${path.join(".")}=${module.directory}`)).toEqual([
    "=.",
    "a=m",
    "a.leaf=x",
    "b=m",
    "b.leaf=y",
  ]);
  expect(read).toHaveBeenCalledTimes(4);
  expect(asked.mock.calls.map(([{ name }]) => name)).toEqual(["root"]);
});

test("siblings are resolved at the same time, and keep their order", async () => {
  const waiting = [];
  const resolver = {
    async resolve({ call: { name } }) {
      await new Promise((done) => waiting.push(done) === 2 && waiting.reverse().forEach((release) => release()));
      return { value: { directory: "m", version: `1.0.0-${name}` }, diagnostics: [] };
    },
  };
  const tree = await loadSound(
    { "main.tf": call("a", "", '"x/y/z"') + call("b", "", '"x/y/z"'), "m/main.tf": "" },
    { resolver },
  );
  expect(Array.from(tree.children.values(), ({ version }) => version)).toEqual(["1.0.0-a", "1.0.0-b"]);
});

test("a module that calls itself twice is refused after few steps", async () => {
  const resolver = { resolve: jest.fn(localModules.resolve) };
  const found = await problems(call("a", "", '"./"') + call("b", "", '"./"'), { resolver });
  expect(found).toEqual(["1 Modules nested too deeply"]);
  expect(resolver.resolve.mock.calls.length).toBeLessThan(500);
});

test.each([
  [call("missing"), ["1 Module folder not found"]],
  [call("a", "", '"x/y/z"'), ["1 Module not installed"]],
  [call("a", "", "each.key"), ["2 Value not known early"]],
  [call("a", "", "provider::a::b()"), ["2 Provider function used too early"]],
  [`variable "v" {};${call("a", "", "var.v")}`, ["1 No value for required variable", "3 Value not known early"]],
  [`variable "v" {;default = "./a";sensitive = true;};${call("a", "", "var.v")}`, ["6 Secret value not allowed"]],
  [`variable "v" {;default = "./a";const = false;};${call("a", "", "var.v")}`, ["6 Value not known early"]],
  ['variable "v" {;const = true;}', ["1 No value for required variable"]],
  [
    `locals {;a = local.a;};${call("a", "", "local.a")}`,
    ["2 Circular reference", "2 Value not known early", "5 Value not known early"],
  ],
])("%s draws %j", async (text, expected) => expect(await problems(text)).toEqual(expected));

test("the early scope knows paths and the workspace, and nothing that needs a state", async () => {
  const tree = await loadSound({ "main.tf": `${call("m")}locals {;l = 1;}`, "m/main.tf": "" });
  const inChild = tree.children
    .get("m")
    .module.early.evaluate(expression("[path.module, path.root, path.cwd, tofu.workspace]"), "x");
  expect(plain(inChild.value)).toEqual(["m", ".", "/home/project", "staging"]);
  const { scope } = tree.module.early;
  expect(plain(evaluate(expression("local.l + 1"), scope).value)).toBe(2);
  expect(places(evaluate(expression("a.b.id"), scope).diagnostics)).toEqual(["setting:1 Value not known early"]);
});

test("a chain of 10,000 locals does not overflow the stack", async () => {
  const chain = Array.from({ length: 10_000 }, (_, i) => `l${i + 1} = local.l${i} + 1;`).join("");
  const tree = await loadSound(`locals {;l0 = 0;${chain}}`);
  expect(plain(tree.module.early.evaluate(expression("local.l10000"), "x").value)).toBe(10_000);
});

test("a provider's for_each is evaluated, and an empty block in a child is a proxy", async () => {
  const tree = await loadSound({
    "main.tf": `locals {;zones = { b = 2, a = 1 };};provider "p" {;alias = "z";for_each = local.zones;};${call("m")}`,
    "m/main.tf": 'provider "p" {}',
  });
  const { instances, proxy } = tree.module.providers.get("p.z");
  expect([Array.from(instances, ([key, value]) => [key, plain(value)]), proxy]).toEqual([
    [
      ["a", 1],
      ["b", 2],
    ],
    false,
  ]);
  expect(tree.children.get("m").module.providers.get("p").proxy).toBe(true);
});

const configured = 'provider "p" {;x = 1;};';
const repeated = 'locals {;l = {};};provider "p" {;alias = "z";for_each = local.l;};';
test.each([
  [call("m", "count = 1"), configured, ["3 Module with provider blocks cannot be repeated or delayed"]],
  [
    call("m", "providers = { p = p }") + configured,
    required("p = {}") + configured,
    ["3 Module configures this provider itself"],
  ],
  [call("m"), required("p = { configuration_aliases = [p.a] }"), ["1 Provider is not passed to the module"]],
  [call("m", "providers = { p = p }") + configured, "", ["(3 Provider is not declared)"]],
  [
    call("m", "providers = { p = p }") + configured,
    required('p = { source = "x/p" }'),
    ["3 Passed provider has another source"],
  ],
  [call("m", "providers = { p = p.z }") + repeated, required("p = {}"), ["3 Missing provider instance key"]],
  [call("m", 'providers = { p = p.y["a"] }'), required("p = {}"), ["3 Wrong use of a provider's key"]],
  [
    call("m", "for_each = local.l;providers = { p = p.z[each.key] }") + repeated,
    required("p = {}"),
    ["(3 Provider has the same for_each as its user)"],
  ],
  [call("m") + call("n", "", '"./m"'), 'terraform {;backend "s3" {};}', ["(m/main.tf:2 Backend has no effect here)"]],
  [call("m"), "import {;to = a.b;id = 1;}", ["m/main.tf:1 Import in a called module"]],
  [call("m"), 'terraform {;required_version = "< 1";}', ["m/main.tf:2 Unsupported language version"]],
])("%s calling %s draws %j", async (root, child, expected) => {
  expect(await problems({ "main.tf": root, "m/main.tf": child })).toEqual(expected);
});

test("a call's arguments are checked apart from loading", async () => {
  const child = 'variable "needed" {};variable "shape" {;type = object({});}';
  const { value, diagnostics } = await load({
    "main.tf": call("m", "stray = 1;shape = { a = 1 }"),
    "m/main.tf": child,
  });
  expect(diagnostics).toEqual([]);
  expect(places(checkArguments(value.children.get("m"))).sort()).toEqual([
    "(4 Attribute is not in the variable's type)",
    "1 Missing required argument",
    "3 Unsupported argument",
  ]);
});

test("every provider in use is required, except the built-in one", async () => {
  const tree = await loadSound({
    "main.tf": `${required('a = "~> 1.0"')}resource "terraform_data" "x" {};import {;to = b_c.d;id = 1;};${call("m")}`,
    "m/main.tf": `${required('a = { version = "< 1.5" }')}data "c_d" "e" {}`,
  });
  const found = Array.from(providerRequirements(tree), ([source, all]) => [
    source.split("/")[2],
    all.map((one) => one.constraint),
  ]);
  expect(found).toEqual([
    ["a", ["~> 1.0", "< 1.5"]],
    ["b", []],
    ["c", []],
  ]);
});
