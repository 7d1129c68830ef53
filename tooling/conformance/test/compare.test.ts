import { differences, markVarying } from "../src/compare.js";
import { parseDocument } from "../src/json.js";

const id = { $varies: "an-id-of-some-length" };

test.each([
  [{ a: [1, { b: null }] }, { a: [1, { b: null }] }, []],
  [{ a: 1 }, { a: "1" }, ['.a: expected 1, got "1"']],
  [{ a: 1 }, {}, [".a: expected 1, got nothing"]],
  [{}, { constructor: null }, [".constructor: expected nothing, got null"]],
  [{ a: [] }, { a: {} }, [".a: expected [], got {}"]],
  [
    [1, 2],
    [2, 1],
    [".0: expected 1, got 2", ".1: expected 2, got 1"],
  ],
  [{ diagnostics: ["x"] }, { diagnostics: ["y", "x"] }, []],
  [{ diagnostics: ["x"] }, { diagnostics: ["y"] }, ['.diagnostics: expected ["x"], got ["y"]']],
  [[id, id], ["p", "p"], []],
  [[id, id], ["p", "q"], ['.1: expected "p", got "q"']],
  [[{ $varies: 1 }], [null], [".0: expected 1, got null"]],
])("%j against %j", (expected, actual, found) => expect(differences(expected, actual)).toEqual(found));

test("long numbers are compared exactly", () => {
  expect(differences(parseDocument("9007199254740993"), parseDocument("9007199254740992"))).toHaveLength(1);
});

test("only a leaf may vary between two runs, and never an exit code", () => {
  expect(markVarying({ a: [1, "x"] }, { a: [1, "y"] })).toEqual({ a: [1, { $varies: "x" }] });
  expect(() => markVarying({ exit: 0 }, { exit: 1 })).toThrow("not repeatable at .exit");
  expect(() => markVarying({ a: [1] }, { a: [1, 2] })).toThrow("not repeatable at .a");
});
