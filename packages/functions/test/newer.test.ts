import { toPlain } from "@yuba/values";
import { run } from "./scope.js";

// What came after OpenTofu 1.11.5, from its manual and changelogs, since no such release can be recorded here.

test.each([
  ["contains([1, null], null)", true],
  ['contains(["a"], tostring(null))', false],
  ["contains(concat(range(500), [tonumber(null)]), null)", true],
  ['cidrsubnets("fd00::/16", 48, 64)', ["fd00::/64", "fd00:0:0:1::/80"]],
  ['yamldecode("a: &a {x: 1, z: 1}\\nb: &b {x: 2}\\nc: {<<: [*a, *b]}").c', { x: 2, z: 1 }],
  ['convert("true", bool)', true],
  ['core::convert([1, "a"], list(any))', ["1", "a"]],
  ['convert({}, object({ name = optional(string, "x"), size = optional(number) }))', { name: "x", size: null }],
  ["issensitive(convert(sensitive(1), string))", true],
  ["assumenotnull(local.unknown.string) != null", true],
  ["assumenotnull(convert(local.unknown.dynamic, string)) != null", true],
  ['startswith(assumestringprefix(local.unknown.string, "vpc-"), "vpc-")', true],
  ['assumestringprefix("vpc-1", "vpc-")', "vpc-1"],
  ["length(assumenotnull(assumelistlength(local.unknown.list, 2, 2)))", 2],
  ["length(assumesetlengthmin(local.unknown.set, 1)) != 0", true],
  ["length(assumemaplengthmax(local.unknown.map, 3)) > 4", false],
  ["assumelistlengthmin(null, 1)", null],
  ['assumeequal(local.unknown.string, "a")', "a"],
  ['issensitive(assumeequal(sensitive(1), "1"))', false],
])("%s is %j", (source, expected) => {
  const { value, failed } = run(source);
  expect([failed, toPlain(value)]).toEqual([false, expected]);
});

test.each([
  ['cidrsubnets("10.0.0.0/0", 33)', "does not fit"],
  ['yamldecode("<<: [1]")', "a sequence of mappings"],
  ['convert(["a"], list(number))', "at [0]"],
  ['convert(1, "string")', "Invalid type"],
  ["assumenotnull(null)", "not what it was assumed"],
  ["assumenotnull(local.unknown.dynamic)", "give it one with convert"],
  ['assumestringprefix("vp", "vpc-")', "not what it was assumed"],
  ['assumestringprefix("subnet-${local.unknown.string}", "vpc-")', "not what it was assumed"],
  ["assumelistlengthmax([1, 2], 1)", "not what it was assumed"],
  ["assumelistlength(local.unknown.list, 2, 1)", "not what it was assumed"],
  ["assumemaplengthmin({}, -1)", "cannot be negative"],
  ['assumeequal("a", "b")', "differs"],
])("%s fails", (source, reason) => {
  const said = run(source).diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`);
  expect(said.join("\n")).toContain(reason);
});

test("a failed conversion does not name a secret's key", () => {
  const [{ detail }] = run('convert(sensitive({ hunter2 = "a" }), map(number))').diagnostics;
  expect(detail).not.toContain("hunter2");
});
