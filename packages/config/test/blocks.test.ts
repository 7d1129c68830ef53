import { rangeText } from "@yuba/diagnostics";
import { justAttributes } from "@yuba/hcl";
import { formatPath } from "@yuba/values";
import { loadSound, plain, problems } from "./support.js";

const resource = (inside) => `resource "a" "b" {;${inside};}`;
const lifecycle = (inside) => resource(`lifecycle {;${inside};}`);
const required = (inside) => `terraform {;required_providers {;${inside};};}`;

test.each([
  ['variable "count" {}', "1 Invalid variable name"],
  ['variable "a" {};variable "a" {}', "2 Duplicate variable"],
  ['variable "a" {;type = "string";}', "2 Invalid quoted type constraint"],
  ['variable "a" {;type = number;default = "x";}', "3 Default does not suit the variable"],
  ['variable "a" {;nullable = false;default = null;}', "3 Default does not suit the variable"],
  ['variable "a" {;type = object({});default = { b = 1 };}', "(3 Attribute is not in the variable's type)"],
  ['variable "a" {;sensitive = "very";}', "2 Unsuitable value"],
  ['variable "a" {;validation {;condition = var.b;error_message = "";};}', "3 Validation does not test its variable"],
  ['output "a" {;value = 1;deprecated = " ";}', "3 Empty deprecation message"],
  ['output "a" {;value = 1;postcondition {};}', "3 Postcondition on an output"],
  ['resource "a" "1b" {}', "1 Invalid resource name"],
  ['resource "_a" "b" {}', "1 Unsuitable name for a provider"],
  [resource("for_each = {};count = 1"), '2 "count" and "for_each" cannot go together'],
  [resource("locals {}"), "2 Reserved block type"],
  [resource("_ {};_ {}"), "3 Duplicate _ block"],
  [resource('depends_on = ["a.c"]'), "(2 Quoted references are deprecated)"],
  [resource("depends_on = [a.c[var.i]]"), "2 Invalid expression"],
  [resource("provider = a[var.key]"), "2 Not a reference to a provider"],
  [resource('provisioner "x" {;when = destroy;command = var.a;}'), "4 Not available while destroying"],
  [
    resource('provisioner "x" {;when = destroy;command = provider::a::f();}'),
    "4 Provider function in destroy provisioner",
  ],
  [resource('provisioner "x" {;when = later;}'), '3 Invalid "when" keyword'],
  [lifecycle('ignore_changes = ["*"]'), "3 Star in ignore_changes"],
  [lifecycle("replace_triggered_by = [var.a]"), "3 Invalid replace_triggered_by expression"],
  [lifecycle('prevent_destroy = "never"'), "3 Unsuitable value"],
  [lifecycle('precondition {;condition = a.b.ok;error_message = "";}'), "4 Invalid reference in condition"],
  [lifecycle('postcondition {;condition = true;error_message = "";}'), "4 Condition never changes"],
  ['data "a" "b" {;lifecycle {;ignore_changes = all;};}', "3 Invalid lifecycle argument"],
  ['ephemeral "a" "b" {;connection {};}', "2 Invalid block in ephemeral resource"],
  ['check "a" {}', "1 No assertion"],
  ['provider "A" {}', "1 Unsuitable name for a provider"],
  ['provider "a" {;for_each = {};}', '2 Alias required with "for_each"'],
  ['provider "a" {;alias = "b";for_each = ["c"];}', "3 Invalid for_each argument"],
  ['provider "a" {;version = "1.0";}', "(2 Version constraints in provider blocks are deprecated)"],
  [required('a = { region = "x" }'), "3 Invalid required_providers entry"],
  [required('a = { source = "x/y/z/w" }'), "3 Invalid provider source"],
  [required('a = "v1.0"'), "3 Invalid version constraint"],
  [required("a = { configuration_aliases = [b.c] }"), "3 Invalid entry in configuration_aliases"],
  [required('a = { source = "x/y" };b = { source = "x/y" }'), "(4 Provider has two local names)"],
  ['terraform {;required_version = "< 1.0";}', "2 Unsupported language version"],
  ['terraform {;required_version = ">= 1.0.0-beta";}', "2 Invalid version constraint"],
  ["terraform {;experiments = [];}", "2 Module uses experimental features"],
  ['terraform {;backend "a" {};cloud {};}', "2 Both a backend and a cloud block"],
  ['terraform {;encryption {;method "a" "b" {};method "a" "b" {};};}', "2 Duplicate method"],
  ['language {;compatible_with {;opentofu = ">= 9";};}', "3 Unsupported language version"],
  ["language {;edition = TF2021;}", "2 Unknown edition of the language"],
  ["moved {;from = a.b;to = module.c;}", '1 Invalid "moved" block'],
  ["removed {;from = a.b[0];}", "2 Invalid address"],
  ["removed {;from = a.b;}", "(1 Missing lifecycle in removed block)"],
  ["import {;to = a.b;}", "1 Missing required argument"],
  ["import {;to = a.b;id = 1;identity = {};}", "3 Import has both id and identity"],
  ["import {;to = a.b;id = 1;};import {;to = a.b;id = 2;}", "5 Duplicate import"],
  [`import {;to = a.b;id = 1;provider = a.c;};${resource("")}`, "4 Wrong provider for this import"],
  ['module "a" {;source = "./a";version = "1.0";}', "2 Invalid module source"],
])("%s draws %s", async (text, expected) => expect(await problems(text)).toEqual([expected]));

test.each([
  ["1.11.5", true],
  ["~> 1.11.0", true],
  [">= 1.12, < 1.13", true],
  [">= 1.13", true],
  ["< 1.11.5", false],
  ["> 1.13.0", false],
])("whether a release that Yuba stands in for meets %s", async (constraint, met) => {
  const found = await problems(`terraform {;required_version = "${constraint}";}`);
  expect(found).toEqual(met ? [] : ["2 Unsupported language version"]);
});

test("mistakes in different blocks and files come at once", async () => {
  expect(await problems({ "main.tf": 'variable "1" {};check "a" {}', "other.tf": 'provider "A" {}' })).toHaveLength(3);
});

test("a resource's meta-arguments are parted from its body, except those in `_`", async () => {
  const { module } = await loadSound(
    resource(`count = 2;name = 1;provider = null.east;_ {;count = 3;};lifecycle {
      create_before_destroy = true;prevent_destroy = var.live;destroy = false;ignore_changes = [tags["a"], "ami"];}`),
  );
  const found = module.resources.get("a.b");
  expect(found).toMatchObject({
    repetition: { kind: "count" },
    provider: { name: "null", alias: "east" },
    providerSource: "registry.opentofu.org/hashicorp/null",
    createBeforeDestroy: true,
    destroy: false,
  });
  expect(rangeText(found.preventDestroy.range)).toBe("var.live");
  expect(found.ignoreChanges.map(({ path }) => formatPath(path))).toEqual(['.tags["a"]', ".ami"]);
  expect([...justAttributes(found.body).value.keys()]).toEqual(["name", "count"]);
});

test("an import's keys stay expressions", async () => {
  const { module } = await loadSound(
    'import {;for_each = var.a;to = module.m["x"].module.n.a.b[each.key];identity = {};}',
  );
  const { to } = module.imports[0];
  expect(to.module.map(({ name, key }) => [name, key && plain(key.value)])).toEqual([
    ["m", "x"],
    ["n", undefined],
  ]);
  expect([to.resource, rangeText(to.key.range)]).toEqual([{ mode: "managed", type: "a", name: "b" }, "each.key"]);
});

test("in JSON, references in strings become expressions that point into the file", async () => {
  const { module } = await loadSound({
    "main.tf.json": JSON.stringify({
      provider: { a: { alias: "z", for_each: { one: 1 } } },
      resource: { a: { b: { provider: "a.z[each.key]", lifecycle: { replace_triggered_by: ["a.c[each.key]"] } } } },
    }),
  });
  const { provider, replaceTriggeredBy } = module.resources.get("a.b");
  expect([rangeText(provider.key.range), rangeText(replaceTriggeredBy[0].range)]).toEqual([
    "each.key",
    "a.c[each.key]",
  ]);
  expect(replaceTriggeredBy[0].kind).toBe("access");
});

test("the language block of 1.12 is read", async () => {
  const text = 'language {;edition = tofu2024;experiments = [];compatible_with {;opentofu = ">= 1.12";other = 1;};}';
  expect(await problems(text)).toEqual([]);
});
