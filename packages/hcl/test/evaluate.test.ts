import { DiagnosticError, error } from "@yuba/diagnostics";
import { formatNumber, fromPlain, mark, toPlain } from "@yuba/values";
import { applySteps, asTraversal, callFunction, createScope, evaluate, format, references } from "../src/index.js";
import { brief, clean, expression, plain, run, scope, SECRET, valueOf } from "./support.js";

test.each([
  ["1 + 2 * 3 - 4 % 3", 6],
  ['"2" * n', 4],
  ["!true || 1 < 2 && 2 == 2", true],
  ["false && user.nope", false],
  ["user.nope || true", true],
  ['true ? 1 : "a"', "1"],
  ["true ? 1 : user.nope", 1],
  ['"${n}"', 2],
  ["list.1", "b"],
  ["[user, user][*].tags.team", ["core", "core"]],
  ["[user].*.name[0]", "Ada"],
  ["null[*]", []],
  ["{(n) = 1, n = 2, null: 3}", { 2: 1, n: 2, null: 3 }],
  ["[for i, v in list : upper(v) if i > 0]", ["B"]],
  ["{for v in [1, 2, 3] : v % 2 => v...}", { 0: [2], 1: [1, 3] }],
  ['upper(["a"]...)', "A"],
  ["first(user.nope, n)", 2],
  ['"a-${later}" == "b"', false],
  ['(later == "" ? 1 : 2) > 0', true],
])("%s is %j", (text, value) => expect(valueOf(text)).toEqual(value));

test.each([
  "upper(secret)",
  '"a${secret}"',
  "true ? 1 : secret",
  "secrets[0]",
  "[for s in secrets : 1]",
  "{(secret) = 1}",
  `{"${SECRET}" = 1}[secret]`,
])("%s is sensitive", (text) => expect(clean(run(text)).marks).toEqual(["sensitive"]));

test("JSON strings are templates only in a scope, and numbers keep every digit", () => {
  const source = expression('{"${n}": ["${n + 1}", "$${n}"]}', "json");
  expect(plain(source)).toEqual({ 2: [3, "${n}"] });
  expect(toPlain(clean(evaluate(source)))).toEqual({ "${n}": ["${n + 1}", "$${n}"] });
  expect(formatNumber(clean(evaluate(expression("12345678901234567890.1", "json"))).value)).toBe(
    "12345678901234567890.1",
  );
});

test.each([
  ["usr", "1,1-4 Unknown variable", 'Did you mean "user"?'],
  ["uper(1)", "1,1-5 Unknown function", 'Did you mean "upper"?'],
  ["user.nmae", "1,5-10 Unsupported attribute", 'Did you mean "name"?'],
  ["list[2]", "1,5-8 Invalid index", "It has 2 elements"],
  ["upper()", "1,7-8 Too few arguments", '"text" is missing'],
  ["upper(null)", "1,7-11 Invalid function argument", "null"],
  ['provider::x::reject("q")', "1,21-24 Invalid function argument", "q is no good"],
  ["true ? {a = [1]} : {a = 1}", "1,8-27 The two results have different types", "at .a"],
  ["{a.b = 1}", "1,2-5 Ambiguous object key", "parentheses"],
  ["0 / 0", "1,1-6 Result is not a number", "not a number"],
])("%s gives %s", (text, place, hint) => {
  const result = run(text);
  expect([brief(result), result.value.kind]).toEqual([[place], "unknown"]);
  expect(result.diagnostics[0].detail).toContain(hint);
});

test("errors come all at once, with the values involved", () => {
  const { diagnostics } = run('[user.name + 1, [for v in list : user.tags[v] if v == "b"]]');
  expect(
    diagnostics.map(({ values }) => values.map(({ traversal, statement }) => `${traversal} ${statement}`)),
  ).toEqual([['user.name is "Ada"'], ["user.tags is an object with 1 attribute", 'v is "b"']]);
});

test.each([
  "secret + 1",
  "{a = 1}[secret]",
  "provider::x::reject(secret)",
  "provider::x::reject(secrets[0])",
  "{for key in [secret, secret] : key => 1}",
  "{for key in secrets : key => 1}",
  "[for word in secrets : word + 1]",
  "[for word in secrets : provider::x::reject(word)]",
  "[for word in secrets : [for x in [word] : {}[x]]]",
  "[for key, _ in vault : key + 1]",
  "vault.plum-orbit-743",
  "vault[*].plum-orbit-743",
  "true ? vault : {a = []}",
])("the error of %s shows no secret", (text) => {
  const { diagnostics } = run(text);
  expect(diagnostics).not.toEqual([]);
  expect(JSON.stringify(diagnostics)).not.toContain(SECRET);
});

test("callFunction converts arguments and withholds a message that could quote a secret", () => {
  expect(toPlain(callFunction(scope.function("upper"), [fromPlain(true)]))).toBe("TRUE");
  expect(() => callFunction(scope.function("provider::x::reject"), [mark(fromPlain(SECRET), "sensitive")])).toThrow(
    /^the reason is not shown/,
  );
});

test.each([
  ["1", " + ", 20_000],
  ["n == 3", " || ", false],
])("a chain of 20,000 times %s needs no deep stack", (term, operator, value) => {
  const text = Array(20_000).fill(term).join(operator);
  expect(valueOf(text)).toBe(value);
  expect(references(expression(text))).toHaveLength(term === "1" ? 0 : 20_000);
  expect(clean(format(`a=${text}`))).toBe(`a = ${text}`);
});

test.each([
  ["a.b[n].id", 7, ["b", 2]],
  ['a["b"][2].id', 7, ["b", 2]],
  ["a.b[*].id", [0], ["b", "whole"]],
  ["a.b[0].id", 0, ["b", 0, "whole"]],
])("a namespace answers %s with as little as it can", (text, value, expected) => {
  const asked = [];
  const namespace = (key, member) => ({
    kind: "namespace",
    step: (given) => (asked.push(toPlain(given)), toPlain(given) === key ? member : undefined),
    whole: () => (asked.push("whole"), fromPlain([{ id: 0 }])),
  });
  const within = createScope({ parent: scope, variables: { a: namespace("b", namespace(2, fromPlain({ id: 7 }))) } });
  expect([plain(expression(text), within), asked]).toEqual([value, expected]);
});

test("a scope can fail a reference in its own words", () => {
  const variable = () => {
    throw new DiagnosticError(error("Not here", "Sorry."));
  };
  expect(brief(run("1 + a", { ...scope, variable }))).toEqual(["1,5-6 Not here"]);
});

test("applySteps", () => {
  expect(toPlain(clean(applySteps(fromPlain({ a: [5] }), asTraversal(expression("x.a[0]")).steps)))).toBe(5);
});
