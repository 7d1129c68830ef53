import { rangeText } from "@yuba/diagnostics";
import { bodyReferences, parse, replaceRanges } from "../src/index.js";

const found = (text, name = "a.tf") => bodyReferences(parse(text, name).value);

test.each([
  ['b {\n x = a.one\n}\ny = "${a.two[0]}" # a.not', ["a.one", "a.two[0]"]],
  ["x = [for a in b.c : a.d]", ["b.c"]],
  ['dynamic "a" {\n for_each = a.list\n content { x = a.value + b.c }\n}', ["a.list", "b.c"]],
  ['dynamic "a" {\n for_each = []\n iterator = i\n content { x = i.value + a.b }\n}', ["a.b"]],
])("the references of %j", (text, expected) =>
  expect(found(text).map(({ range }) => rangeText(range))).toEqual(expected),
);

test.each([
  ["a.tf", "\uFEFFx = var.old # var.old\r\ny = <<T\r\n  é ${var.old.a}\r\nT\r\n"],
  ["a.tf.json", '{"x": "\\"\\u00e9 ${var.old}", "//": "# var.old"}'],
])("a rename in %s changes nothing else", (name, text) => {
  const edits = found(text, name).map(({ steps: [{ range }] }) => ({ range, text: ".fresh" }));
  const value = text.replace(/(?<!# )var\.old/g, "var.fresh");
  expect(replaceRanges(text, edits.reverse())).toEqual({ value, diagnostics: [] });
});

test("a bad edit leaves the text as it was", () => {
  const text = "x = a.b\n";
  const [{ range, rootRange }] = found(text);
  const other = found("y = c.d\n")[0].range;
  for (const ranges of [[range, rootRange], [other], [range, other]]) {
    const edits = ranges.map((one) => ({ range: one, text: "z" }));
    expect(replaceRanges(text, edits)).toMatchObject({ value: text, diagnostics: [{ summary: "Invalid edit" }] });
  }
  expect(replaceRanges(text, [{ range, text: "(" }])).toMatchObject({
    value: text,
    diagnostics: [{ severity: "error" }],
  });
});
