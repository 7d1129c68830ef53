import { loadConfiguration, loadTests, localModules, memoryFiles, providerRequirements } from "../src/index.js";

const early = {
  functions: new Map(),
  workspace: "default",
  cwd: "/",
  variable: () => ({ value: undefined, diagnostics: [] }),
};
const optionsFor = (files) => ({ files: memoryFiles(files), resolver: localModules, early });

test("test files are found in two folders, and a .tofutest file hides its twin", async () => {
  const names = ["b.tftest.hcl", "b.tofutest.hcl", ".c.tftest.hcl", "tests/a.tftest.hcl", "tests/in/d.tftest.hcl"];
  const files = { ...Object.fromEntries(names.map((name) => [name, ""])), "b.tftest.json": '{"run":{"a":{}}}' };
  const { value } = await loadTests(optionsFor(files));
  expect(value.map(({ path }) => path)).toEqual(["b.tftest.json", "b.tofutest.hcl", "tests/a.tftest.hcl"]);
});

test.each([
  ['run "a b" {}', "Invalid run name"],
  ['run "a" {\nmodule {}\n}', "Missing required argument"],
  ['run "a" {\nplan_options {\nmode = refresh-only\nrefresh = false\n}\n}', "Plan options conflict"],
  ['mock_provider "a" {}\nmock_provider "a" {}', "Duplicate mock_provider block"],
  ["override_resource { target = a.b[0] }", "Invalid target"],
  ['mock_provider "a" { source = "./absent" }', "Mock folder not found"],
  ['variable "a" {}\nvariable "a" {}', "Duplicate variable"],
  ["override_module { target = a.b }", "Invalid target"],
  ['override_data {\ntarget = data.a.b\nvalues = "x"\n}', "Not an object"],
])("%s is refused", async (text, summary) => {
  expect((await loadTests(optionsFor({ "a.tftest.hcl": text }))).diagnostics).toMatchObject([{ summary }]);
});

test("tests require their modules' providers and their own blocks', but not their mocks'", async () => {
  const options = optionsFor({
    "m/main.tf": 'resource "inner_thing" "a" {}',
    "a.tftest.hcl": 'provider "real" {}\nmock_provider "fake" {}\nrun "a" {\nmodule { source = "./m" }\n}',
  });
  const required = providerRequirements((await loadConfiguration(options)).value, (await loadTests(options)).value);
  expect([...required.keys()].map((source) => source.split("/").at(-1))).toEqual(["inner", "real"]);
});
