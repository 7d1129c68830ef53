import { rangeText } from "@yuba/diagnostics";
import {
  decodeText,
  encodeText,
  formatTraversal,
  isIdentifier,
  parse,
  parseExpression,
  parseTemplate,
  parseTraversal,
  references,
  toJson,
} from "../src/index.js";
import { body, brief, clean, expression, plain, valueOf } from "./support.js";

test("every part of a file has its exact range", () => {
  const [block] = body('# é\nresource "a" b {\n  x = f(1, [y.z]) # why\n}\n').blocks;
  const x = block.body.attributes.get("x");
  const ranges = [
    block.headerRange,
    block.typeRange,
    ...block.labelRanges,
    x.range,
    x.nameRange,
    x.expression.arguments[1].range,
  ];
  expect(ranges.map(rangeText)).toEqual(['resource "a" b', "resource", '"a"', "b", "x = f(1, [y.z])", "x", "[y.z]"]);
  expect(rangeText(block.body.range)).toBe("{\n  x = f(1, [y.z]) # why\n}");
});

test.each([
  ['"a\\n\\u00e9\\U0001F600\\\\"', "a\né😀\\"],
  ['"$${a} %%{b} $ % $$ $$${c}"', "${a} %{b} $ % $$ $${c}"],
  ['"a ${~ n ~} b"', "a2b"],
  ['"%{ for i, v in list }${i}${v}%{ if i == 0 },%{ else }.%{ endif }%{ endfor }"', "0a,1b."],
  ["<<E\n a\\n\n  E\n", " a\\n\n"],
  ["<<-E\n    a\n\n      b${n}\n  E\n", "a\n\n  b2\n"],
  ["<<-E\n  a\n${n}\nE\n", "  a\n2\n"],
  ["<<E\r\na\r\nE\r\n", "a\r\n"],
  ["<<E\nno final newline\nE", "no final newline\n"],
  ["<<E\n${n}E\nE\n", "2E\n"],
])("the template %j gives %j", (text, value) => expect(valueOf(text)).toBe(value));

test("a bare template has no backslash escapes", () =>
  expect(plain(clean(parseTemplate('\\n "${n}"\n', "t")))).toBe('\\n "2"\n'));

test.each([
  ["a = “x”", "1,5-6 Curly quote", "straight quote"],
  ['a = "x”', "1,5-8 Unclosed string", "curly quote"],
  ["a\u00a0= 1", "1,2-3 Invalid character", "no-break space"],
  ["a = 1\u200b", "1,6-7 Invalid character", "U+200B"],
  ["a = 'x'", "1,5-6 Invalid character", "double quotes"],
  ["a = ${b}", "1,5-6 Invalid character", "by itself"],
  ["a = 1,", "1,6-7 Unexpected comma", "lines of their own"],
  ["a: 1", "1,2-3 Argument or block expected", 'not ":"'],
  ['a = "C:\\data"', "1,8-10 Invalid escape sequence", "write two"],
  ["a = 1.2.3", "1,5-10 Invalid number", "quotes"],
  ["a = [1\n2]", "2,1-2 Missing comma", "comma"],
  ["a = [1,", "1,5-6 Unclosed bracket", '"["'],
  ["a = <<E \nx\nE", "1,5-6 Invalid heredoc", "not even a space"],
  ["a = <<E\nx\n", "1,5-8 Unclosed heredoc", '"E"'],
  ['a = "%{ fro x in y }"', "1,9-12 Misplaced or unknown directive", 'Did you mean "for"'],
  ['a = "%{ if x }"', "1,6-15 Unclosed template directive", "endif"],
  ['a = "${x:-1}"', "1,9-10 Unclosed template sequence", "$${"],
  ["a = 1\na = 2", "2,1-2 Duplicate argument", "a.tf:1,1-2"],
  ["b {\n a = 1\n", "1,3-4 Unclosed block", "}"],
  ["b { a = 1, c = 2 }", "1,10-11 Invalid one-line block", "new line"],
  ["a = 1 /* x", "1,7-9 Unclosed comment", "*/"],
  ["a = {for x in y : x}", "1,19-20 Invalid for expression", "=>"],
])("%j is refused with %s", (text, place, hint) => {
  const result = parse(text, "a.tf");
  expect(brief(result)[0]).toBe(place);
  expect(result.diagnostics[0].detail).toContain(hint);
});

test("each broken item is reported once, and the rest is still read", () => {
  const result = parse(
    'one {\n  a = [1, 2\n  b = "open\n  c = 3\n  d = {\n    x y\n  }\n}\ntwo "x" = {\n  z = 1\n}\nthree {}\n',
    "a.tf",
  );
  expect(brief(result)).toEqual([
    "3,3-4 Missing comma",
    "3,7-12 Unclosed string",
    "6,7-8 Missing value",
    "9,9-10 Argument or block expected",
  ]);
  expect(toJson(result.value)).toEqual({ one: [{ a: null, b: null, c: 3, d: null }], three: [{}] });
});

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

describe.each([
  ["a.tf", 'é = "😀"\r\n'],
  ["a.tf.json", '{"é":\t"😀"}\r\n'],
])("%s", (name, text) => {
  test.each([
    ["UTF-8", Buffer.from(text)],
    ["UTF-8 with a mark", Buffer.from(`\uFEFF${text}`)],
    ["a string with a mark", `\uFEFF${text}`],
    ["UTF-16LE", utf16(text)],
    ["UTF-16BE", utf16(text).swap16()],
  ])("is read from %s", (_, source) => expect(toJson(body(source, name))).toEqual({ é: "😀" }));
});

test("a comment does not hide a file whose lines end in CR", () =>
  expect(brief(parse("# one\ra = 1\r", "a.tf"))).toEqual(["1,6-7 Unsupported line endings"]));

test("a comment may hold any bytes, and they can be written back", () => {
  const bytes = Buffer.concat([Buffer.from("# é\n/* ß */ // µ\n", "latin1"), Buffer.from('a = "é💀"\n')]);
  expect(toJson(body(bytes, "a.tf"))).toEqual({ a: "é💀" });
  expect(bytes.equals(encodeText(decodeText(bytes, "a.tf").value))).toBe(true);
});

test.each([
  [Buffer.from('# é\nb = "# é"', "latin1"), "2,8-9", "Latin-1"],
  [Buffer.from('a = 1\nb = "é"', "latin1"), "2,6-7", "Latin-1"],
  [Buffer.from("a = 1", "utf16le"), "1,1-1", "no byte order mark"],
  [Buffer.from([0xff, 0xfe, 0, 0, 97, 0, 0, 0]), "1,1-1", "UTF-32"],
])("another encoding is named: %#", (bytes, place, cause) => {
  const result = parse(bytes, "a.tf");
  expect(brief(result)).toEqual([`${place} Unsupported text encoding`]);
  expect(result.diagnostics[0].detail).toContain(cause);
});

test.each([
  ['{"a": 1,}', "1,8-9 Invalid JSON"],
  ['{"a": 01}', "1,7-8 Invalid JSON"],
  ['{"a": “x”}', "1,7-8 Curly quote"],
  ['{"a": "\\q"}', "1,8-9 Invalid JSON"],
  ["{} {}", "1,4-5 Invalid JSON"],
  ["", "1,1-1 Invalid JSON"],
  ["1", "1,1-2 Invalid JSON"],
])("the JSON %j is refused at %s", (text, place) => expect(brief(parse(text, "a.json"))).toEqual([place]));

test("a reference in a JSON string has its exact range, whatever escapes come before it", () => {
  expect(references(expression('"\\n\\u00e9${a[\\"k\\"]}"', "json")).map(({ range }) => rangeText(range))).toEqual([
    'a[\\"k\\"]',
  ]);
});

test.each([
  ["(", "1", ")"],
  ["[", "1", "]"],
  ["{a=", "1", "}"],
  ["f(", "1", ")"],
  ["-", "1", ""],
  ["true ? 1 : ", "1", ""],
  ['"${', "1", '}"'],
])("%s nests 400 deep, and is refused at 100,000", (open, inner, close) => {
  const nest = (n) => open.repeat(n) + inner + close.repeat(n);
  expect(references(expression(nest(400)))).toEqual([]);
  expect(parseExpression(nest(100_000), "e").diagnostics).toMatchObject([{ summary: "Nesting too deep" }]);
});

test.each([
  ["a.tf", "b {\n".repeat(100_000)],
  ["a.tf", `a = "${"%{if true}".repeat(100_000)}"`],
  ["a.tf", `a = b${"[*]".repeat(100_000)}`],
  ["a.json", "[".repeat(100_000)],
])("deep nesting in %s is refused: %#", (name, text) =>
  expect(parse(text, name).diagnostics[0].summary).toBe("Nesting too deep"),
);

test.each([
  ['a . b[ "c" ][0]', 'a.b["c"][0]'],
  ["a.0", undefined],
  ["a[*]", undefined],
  ["a[b]", undefined],
  ['a["${b}"]', undefined],
])("the traversal %s is %s", (text, printed) => {
  const { value, diagnostics } = parseTraversal(text, "t");
  expect([value && formatTraversal(value), diagnostics.length]).toEqual([printed, printed ? 0 : 1]);
});

test("identifiers", () =>
  expect(["a-1", "_", "é名", "", "1a", "-a", "a b", "a😀"].filter(isIdentifier)).toEqual(["a-1", "_", "é名"]));
