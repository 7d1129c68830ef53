import { identical, fromPlain, toPlain } from "@yuba/values";
import fc from "fast-check";
import {
  evaluate,
  format,
  formatValue,
  justAttributes,
  parse,
  parseExpression,
  parseTemplate,
  parseTraversal,
  references,
  removeAttribute,
  setAttribute,
  toJson,
} from "../src/index.js";
import { body, clean, expression, plain, scope } from "./support.js";

const check = (arbitrary, property, numRuns = 400) => fc.assert(fc.property(arbitrary, property), { seed: 3, numRuns });

const FRAGMENTS = [
  ...'{}[]()"=,.:?!-*#\\~$%\n\r a1“😀',
  "${",
  "%{",
  "~}",
  "<<E\n",
  "<<-E\n",
  "\nE\n",
  "for ",
  " in ",
  "if ",
  "endif",
  "=>",
  "...",
  "::",
  "/*",
  "a = ",
  '{"a":',
  "null",
];
const soup = fc.array(fc.constantFrom(...FRAGMENTS), { maxLength: 25, size: "max" }).map((parts) => parts.join(""));

test("no text makes a parser throw, and every range is inside the text", () => {
  check(
    fc.oneof(
      soup,
      soup.map((text) => `a = ${text}`),
      fc.string({ unit: "binary" }),
    ),
    (text) => {
      const expressions = [
        parseExpression(text, "e"),
        parseExpression(text, "e", { syntax: "json" }),
        parseTemplate(text, "t"),
      ];
      const results = [
        ...expressions,
        parse(text, "a.tf"),
        parse(text, "a.json"),
        parseTraversal(text, "t"),
        format(text),
      ];
      for (const { value } of expressions) results.push(evaluate(value, scope));
      const ranges = [
        ...results.flatMap(({ diagnostics }) => diagnostics.map(({ subject }) => subject)),
        ...expressions.flatMap(({ value }) => references(value).map(({ range }) => range)),
      ];
      return ranges.every(({ start, end }) => start >= 0 && start <= end && end <= text.length);
    },
    3000,
  );
});

test("no bytes make the parser throw", () =>
  check(fc.uint8Array(), (bytes) => parse(bytes, "a.tf").value.kind === "native"));

const gap = fc.constantFrom("", " ", "  ", "\t", " /* c */ ");
const lineGap = fc.oneof(gap, fc.constantFrom("\n", " # c\n", "\r\n"));
const join = (...parts) =>
  fc.tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part))).map((all) => all.join(""));
const text = fc.constantFrom("", "a", " é ", "$${", "$ ", "\\n");

const { any } = fc.letrec((tie) => ({
  number: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("1", "2.5", "n ", "- 3", "[4][ 0 ]"),
    join("(", lineGap, tie("number"), lineGap, fc.constantFrom("+", "-", "*"), lineGap, tie("number"), ")"),
    join(tie("number"), gap, ">0", gap, "?", gap, tie("number"), gap, ":", tie("number")).map(
      (source) => `(${source})`,
    ),
  ),
  any: fc.oneof(
    { maxDepth: 3 },
    tie("number"),
    fc.constantFrom("null", "user . name", "list[*]", "(<<-E\n   a ${ n }$\n    b\n  E\n)"),
    join('"', text, "${", lineGap, tie("number"), lineGap, "}", text, '"'),
    join('"%{', gap, "if n>1}", text, "%{else}b%{~ endif }%{for v in list}${v}", text, '%{endfor}"'),
    join("[", lineGap, tie("any"), gap, ",", lineGap, tie("any"), lineGap, "]"),
    join("{", lineGap, "a", gap, "=", gap, tie("any"), fc.constantFrom(",", "\n"), '"b c":', tie("any"), lineGap, "}"),
    join("[for", " v", " in list", gap, ":", lineGap, tie("any"), "]"),
  ),
}));
const file = fc
  .array(any, { minLength: 1, maxLength: 4 })
  .map((values) => values.map((value, i) => `${"k".repeat(i + 1)}= ${value}\n`).join(""));

const meaning = (source, name?) =>
  Array.from(clean(justAttributes(body(source, name))), ([key, attribute]) => [key, plain(attribute.expression)]);

test("formatting is idempotent and keeps meaning", () => {
  check(file, (source) => {
    const formatted = clean(format(source));
    expect(clean(format(formatted))).toBe(formatted);
    expect(meaning(formatted)).toEqual(meaning(source));
  });
});

test("toJson keeps meaning", () => {
  check(
    file,
    (source) => void expect(meaning(JSON.stringify(toJson(body(source))), "a.json")).toEqual(meaning(source)),
  );
});

test("an argument that is added has its value, and removing it restores every byte", () => {
  check(fc.tuple(file, any), ([source, value]) => {
    const edited = clean(setAttribute(source, [], "added", value));
    expect(meaning(edited)).toEqual([...meaning(source), ["added", plain(expression(value))]]);
    expect(clean(removeAttribute(edited, [], "added"))).toBe(source);
  });
});

test("a written value reads back the same", () => {
  const strings = fc.oneof(soup, fc.string({ unit: "binary" }));
  check(fc.oneof(strings, fc.dictionary(strings, fc.array(fc.oneof(strings, fc.integer(), fc.boolean())))), (data) => {
    const value = fromPlain(data);
    const read = clean(evaluate(expression(formatValue(value))));
    expect(toPlain(read)).toEqual(toPlain(value));
    return identical(read, value);
  });
});
