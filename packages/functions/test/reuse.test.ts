import fc from "fast-check";
import { createScope, evaluate, parseExpression } from "@yuba/hcl";
import * as V from "@yuba/values";
import { createFunctions } from "../src/index.js";

// Costly parts of an expression are reused from one evaluation to the next. A newly parsed expression on newly built
// values has nothing to reuse, so it gives the plain result.

const SIZE = 270;
const range = (make) => Array.from({ length: SIZE }, (_, i) => make(i));
const secret = (value) => V.mark(value, "sensitive");
const UNKNOWN = V.unknownValue(V.stringType);
const ODD = [(v) => v, secret, () => UNKNOWN, () => secret(UNKNOWN), () => V.nullValue(V.stringType)];

/** Large values in which one element, and the whole, may be marked, unknown or null. */
function world([odd, marked, first]) {
  const text = (i) => (i === 3 ? ODD[odd] : ODD[0])(V.stringValue(`k${first + i}`));
  const whole = marked ? secret : (value) => value;
  return {
    names: whole(V.listValue(range(text))),
    hosts: whole(V.objectValue(range((i) => [`k${i}`, V.objectValue([["id", text(i)]])]))),
  };
}

const KEYS = [
  () => V.stringValue("k1"),
  () => V.stringValue("k7"),
  () => secret(V.stringValue("k7")),
  () => V.stringValue("absent"),
  () => V.numberValue(7),
  () => V.nullValue(),
  () => UNKNOWN,
  () => V.refine(UNKNOWN, { prefix: "z", notNull: true }),
];

const { expression: anyExpression } = fc.letrec((tie) => {
  const from = (...templates) =>
    fc
      .tuple(fc.constantFrom(...templates), tie("list"), tie("list"))
      .map(([template, a, b]) => template.replaceAll("A", a).replaceAll("B", b));
  return {
    list: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom("names", "keys(hosts)", "values(hosts)[*].id", "(values(hosts).*.id)", "[key]"),
      from(
        "concat(A, [key])",
        "flatten([A, B])",
        "[for v in A : v if v != key]",
        '[for v in A : "${v}${key}"]',
        "[for v in A : try(v.x, key.x, v)]",
        "(key == null ? A : B)",
        "tolist(toset(A))",
        "concat([for v in A : [v]]...)",
        "sensitive(A)",
      ),
    ),
    expression: from(
      "A",
      "A[key]",
      "contains(A, key)",
      "index(A, key)",
      "A == B",
      "[setintersection(A, [key], B), setsubtract([key], A)]",
      "matchkeys(A, A, [key])",
      "{ for v in A : v => key }",
      '"%{for v in A}${v}%{endfor}${key}"',
      "try(zipmap(A, B)[key], key)",
    ),
  };
});

const functions = createFunctions({ baseDirectory: "/", impure: "call" });
const parse = (source) => parseExpression(source, "test").value;
const run = (expression, variables) => evaluate(expression, createScope({ variables, functions }));

const TERMS = [
  "k == key",
  "key == v.id",
  "(v.id == key)",
  'substr(v.id, 0, 2) == "${key}"',
  "v.id == key.x",
  'k == { a = key.x, b = "k1" }.b',
  "length(k) == key",
  'k != "k1"',
  'v.id != "k7"',
  "v.id",
  '"true"',
  "v.id != key",
  "[v.id] == [key]",
  'v.id == "${k}${key}"',
  "k == key || v.id == null",
];
const anyLookup = fc
  .tuple(
    fc.constantFrom("[for k, v in hosts : v if IF]", "{ for k, v in values(hosts) : v.id => k... if IF }"),
    fc.array(fc.constantFrom(...TERMS), { minLength: 1, maxLength: 2 }),
  )
  .map(([loop, terms]) => loop.replace("IF", terms.join(" && ")));

test.each([
  ["an expression", anyExpression],
  ["a loop that looks something up", anyLookup],
])("%s that is evaluated again and again gives what it would give the first time", (_, anySource) => {
  const anyWorld = fc.tuple(fc.nat(ODD.length - 1), fc.boolean(), fc.nat(1));
  const turns = fc.array(fc.tuple(fc.nat(1), fc.nat(KEYS.length - 1)), { minLength: 3, maxLength: 4 });
  fc.assert(
    fc.property(anySource, anyWorld, anyWorld, turns, (source, a, b, order) => {
      const [expression, shared] = [parse(source), [world(a), world(b)]];
      const plain = order.map(([at, key]) => run(parse(source), { ...world([a, b][at]), key: KEYS[key]() }));
      for (let round = 0; round < 6; round++) {
        order.forEach(([at, key], turn) => {
          const { value, diagnostics } = run(expression, { ...shared[at], key: KEYS[key]() });
          expect([V.identical(value, plain[turn].value), diagnostics]).toEqual([true, plain[turn].diagnostics]);
        });
      }
    }),
    { seed: 17, numRuns: 150 },
  );
});

function counted(source, pure) {
  let calls = 0;
  const call = ([value]) => (calls++, value);
  const same = { parameters: [{ name: "v", type: V.dynamicType }], returnType: V.dynamicType, call, pure };
  const [expression, values] = [parse(source), world([0, false, 0])];
  const parent = createScope({ functions });
  for (let i = 0; i < 50; i++) {
    const scope = createScope({ variables: { ...values, i: V.numberValue(i) }, functions: { same }, parent });
    expect(evaluate(expression, scope).diagnostics).toEqual([]);
  }
  return calls;
}

test.each([
  ["same(names)[i]", 1],
  ["same({ all = names }).all[i]", 1],
  ["same(values(hosts)[*].id)[i]", 1],
  ["element(same(concat(names, names)), i)", 1],
  ["[for v in names : same(v)][i]", SIZE],
  ['[for v in names : v if same(v) == "k${i}" && v != ""]', SIZE],
])("%s is worked out a few times for 50 instances, unless a function is impure", (source, each) => {
  expect(counted(source, true)).toBeLessThanOrEqual(8 * each);
  expect(counted(source, false)).toBe(50 * each);
});

test("a call on a large value is shared by the expressions that make it", () => {
  const call = jest.fn(([value]) => value);
  const same = { parameters: [{ name: "v", type: V.dynamicType }], returnType: V.dynamicType, call, pure: true };
  const scope = createScope({ variables: world([0, false, 0]), functions: { same } });
  for (let i = 0; i < 50; i++) expect(evaluate(parse(`same(names)[${i}]`), scope).value.value).toBe(`k${i}`);
  expect(call).toHaveBeenCalledTimes(2);
});

test("uuid differs each time, however large the loop around it", () => {
  const [expression, values] = [parse("[for v in names : uuid()][0]"), world([0, false, 0])];
  expect(new Set(Array.from({ length: 10 }, () => run(expression, values).value.value)).size).toBe(10);
});

test("a large file that changes between two calls is read anew", () => {
  let text = "";
  const files = { read: () => Buffer.from(text) };
  const scope = createScope({ functions: createFunctions({ baseDirectory: "/", impure: "call", files }) });
  const expression = parse('jsondecode(file("a"))[0]');
  for (const first of [1, 1, 1, 1, 2]) {
    text = JSON.stringify([first, "x".repeat(5000)]);
    expect(V.toPlain(evaluate(expression, scope).value)).toBe(first);
  }
});

test.each([
  ['index(names, "k9")', 0, 9],
  ['index(names, "k1")', 2, 1],
  ['index(names, "k9")', 2, undefined],
  ['contains(names, "k9")', 2, true],
  ['contains(names, "z")', 2, undefined],
  ['contains(names, "z")', 0, false],
  ["contains(names, 9)", 0, false],
  ['tolist(setintersection(names, ["k9", "z", "k10"], names))', 0, ["k10", "k9"]],
  ['tolist(setsubtract(["k9", "z"], names))', 0, ["z"]],
  ['matchkeys(names, reverse(names), ["k0", "z", "k268", "k0"])', 0, ["k1", "k269"]],
])("%s in a large list of kind %i is %p", (source, odd, expected) => {
  const { value, diagnostics } = run(parse(source), world([odd, false, 0]));
  expect([diagnostics, value.whollyKnown ? V.toPlain(value) : undefined]).toEqual([[], expected]);
});

test.each([
  ["plain", true, 2],
  ['${fileexists("a")}', true, 2],
  ["${uuid()}", false, 10],
  ['${templatestring("$${timestamp()}", {})}', false, 10],
])("the settled form of templatefile, given %s, is pure: %p, and reads %i times in ten", (text, pure, expected) => {
  const files = { kind: () => "file", read: jest.fn(() => Buffer.from(text)) };
  const form = createFunctions({ baseDirectory: "/", impure: "call", files }).get("templatefile").settled();
  for (let i = 0; i < 10; i++) form.call([V.stringValue("a"), V.objectValue([])], V.dynamicType);
  expect([form.pure, files.read.mock.calls.length]).toEqual([pure, expected]);
});

test("a copy of file with a call of its own keeps that call in its settled form", () => {
  const own = { ...functions.get("file"), call: () => V.stringValue("mine") };
  expect(own.settled().call([V.stringValue("absent")], V.stringType).value).toBe("mine");
});
