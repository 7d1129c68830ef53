import { rangeText } from "@yuba/diagnostics";
import { convert, toPlain } from "@yuba/values";
import {
  applyDefaults,
  asCall,
  asKeyword,
  asList,
  asPairs,
  asTraversal,
  formatTraversal,
  formatTypeConstraint,
  functionCalls,
  parseTypeConstraint,
  references,
} from "../src/index.js";
import { brief, clean, expression, run } from "./support.js";

const show = (reference) => {
  const { key, steps } = reference.computedIndex ?? {};
  return formatTraversal(reference) + (key ? formatTraversal({ root: `<${rangeText(key.range)}>`, steps }) : "");
};

test.each([
  ['c ? a.b[0]["k"] : d', ["c", 'a.b[0]["k"]', "d"]],
  ["a.b[count.index].id[x].y", ["a.b<count.index>.id", "count.index", "x"]],
  ["a.b[*].c[d]", ["a.b", "d"]],
  ["[for k, v in v : a[k] if b[c]]", ["v", "a", "b<c>", "c"]],
  ["[for v in l : a[b[v]]]", ["l", "a", "b"]],
  ["a[[for v in l : v][0]]", ["a<[for v in l : v][0]>", "l"]],
  ["{a = b, (c) = d}", ["b", "c", "d"]],
  ['"%{ for x in xs }${x}${y}%{ endfor }"', ["xs", "y"]],
])("%s refers to %j", (text, expected) => expect(references(expression(text)).map(show)).toEqual(expected));

test("calls are found in both syntaxes", () => {
  const names = (source) => functionCalls(source).map(({ name }) => name);
  expect(names(expression("f([p::q::r()])[g()]"))).toEqual(["f", "p::q::r", "g"]);
  expect(names(expression('{"${f()}": ["${g()}", "h()"]}', "json"))).toEqual(["f", "g"]);
});

test.each([
  ["native", "[a.b[0], all, f(x), {k = 1}]"],
  ["json", '["a.b[0]", "all", "f(x)", {"k": 1}]'],
])("static forms in %s syntax", (syntax, text) => {
  const [address, keyword, call, object] = asList(expression(text, syntax));
  expect([
    formatTraversal(asTraversal(address)),
    asKeyword(keyword),
    asCall(call).name,
    asKeyword(asPairs(object)[0].key),
  ]).toEqual(["a.b[0]", "all", "f", "k"]);
  expect([asKeyword(address), asTraversal(call), asList(object), asPairs(call), asCall(keyword)]).toEqual(
    Array(5).fill(undefined),
  );
});

test.each([
  "any",
  "list(set(map(string)))",
  "tuple([number, bool])",
  "object({ a = optional(string), b = object({}) })",
])("the type %s prints as it was read", (text) => {
  expect(formatTypeConstraint(clean(parseTypeConstraint(expression(text))).type)).toBe(text);
});

test.each([
  '"string"',
  "strng",
  "list",
  "list(string, number)",
  "optional(string)",
  "string()",
  'object({"a" = string})',
  "object({a = bool, a = bool})",
  "object({a = optional()})",
  'object({a = optional(number, "x")})',
  "object({a = optional(number, n)})",
])("%s is not a type", (text) => expect(brief(parseTypeConstraint(expression(text)))).toHaveLength(1));

test.each([
  ["list(object({a = optional(number, 1)}))", "[{}, {a = null}, {a = 2}, null]", [{ a: 1 }, { a: 1 }, { a: 2 }, null]],
  ["object({o = optional(object({a = optional(string, 1)}), {})})", "{}", { o: { a: "1" } }],
  ["object({o = optional(object({a = optional(string, 1)}))})", "{}", { o: null }],
  ["map(tuple([object({a = optional(bool, true)})]))", "{k = [{}]}", { k: [{ a: true }] }],
])("the defaults of %s fill %s", (constraint, given, expected) => {
  const { type, defaults } = clean(parseTypeConstraint(expression(constraint)));
  expect(toPlain(convert(applyDefaults(clean(run(given)), defaults), type).value)).toEqual(expected);
});

test("a keyword can start a traversal, as the null provider's aliases do", () => {
  const [{ key, value }] = asPairs(expression('{ null.a = null.b["k"] }'));
  expect([key, value].map((each) => formatTraversal(asTraversal(each)))).toEqual(["null.a", 'null.b["k"]']);
  expect(asTraversal(expression("null.b[k]"))).toBeUndefined();
});
