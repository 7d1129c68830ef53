import { junitXml } from "../src/index.js";
import { BOOK, holds, run, tested } from "./project.js";

const PLAN = "command = plan";
const EMPTY = 'variables { title = "" }';
const mock = (defaults) => `mock_provider "shelf" {\nmock_resource "shelf_book" { defaults = ${defaults} }\n}\n`;
const override = (target, values) => `override_resource {\ntarget = ${target}\nvalues = ${values}\n}\n`;
const book = (text, options = {}) => tested({ "main.tf": BOOK, "a.tftest.hcl": text }, options);

test.each([
  [run("a", holds('output.id == "real-a"')), "pass", []],
  [run("a", holds('output.id == "x"')) + run("b"), "fail pass", ["Test assertion failed"]],
  [run("a", PLAN, holds('shelf_book.it.id != ""')) + run("b"), "error skip", ["Unknown condition"]],
  [run("a", holds("local.absent")), "error", ["Undeclared local value"]],
  [run("a", PLAN, EMPTY, "expect_failures = [var.title]"), "pass", []],
  [run("a", PLAN, "expect_failures = [var.title]"), "error", ["Expected failure did not happen"]],
  [
    run("a", EMPTY, "expect_failures = [var.title]"),
    "error",
    ["Invalid value for variable", "Expected failure came too early"],
  ],
  [run("a", "expect_failures = [local.a]"), "error", ["This cannot be expected to fail"]],
  [run("a", "providers = { shelf = shelf.absent }"), "error", ["Missing provider definition"]],
  [
    run("a") + run("b") + run("c", "variables { title = run.a.id }", holds('output.id == "real-real-a"')),
    "pass pass pass",
    [],
  ],
  [mock('{ title = "x" }') + run("a"), "error", ["Invalid mock or override"]],
  [mock("{ id = [] }") + run("a"), "error", ["Invalid mock or override"]],
  [run("a", override("shelf_book.other", "{}")), "error", ["Override target not found"]],
])("%s gives %s", async (text, statuses, summaries) => {
  expect(await book(text)).toMatchObject({ statuses, summaries });
});

test.each([
  [mock("{}") + run("a", PLAN, holds('can(regex("^[a-z]{10}$", output.id))'))],
  [mock('{ id = "x" }') + run("a", holds('output.id == "x"'))],
  [mock('tomap({ id = "x" })') + run("a", holds('output.id == "x"'))],
  [mock('{ id = upper("x") }') + run("a", holds('output.id == "X"'))],
  [override("shelf_book.it", "{ id = uuid() }") + run("a", holds("length(output.id) == 36"))],
  [mock('{ id = "x" }') + override("shelf_book.it", '{ id = "y" }') + run("a", holds('output.id == "y"'))],
  [run("a", override("shelf_book.it", '{ id = "y" }'), holds('output.id == "y"'))],
])("%s touches nothing", async (text) => {
  expect(await book(text)).toMatchObject({ statuses: "pass", calls: [] });
});

test.each([
  ["", "from-file"],
  ['mock_resource "shelf_book" { defaults = { id = "inline" } }', "inline"],
])("a mock takes its source's files, and its own blocks win: %s", async (inline, id) => {
  const outcome = await tested({
    "main.tf": BOOK,
    "mocks/a.tfmock.hcl": 'mock_resource "shelf_book" { defaults = { id = "from-file" } }',
    "mocks/notes.txt": "{",
    "tests/a.tftest.hcl": `mock_provider "shelf" {\nsource = "./mocks"\n${inline}\n}\n${run("a", holds(`output.id == "${id}"`))}`,
  });
  expect(outcome).toMatchObject({ statuses: "pass", calls: [] });
});

test.each([
  ['variable "title" { default = "b" }', {}, 'output.id == "real-b"', "pass"],
  ['variable "title" { default = "b" }', { title: "c" }, 'output.id == "real-c"', "pass"],
  ['variable "title" {\ndefault = "b"\nsensitive = true\n}', {}, "issensitive(var.title)", "pass"],
  ['variable "n" { type = list(number) }', { n: ["1"] }, "var.n[0] == 1", "pass"],
  ['variable "n" { type = list(number) }', { n: "x" }, "var.n[0] == 1", "error"],
  ['variable "n" {}', {}, "var.n == 1", "error"],
])("a test file's %s, given %j", async (block, variables, condition, statuses) => {
  expect(await book(`${block}\n${run("a", holds(condition))}`, { variables })).toMatchObject({ statuses });
});

test("a mock's value that is not known yet is refused", async () => {
  const { diagnostics } = await book(mock("{ id = plantimestamp() }") + run("a"));
  expect(diagnostics).toMatchObject([{ summary: "Value not known early" }]);
});

test("an overridden module makes nothing, and an override stays in its own file", async () => {
  const result = await tested({
    "main.tf": 'module "m" { source = "./m" }',
    "m/main.tf": BOOK,
    "a.tftest.hcl": `override_module {\ntarget = module.m\noutputs = { id = "x" }\n}\n${run("a", holds('module.m.id == "x"'))}`,
    "b.tftest.hcl": run("b", holds('module.m.id == "real-a"')),
  });
  expect(result).toMatchObject({ statuses: "pass pass", calls: ["create a", "delete a"] });
});

test("a provider block sees an earlier run's outputs, and the last state to be used is destroyed first", async () => {
  const setup = run("setup", 'module { source = "./m" }', "providers = { shelf = shelf.plain }");
  const providers = 'provider "shelf" { prefix = "${run.setup.id}/" }\nprovider "shelf" { alias = "plain" }\n';
  const { calls } = await tested({
    "main.tf": BOOK,
    "m/main.tf": BOOK,
    "a.tftest.hcl": providers + setup + run("main", 'variables { title = "b" }'),
  });
  expect(calls).toEqual(["create a", "create real-a/b", "delete b", "delete a"]);
});

test("an assertion sees the local that the run used", async () => {
  const { statuses } = await tested({
    "main.tf": 'locals { id = uuid() }\nresource "shelf_book" "it" { title = local.id }',
    "a.tftest.hcl": run("a", holds("shelf_book.it.title == local.id")),
  });
  expect(statuses).toBe("pass");
});

test("a run's variables beat the file's, and those the test directory's, and those the engine's", async () => {
  const files = {
    "main.tf": BOOK,
    "tests/terraform.tfvars": 'title = "directory"',
    "tests/a.tftest.hcl": `variables { title = "file" }\n${run("a", 'variables { title = "run" }')}${run("b")}`,
    "tests/b.tftest.hcl": run("c"),
  };
  const { calls } = await tested(files, { variables: { title: "engine" } });
  expect(calls.filter((call) => call.startsWith("create"))).toEqual(["create run", "create file", "create directory"]);
});

test("a malformed file stops every run, and a filter that matches nothing is warned of", async () => {
  const broken = await tested({ "main.tf": BOOK, "a.tftest.hcl": run("a"), "b.tftest.hcl": run("b", "command = x") });
  expect(broken).toMatchObject({ ok: false, calls: [], diagnostics: [{ summary: 'Invalid "command" keyword' }] });
  const filtered = await book(run("a"), { filter: ["b.tftest.hcl"] });
  expect(filtered).toMatchObject({ ok: true, runs: [], diagnostics: [{ summary: "Unknown test file" }] });
});

test("the JUnit report counts each status, and holds users' text as text and no secret", async () => {
  const { value } = await tested(
    {
      "main.tf": 'variable "secret" { sensitive = true }',
      '<&">.tftest.hcl':
        run("passes") +
        run(
          "fails",
          holds('path.root == ""', '"]]></failure>\\u0001 & \\""'),
          holds('var.secret == ""', "var.secret"),
        ) +
        run("errs", holds("local.absent")) +
        run("skipped"),
    },
    { variables: { secret: "hunter2" } },
  );
  const xml = junitXml(value);
  expect(xml).toContain(
    '<testsuite name="&#60;&#38;&#34;&#62;.tftest.hcl" tests="4" failures="1" errors="1" skipped="1"',
  );
  expect(xml).toContain('<failure message="]]&#62;&#60;/failure&#62;\ufffd &#38; &#34;">');
  expect(xml.match(/<\/failure>/g)).toHaveLength(1);
  expect(xml).not.toContain("\u0001");
  expect(xml).not.toContain("hunter2");
});

test("runs with different state keys have different states", async () => {
  const other = run("b", 'state_key = "other"', "parallel = true", 'variables { title = "b" }');
  const { calls } = await book(`test { parallel = true }\n${run("a")}${other}${run("c", 'state_key = ""')}`);
  expect(calls).toEqual(["create a", "create b", "delete a", "delete b"]);
});

test("override_during is taken wherever a stand-in is declared", async () => {
  const text =
    'mock_provider "shelf" {\noverride_during = plan\nmock_resource "shelf_book" {\noverride_during = plan\ndefaults = { id = "x" }\n}\n}\n';
  expect((await book(text + run("a", PLAN, holds('output.id == "x"')))).statuses).toBe("pass");
});
