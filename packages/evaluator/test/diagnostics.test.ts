import { blueprintOf, call, condition, evaluateAll, lifecycle, output, resource } from "./host.js";

const variable = (...lines) => `variable "v" {\n${lines.join("\n")}\n}\n`;
const check = (test) => `check "c" {\n${condition("assert", test)}\n}`;
const MANY = 'provider "t" {\nalias = "many"\nfor_each = { x = 1 }\n}\n';

test.each([
  ["Undeclared local value", output("local.x")],
  ["Undeclared resource", output("t.x")],
  ["Undeclared module", output("module.x")],
  ["Undeclared provider", output("provider::x::y()")],
  ['Misplaced "self"', output("self.id")],
  ['Unknown attribute of "path"', output("path.x")],
  ["Unsupported attribute", resource("a") + output("t.a.x")],
  ["Instance key needed", resource("a", "count = 1") + output("t.a.id")],
  ["Resource has no keys", resource("a") + output("t.a[0]")],
  ["Invalid depends_on reference", resource("a") + resource("b", "depends_on = [t.a.id]")],
  ["Invalid resource type", 'resource "t_x" "a" {}'],
  ["Invalid count argument", resource("a", "count = 1.5")],
  ["Invalid count argument", resource("a", "count = null")],
  ["Invalid for_each argument", resource("a", "for_each = null")],
  ["Invalid for_each argument", resource("a", 'for_each = toset(["a", null])')],
  ["Invalid for_each argument", resource("late") + resource("a", "for_each = toset([t.late.id])")],
  ["Invalid enabled argument", resource("a", lifecycle("enabled = sensitive(true)"))],
  ["No such provider instance", MANY + resource("a", 'provider = t.many["y"]')],
  ["Output would show a secret", output("[sensitive(1)]")],
  ["Output would show a secret", call() + output("module.m.o"), output("1", "sensitive = true")],
  ["Output would show a secret", variable("default = 1", "sensitive = true") + output("var.v")],
  ["Value does not suit the output", output('["web"]', "type = list(number)")],
  ["Output is not ephemeral", output("terraform.applying")],
  ["Variable is not ephemeral", call("v = terraform.applying"), variable()],
  ["Condition is not a bool", resource("a", lifecycle(condition("precondition", "path.cwd")))],
])("%s: %s", async (summary, main, child = "") => {
  const { diagnostics } = await evaluateAll(main, child);
  expect(diagnostics).toMatchObject([
    { severity: "error", code: "invalid-input", summary, subject: expect.anything() },
  ]);
});

test.each([
  ["Local refers to itself", "locals { x = local.x }"],
  ["Provider alias is not configured", resource("a", "provider = t.absent")],
])("analysis finds: %s", async (summary, main) => {
  expect((await blueprintOf(main)).diagnostics).toMatchObject([{ severity: "error", summary }]);
});

const failing = resource("a", lifecycle(condition("postcondition", 'self.id == ""')));

test.each(
  [
    [failing, {}, ["error condition"]],
    [failing, { conditions: "warning" }, ["warning condition"]],
    [failing, { conditions: "skip" }, []],
    [failing, { phase: "validate" }, []],
    [resource("late", lifecycle(condition("postcondition", 'self.id == ""'))), {}, []],
    [output("1", condition("precondition", 'path.cwd == ""')), {}, ["error condition"]],
    [variable("default = 1", condition("validation", "var.v > 1")), {}, ["error condition"]],
    [check('path.cwd == ""'), {}, ["warning assertion"]],
    [resource("late") + check('t.late.id == ""'), {}, ["warning assertion-unknown"]],
    [resource("late") + resource("a", "count = length(t.late.id)"), { phase: "validate" }, []],
    [resource("a", "count = 0", "in = local.absent"), { phase: "validate" }, ["error invalid-input"]],
    [call("v = 1"), {}, ["warning deprecated"], variable('deprecated = "Old."')],
    [call() + output("module.m.o"), {}, ["warning deprecated"], output("1", 'deprecated = "Old."')],
  ].map(([main, options, expected, child = ""]) => [main, options, expected, child]),
)("%s with %j gives %j", async (main, options, expected, child) => {
  const { diagnostics } = await evaluateAll(main, child, options);
  expect(diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual(expected);
});

test("a failed condition shows no secret", async () => {
  const main =
    variable('default = "hunter2"', "sensitive = true") +
    resource("a", lifecycle(condition("precondition", 'var.v == ""', "var.v")));
  const { diagnostics, checks } = await evaluateAll(main);
  expect(diagnostics.map(({ summary }) => summary)).toEqual([
    "Error message is sensitive",
    "Resource precondition failed",
  ]);
  expect(JSON.stringify([diagnostics.map(({ detail, values }) => [detail, values]), checks.results()])).not.toContain(
    "hunter2",
  );
});

test.each([
  [false, ["Deprecated attribute"]],
  [true, []],
])("with ignore_nested_deprecations = %p a module's own use warns of %j", async (ignore, expected) => {
  const { diagnostics } = await evaluateAll(
    call(`ignore_nested_deprecations = ${ignore}`),
    resource("a") + output("try(t.a.old, 0)"),
  );
  expect(diagnostics.map(({ summary }) => summary)).toEqual(expected);
});
