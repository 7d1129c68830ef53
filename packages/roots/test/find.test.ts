import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { Roots } from "../src/index.js";
import { APP, BACKEND, NETWORK, estate, initialized, ok, reads, told } from "./estate.js";

const TREE = {
  "envs/dev": 'module "m" { source = "../../modules/outer" }',
  "envs/prod": "",
  ".hidden/main.tf": BACKEND,
  "modules/outer/main.tf": 'module "m" { source = "../inner" }',
  "modules/inner": "",
  "envs/sample/main.tf": "",
};

test.each([
  [undefined, ["envs/dev", "envs/prod"]],
  [["envs/*"], ["envs/dev", "envs/prod"]],
  [["./envs/prod/", "*/p*"], ["envs/prod"]],
  [["envs/sample"], ["envs/sample"]],
  [["envs/s*"], ["envs/sample"]],
])("with the roots %j, it works on %j", async (roots, names) => {
  expect([...ok(await estate(TREE).roots({ roots }).init()).keys()]).toEqual(names);
});

test.each([
  [{ roots: ["envs/prd"] }, /No such root.*envs\/prod/],
  [{ roots: ["envs"] }, /No such root/],
  [{ roots: [""] }, /No such root/],
  [{ env: { TF_DATA_DIR: "../data" } }, /cannot share a data directory/],
  [{ variables: { size: 1 } }, /no root declares/],
])("%j is refused", async (options, message) => {
  expect(told(await estate(TREE).roots(options).init())).toMatch(message);
});

test("a root that does not parse is an error, with its path from the working directory", async () => {
  const site = await initialized({ network: NETWORK });
  site.write({ "app/main.tf": `resource "a" "b" {\n x = "\n${BACKEND}`, "scrap/main.tf": "}{" });
  const { ok, diagnostics } = await site.roots().plan();
  expect([ok, ...new Set(diagnostics.map(({ root, subject }) => `${root} ${subject.file.name}`))]).toEqual([
    false,
    "app app/main.tf",
  ]);
});

test("a link is found through a module, a variable and a symbolic link, before any state exists", async () => {
  const site = await initialized({
    network: NETWORK,
    app: 'variable "at" {}\nmodule "m" {\n source = "../lookup"\n for_each = toset([var.at])\n at = each.key\n}',
    "app/terraform.tfvars": 'at = "alias"',
    "lookup/main.tf": `variable "at" {}\n${reads("${var.at}", "it")}`,
  });
  symlinkSync("network", join(site.directory, "alias"), "junction");
  expect([...ok(await site.roots().graph())]).toEqual([
    ["network", []],
    ["app", ["network"]],
  ]);
});

test("another workspace of a root's backend is no link", async () => {
  const site = await initialized({ network: NETWORK, app: APP.replace("config =", 'workspace = "other"\nconfig =') });
  expect(ok(await site.roots().graph()).get("app")).toEqual([]);
});

test("a circle, and two roots on one store, are errors that name them", async () => {
  const circle = await initialized({ a: reads("b"), b: reads("a"), c: reads("a") });
  expect(told(await circle.roots().plan())).toMatch(/circle.*\n {2}a reads b .*\n {2}b reads a .*\n\n/);
  const twins = await initialized({ a: "", "b/main.tf": BACKEND.replace("{}", '{ path = "../a/terraform.tfstate" }') });
  expect(told(await twins.roots().plan())).toMatch(/"a" and "b" keep their states in the same place/);
});

test("an option that is not understood is refused", async () => {
  expect(() => new Roots({ directory: ".", root: ["a"] })).toThrow(/options.root is not an option/);
  const site = await initialized({ network: NETWORK });
  for (const options of [
    { targets: ["a.b"] },
    { mode: "destory" },
    { approve: () => "no" },
    { providerParallelism: { clod: 1 } },
  ])
    expect((await site.apply({}, options)).ok).toBe(false);
  expect(site.world.log).toEqual([]);
});
