import { evaluate, parseExpression } from "@yuba/hcl";
import { mark, nullValue, stringValue } from "@yuba/values";
import { automaticVariableFiles, finalVariableValue, resolveVariables } from "../src/index.js";
import { filesOf, load, loadSound, places, plain } from "./support.js";

let declared;
beforeAll(async () => {
  const { module } = await loadSound(`variable "text" {}
    variable "list" { type = list(number) }
    variable "token" {;type = map(number);sensitive = true;}
    variable "firm" {;nullable = false;default = "d";}
    variable "strict" { nullable = false }
    variable "shape" { type = object({ a = optional(number, 1), b = optional(string) }) }`);
  declared = module.variables;
});

const file = (filename, text) => ({ kind: "file", filename, content: Buffer.from(text), automatic: false });
const flag = (name, text) => ({ kind: "flag", name, text });
const value = (text) => evaluate(parseExpression(text, "value").value).value;

test.each([
  [[flag("text", "[1]")], { text: "[1]" }],
  [[flag("list", "[1]")], { list: [1] }],
  [[flag("list", "[broken"), file("a.tfvars", "list = [2]")], { list: [2] }],
  [[file("a.tfvars", "text = 1"), { kind: "value", name: "text", value: stringValue("v") }], { text: "v" }],
  [[file("a.tfvars.json", '{"text": "${x}"}')], { text: "${x}" }],
  [[file("/dev/fd/63", ' {"text": 1}')], { text: 1 }],
  [[{ kind: "environment", name: "stray", text: "1" }], {}],
])("case %# gives its last value", (sources, expected) => {
  const { value: given, diagnostics } = resolveVariables(declared, sources);
  expect(diagnostics).toEqual([]);
  expect(Object.fromEntries(Array.from(given, ([name, one]) => [name, plain(one.value)]))).toEqual(expected);
});

test.each([
  [flag("txet", "1"), ["Variable is not declared"]],
  [
    file("a.tfvars", "a = 1\nb = 1\nc = 1\nd = 1"),
    ["(Variable is not declared)", "(Variable is not declared)", "(More variables are not declared)"],
  ],
  [file("a.tfvars", '\nvariable "text" {}'), ["a.tfvars:2 Variable declaration in a variables file"]],
])("case %# is reported", (source, expected) => {
  expect(places(resolveVariables(declared, [source]).diagnostics)).toEqual(expected);
});

test.each([
  flag("token", "hunter2"),
  flag("token", "{ a = 1 hunter2"),
  file("a.tfvars", "token = hunter2()"),
  file("a.tfvars", 'token = "x" hunter2'),
  file("a.tfvars", "token {\n}\nhunter2"),
  file("a.tfvars.json", '{"token": hunter2}'),
])("an error in a secret's text shows none of it (%#)", (source) => {
  const { diagnostics } = resolveVariables(declared, [source]);
  expect(diagnostics.length).toBeGreaterThan(0);
  expect(diagnostics.every(({ hideSource }) => hideSource)).toBe(true);
  expect(JSON.stringify(diagnostics)).not.toContain("hunter2");
});

test("a secret's keys and default stay out of errors", async () => {
  const { diagnostics } = finalVariableValue(declared.get("token"), value('{ hunter2 = "x" }'));
  expect(places(diagnostics)).toEqual(["3 Value does not suit the variable"]);
  expect(diagnostics[0].detail).not.toContain("hunter2");
  const loaded = await load('variable "a" {;type = number;sensitive = true;default = "hunter2";}');
  expect(loaded.diagnostics[0].hideSource).toBe(true);
});

test("automatic files come in OpenTofu's order", async () => {
  const names = ["b.auto.tfvars", "a.auto.tfvars.json", "terraform.tfvars.json", "terraform.tfvars", "other.tfvars"];
  const found = await automaticVariableFiles(filesOf(Object.fromEntries(names.map((name) => [name, ""]))));
  expect(found.map(({ filename }) => filename)).toEqual(names.slice(0, 4).reverse());
});

test.each([
  ["list", '["1"]', [1]],
  ["list", "null", null],
  ["firm", undefined, "d"],
  ["firm", "null", "d"],
  ["shape", "{}", { a: 1, b: null }],
  ["shape", "null", null],
])("%s given %s is %j", (name, given, expected) => {
  const final = finalVariableValue(declared.get(name), given && value(given));
  expect([plain(final.value), final.diagnostics]).toEqual([expected, []]);
});

test("a missing or null required value is an error", () => {
  expect(finalVariableValue(declared.get("text"), undefined).diagnostics[0].summary).toBe(
    "No value for required variable",
  );
  expect(finalVariableValue(declared.get("strict"), nullValue()).diagnostics[0].summary).toBe(
    "Variable cannot be null",
  );
});

test("marks are kept and none is added", () => {
  expect(finalVariableValue(declared.get("shape"), mark(value("{}"), "ephemeral")).value.marks).toEqual(["ephemeral"]);
  expect(finalVariableValue(declared.get("token"), value("{}")).value.containsMarks).toBe(false);
});
