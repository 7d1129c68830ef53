import fc from "fast-check";
import * as V from "../src/index.js";
import { SEEDED, anyValue } from "./arbitraries.js";

const type = (json) => V.typeFromJson(json);
const spelled = (of) => of && JSON.parse(V.stringifyJson(V.typeToJson(of)));
const secret = (data) => V.mark(V.fromPlain(data), "sensitive");

test("keys are composed and in code point order", () => {
  const { entries } = V.objectValue(["😀", "\uffe0", "e\u0301", "9", "10"].map((key) => [key, V.boolValue(true)]));
  expect([...entries.keys()]).toEqual(["10", "9", "é", "\uffe0", "😀"]);
});

test("a constructor does not keep the caller's containers", () => {
  const [items, entries] = [[V.numberValue(1)], new Map([["a", V.numberValue(1)]])];
  const value = V.tupleValue([V.tupleValue(items), V.listValue(items), V.objectValue(entries)]);
  items.pop();
  entries.clear();
  expect(V.toPlain(value)).toEqual([[1], [1], { a: 1 }]);
});

test("a set merges what is equal, keeps unknowns, and takes its items' marks", () => {
  const set = V.setValue([
    V.nullValue(),
    V.unknownValue(),
    secret("b"),
    V.stringValue("a"),
    V.unknownValue(),
    V.stringValue("b"),
  ]);
  expect(set.items.map((item) => (item.kind === "string" ? item.value : item.kind))).toEqual([
    "a",
    "b",
    "unknown",
    "unknown",
    "null",
  ]);
  expect(set).toMatchObject({ marks: ["sensitive"], whollyKnown: false, type: V.setType(V.stringType) });
  expect(V.lengthRange(set)).toEqual([1, 5]);
});

test("marks come off and go back on by path", () => {
  fc.assert(
    fc.property(anyValue, fc.nat(), (value, seed) => {
      const marked = V.transform(value, (part) => (seed++ % 3 === 0 ? V.mark(part, "sensitive") : part));
      expect(V.identical(V.unmarkDeep(marked), value)).toBe(true);
      expect(V.identical(V.markPaths(value, V.markedPaths(marked)), marked)).toBe(true);
      V.walk(marked, (part, path) => expect(V.identical(V.unmark(V.valueAt(marked, path)), V.unmark(part))).toBe(true));
    }),
    SEEDED,
  );
});

test("marks are compared by content and removed by kind", () => {
  const deprecated = () => ({ kind: "deprecated", by: "a", message: "b" }) as const;
  const value = V.tupleValue([V.mark(secret(1), deprecated(), deprecated())]);
  expect(V.deepMarks(value)).toEqual(["sensitive", deprecated()]);
  expect([V.hasMark(value, "sensitive"), V.containsMark(value, "sensitive")]).toEqual([false, true]);
  expect(V.deepMarks(V.removeMarks(value, (mark) => typeof mark === "object"))).toEqual(["sensitive"]);
  expect(V.markPaths(value, [{ path: [{ kind: "attribute", name: "none" }], marks: ["ephemeral"] }])).toBe(value);
});

test.each([
  [
    [1, "a"],
    ["list", "dynamic"],
    ["1", "a"],
  ],
  [
    ["2", 1, 2],
    ["set", "number"],
    [1, 2],
  ],
  [{ a: "true", extra: 1 }, ["object", { a: "bool", b: "string" }, ["b"]], { a: true, b: null }],
  [{ a: [], b: [1] }, ["map", ["list", "dynamic"]], { a: [], b: [1] }],
  [
    [{ a: 1 }, { a: "x" }],
    ["list", ["object", { a: "dynamic" }]],
    [{ a: "1" }, { a: "x" }],
  ],
  [{ a: ["x"] }, ["map", ["list", "number"]], '["a"][0]: a number is required'],
  [[{}], ["list", ["object", { a: "bool" }]], '[0]: attribute "a" is required'],
  [[1, true], ["list", "dynamic"], ": all elements must have the same type"],
  [true, "number", ": a number is required, not a bool"],
])("%j converts to %j as %j", (data, to, outcome) => {
  const result = V.convert(V.fromPlain(data), type(to));
  expect(result.ok ? V.toPlain(result.value) : `${V.formatPath(result.path)}: ${result.message}`).toEqual(outcome);
});

test("a failed conversion does not show the keys of a secret", () => {
  const result = V.convert(V.tupleValue([secret({ hunter2: "x" })]), type(["list", ["map", "number"]]));
  expect(!result.ok && V.formatPath(result.path)).toBe("[0][...]");
});

test("conversion keeps marks and what is known of an unknown", () => {
  const pair = V.mark(V.unknownValue(type(["tuple", ["string", "number"]]), { notNull: true }), "ephemeral");
  expect(V.convert(pair, type(["set", "dynamic"]))).toMatchObject({
    value: {
      type: V.setType(V.stringType),
      marks: ["ephemeral"],
      refinement: { notNull: true, minLength: 1, maxLength: 2 },
    },
  });
});

test.each([
  [["number", "string", "bool"], "string"],
  [["number", "bool"], undefined],
  [["dynamic", "number"], "number"],
  [["dynamic", ["list", "number"]], "dynamic"],
  [
    [
      ["tuple", []],
      ["set", "string"],
    ],
    ["set", "string"],
  ],
  [
    [
      ["tuple", ["number"]],
      ["tuple", ["string", "string"]],
    ],
    ["list", "string"],
  ],
  [
    [
      ["object", { a: "number" }],
      ["map", "string"],
    ],
    ["map", "string"],
  ],
  [
    [
      ["object", {}],
      ["tuple", []],
    ],
    undefined,
  ],
])("%j unify as %j", (types, unified) => expect(spelled(V.unify(types.map(type)))).toEqual(unified));

const length = V.lengthOf(V.unknownValue(V.listType(V.stringType), { maxLength: 3 }));

test.each([
  [V.equals(V.fromPlain(1), V.fromPlain("1")), false],
  [V.equals(V.numberValue(0.1), V.fromPlain(0.1)), true],
  [V.equals(V.nullValue(V.stringType), V.nullValue()), true],
  [V.equals(V.unknownValue(V.stringType, { prefix: "a" }), V.fromPlain("b")), false],
  [V.equals(V.unknownValue(V.stringType), V.nullValue()), "unknown"],
  [V.compare("<", length, V.numberValue(4)), true],
  [V.compare("<", length, V.numberValue(3)), "unknown"],
  [V.compare(">", V.arithmetic("+", length, V.numberValue(1)), V.numberValue(0)), true],
])("comparison %#", (result, truth) => expect(result.kind === "bool" ? result.value : result.kind).toBe(truth));

test("a comparison with null is secret only if the value itself is", () => {
  const login = V.objectValue([["password", secret("x")]]);
  expect(V.equals(login, V.nullValue()).marks).toEqual([]);
  expect(V.equals(V.mark(login, "sensitive"), V.nullValue()).marks).toEqual(["sensitive"]);
  expect(V.equals(login, login).marks).toEqual(["sensitive"]);
});
