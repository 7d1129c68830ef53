import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fromPlain } from "@yuba/values";
import {
  format,
  formatValue,
  quoteString,
  removeAttribute,
  removeBlock,
  setAttribute,
  setBlock,
  toJson,
} from "../src/index.js";
import { body, clean } from "./support.js";

const fixture = (name) => readFileSync(join(__dirname, "fixtures", name), "utf8");

// formatted.hcl is what `tofu fmt -` 1.11.5 makes of untidy.hcl.
test("formats as OpenTofu does", () => expect(clean(format(fixture("untidy.hcl")))).toBe(fixture("formatted.hcl")));

test.each([
  ["a=1\r\nbcd=2 # c\r\n", "a   = 1\r\nbcd = 2 # c\r\n"],
  ["\uFEFFa=1", "a = 1"],
  // OpenTofu's output for these no longer parses, or has lost a label.
  ['a = "${b # c\n+ 1}"\n', "a = (b # c\n+ 1)\n"],
  ['b  "$x"  {}\n', 'b "$x" {}\n'],
])("formats %j as %j", (text, formatted) => expect(clean(format(text))).toBe(formatted));

test("text with an error is not formatted", () =>
  expect(format("a  = ")).toMatchObject({ value: "a  = ", diagnostics: [{ summary: "Missing expression" }] }));

test("values are written as source", () => {
  expect(quoteString('"\\\n\u0001é${a}%{b}$')).toBe('"\\"\\\\\\n\\u0001é$${a}%%{b}$"');
  expect(formatValue(fromPlain({ a: [-1, null, {}], "b c": true, d: [{ for: "x" }] }))).toBe(
    '{\n  a     = [-1, null, {}]\n  "b c" = true\n  d = [{\n    "for" = "x"\n  }]\n}',
  );
});

test("toJson nests blocks under their labels and keeps expressions as templates", () => {
  const text =
    'r "t" "a" {\n n = -1.5\n big = 9007199254740993\n l = [true, null, v.x]\n o = {k = "$${a}-${b}", (c) = 1}\n}\nr "t" "a" {}\n__proto__ = 1';
  expect(JSON.stringify(toJson(body(text)))).toBe(
    '{"__proto__":1,"r":{"t":{"a":[{"n":-1.5,"big":"${9007199254740993}","l":[true,null,"${v.x}"],"o":{"k":"$${a}-${b}","${(c)}":1}},{}]}}}',
  );
});

describe("editing", () => {
  const file = '# top\nr "a" {\n\tx   =  1 # one\n\n\ts {}\n\ts { y = 2 }\n}\n';
  const r = ["r", "a"];

  test.each([
    [(text) => setAttribute(text, [r], "x", "v.y"), "=  1", "=  v.y"],
    [(text) => setAttribute(text, [r], "x", "<<E\n a\nE"), "1 # one", "<<E\n a\nE\n # one"],
    [(text) => setAttribute(text, [r], "z", fromPlain({ k: "${" })), "# one\n", '# one\n\tz = {\n\t  k = "$${"\n\t}\n'],
    [(text) => setAttribute(text, [r, ["s", 0]], "z", "3"), "s {}", "s {\n\t  z = 3\n\t}"],
    [(text) => setAttribute(text, [r, ["s", 1]], "z", "3"), "{ y = 2 }", "{\n\t  y = 2\n\t  z = 3\n\t}"],
    [(text) => setAttribute(text, [], "z", "3"), "# top", "z = 3\n\n# top"],
    [(text) => removeAttribute(text, [r], "x"), "\tx   =  1 # one\n", ""],
    [(text) => removeAttribute(text, [r, ["s", 1]], "y"), "y = 2 ", ""],
    [(text) => removeAttribute(text, [r], "absent"), "", ""],
    [(text) => setBlock(text, [r, ["s", 1]], "q = 1"), "{ y = 2 }", "{\n\t  q = 1\n\t}"],
    [(text) => setBlock(text, [r, ["s", 2]]), "2 }\n", "2 }\n\n\ts {}\n"],
    [(text) => setBlock(text, [["n", "b c"]], "a = 1\nb = 2"), "\n}\n", '\n}\n\nn "b c" {\n  a = 1\n  b = 2\n}\n'],
    [(text) => removeBlock(text, [r, ["s", 0]]), "\ts {}\n", ""],
  ])("changes only what it must: %#", (change, before, after) => {
    expect(clean(change(file))).toBe(file.replace(before, () => after));
  });

  test("keeps CRLF and a byte order mark", () => {
    expect(clean(setAttribute("\uFEFFa = 1 # c\r\n", [], "b", "[\n  1,\n]"))).toBe(
      "\uFEFFa = 1 # c\r\nb = [\r\n  1,\r\n]\r\n",
    );
  });

  test.each([
    ["", "a = 1\n"],
    ["# c", "# c\na = 1\n"],
    ["b = 2", "b = 2\na = 1"],
  ])("adds to %j", (text, edited) => {
    expect(clean(setAttribute(text, [], "a", "1"))).toBe(edited);
  });

  test.each([
    [(text) => setAttribute(text, [["r", "b"]], "x", "1"), "No such block"],
    [(text) => removeBlock(text, [r, ["s"]]), "Ambiguous block"],
    [(text) => setAttribute(text, [r], "x", "1\ny = 2"), "Invalid value"],
    [(text) => setAttribute(text, [r], "x", "1 +"), "Missing expression"],
    [(text) => setAttribute(text, [r], "a b", "1"), "Invalid name"],
    [(text) => setBlock(text, [r], "}\nother {"), "Argument or block expected"],
  ])("refuses and changes nothing: %#", (change, summary) => {
    const { value, diagnostics } = change(file);
    expect([value, diagnostics[0].summary]).toEqual([file, summary]);
  });
});

test.each(["a = 1\na {}", 'a {}\na "b" {}'])("%j has no JSON form", (text) =>
  expect(() => toJson(body(text))).toThrow("No JSON form"),
);

test("toJson writes a dotted key as an address", () =>
  expect(toJson(body("p = { aws.west = 1 }"))).toEqual({ p: { "aws.west": 1 } }));
