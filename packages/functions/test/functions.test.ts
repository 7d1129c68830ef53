import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { callFunction } from "@yuba/hcl";
import { fromPlain, hasMark, stringValue, stringifyJson, toPlain } from "@yuba/values";
import { createFunctions, functionSignatures, isTypeDescription, typeFunction } from "../src/index.js";
import { memoryFiles, run } from "./scope.js";

const plain = (source, options?) => {
  const { value, diagnostics } = run(source, options);
  expect(diagnostics).toEqual([]);
  return toPlain(value);
};
const complaint = (source, files = {}) =>
  run(source, { files: memoryFiles(files), impure: "call" })
    .diagnostics.map(({ summary, detail, subject, values }) =>
      JSON.stringify([summary, detail, subject?.file.name, values]),
    )
    .join("\n");

test("there are 134 functions, each under core:: too, with a signature", () => {
  const signatures = JSON.parse(
    stringifyJson(functionSignatures(createFunctions({ baseDirectory: "/", impure: "call" }))),
  );
  expect(Object.keys(signatures)).toHaveLength(268);
  expect(signatures["core::format"]).toMatchObject({
    return_type: "string",
    parameters: [{ name: "format", type: "string" }],
    variadic_parameter: { name: "args", is_nullable: true, type: "dynamic" },
  });
  expect(signatures.toset.return_type).toEqual(["set", "dynamic"]);
});

test.each([
  ["merge(true ? null : {a = 1})", {}],
  ['yamldecode("a: &a {b: 1}\\nc:\\n  !!merge <<: *a").c', { b: 1 }],
  ['nonsensitive(templatestring("$${a}", sensitive({a = "x"})))', "x"],
  ['issensitive(templatestring("a", sensitive({})))', true],
  ["issensitive({a = sensitive(1)} != null)", false],
  ["issensitive(null == tolist([sensitive(1)]))", false],
  ["issensitive(sensitive({}) != null)", true],
  ["ceil(log(1e-320, 10))", -320],
  ['jsondecode("{\\"e\\\\u0301\\": 1}")', { é: 1 }],
])("%s does not share OpenTofu's fault", (source, result) => expect(plain(source)).toEqual(result));

test.each([
  'lookup({}, sensitive("hunter2"))',
  'lookup(tomap({a = 1}), sensitive("hunter2"))',
  'tonumber(sensitive("hunter2"))',
  "tomap(sensitive({hunter2 = [1], a = 1}))",
  'lookup(tomap({a = tomap({b = 1})}), "a", sensitive({hunter2 = "x"}))',
  'file(sensitive("hunter2"))',
  'filemd5(sensitive("hunter2"))',
  'templatefile(sensitive("hunter2.tftpl"), {})',
  'templatestring(sensitive("$${hunter2}"), {})',
  'templatestring(sensitive("$${hunter2("), {})',
  'templatestring("$${a + 1}", {a = sensitive("hunter2")})',
  'regex(sensitive("hunter2("), "")',
  'jsondecode(sensitive("hunter2"))',
  "jsonencode(sensitive({hunter2 = 1/0}))",
  'yamldecode(sensitive("a: *hunter2"))',
  'csvdecode(sensitive("hunter2,hunter2"))',
  'textencodebase64("", sensitive("hunter2"))',
  'try(file(sensitive("hunter2")))',
  'rsadecrypt("", "hunter2")',
])("the error of %s has no secret in it", (source) => {
  const said = complaint(source, { "hunter2.tftpl": "${1 +}" });
  expect(said).not.toBe("");
  expect(said).not.toContain("hunter2");
});

const bomb = [
  "a0: &a0 [x]",
  ...Array.from({ length: 10 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(10)}]`),
].join("\n");
const chain = ["a0: &a0 x", ...Array.from({ length: 1100 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}]`)].join("\n");

test.each([
  ["range(1e9)", "", "more than 1024 elements"],
  ["setproduct(range(1000), range(1000), range(1000))", "", "more than 2000000 elements"],
  ['templatefile("f", {})', '${templatefile("f", {})}', "more than 128 deep"],
  ['templatefile("f", {})', '${try(templatefile("f", {}), templatefile("f", {}))}', "more than 128 deep"],
  ['yamldecode(file("f"))', bomb, "aliases stand for more than"],
  ['yamldecode(file("f"))', chain, "nested more than 1000 deep"],
  ['yamldecode(file("f"))', "[".repeat(100_000), "nested more than 1000 deep"],
  ['jsondecode(file("f"))', "[".repeat(100_000), "nested more than 1000 deep"],
  ['fileset(".", file("f"))', "{a,b}".repeat(40), "more than 10000 patterns"],
  ['format("%999999999d", 1)', "", "width or precision"],
  ['indent(1e10, "\\n")', "", "too large"],
  ['jsondecode(file("f"))', '{\n  "a": 1,\n}', "line 3, column 1"],
  ['jsondecode(file("f"))', "\ufeff{}", "byte order mark"],
  ['yamldecode(file("f"))', "a:\n\tb: 1", "line 2, column 1: indent with spaces"],
  ['templatefile("f", {name = 1})', "${nmae}", "f:1,3-7. Did you mean"],
])("%s is refused clearly (%#)", (source, f, words) => expect(complaint(source, { f })).toContain(words));

test("a table works again after a template has recursed too far", () => {
  const files = memoryFiles({ loop: '${templatefile("loop", {})}', fine: "ok" });
  expect(plain('try(templatefile("loop", {}), templatefile("fine", {}))', { files })).toBe("ok");
});

test("a pattern that would backtrack for ever is answered", () => {
  expect(plain(`regexall("(a+)+b|!", "${"a".repeat(5000)}!")`)).toEqual([[null]]);
  expect(plain(`regexall("a*a*a*a*a*a*b", "${"a".repeat(5000)}")`)).toEqual([]);
});

test("templates ask `extra` for functions first", () => {
  const uuid = { parameters: [], returnType: stringValue("").type, call: () => stringValue("same") };
  expect(
    plain('templatestring("$${upper(uuid())}", {})', { extra: (name) => (name === "uuid" ? uuid : undefined) }),
  ).toBe("SAME");
});

test("plantimestamp is unknown until there is a plan", () => {
  expect(run("plantimestamp()", { planTimestamp: undefined }).value.kind).toBe("unknown");
});

test("files come from the disk by default, through links, under a directory with any name", () => {
  const baseDirectory = mkdtempSync(join(tmpdir(), "yuba [x] "));
  try {
    mkdirSync(join(baseDirectory, "real"));
    writeFileSync(join(baseDirectory, "real", "é.txt"), "text");
    symlinkSync("real", join(baseDirectory, "link"));
    const options = { baseDirectory, homeDirectory: baseDirectory, files: undefined };
    expect(plain('[fileset(".", "**/*.txt"), file("~/link/é.txt"), fileexists("none")]', options)).toEqual([
      ["link/é.txt", "real/é.txt"],
      "text",
      false,
    ]);
    expect(run('file("real")', options).diagnostics[0].detail).toContain("it is a directory");
    expect(hasMark(run('file(sensitive("real/é.txt"))', options).value, "sensitive")).toBe(true);
  } finally {
    rmSync(baseDirectory, { recursive: true });
  }
});

test("the console can tell a type's description from a string", () => {
  const description = callFunction(typeFunction, [fromPlain({ a: [1, null], "b c": {} })]);
  expect(toPlain(description)).toBe(
    'object({\n    a: tuple([\n        number,\n        dynamic,\n    ]),\n    "b c": object({}),\n})',
  );
  expect([isTypeDescription(description), isTypeDescription(stringValue("string"))]).toEqual([true, false]);
});
