import { formatTraversal } from "@yuba/hcl";
import { rangeText } from "@yuba/diagnostics";
import { conforms, dynamicType, listType, numberType, objectType, setType, stringType } from "@yuba/values";
import { blockType, bodyExpressions, bodyReferences, decodeBody, defineBlock, emptyValue } from "../src/index.js";
import { body, lines, marksOf, plain, scope } from "./support.js";

const port = { attributes: { port: numberType } };
const schema = defineBlock({
  attributes: {
    name: stringType,
    disks: { nesting: "list", attributes: { size: { type: numberType, required: true }, kind: stringType } },
  },
  blocks: {
    one: { nesting: "single", ...port },
    always: { nesting: "group", ...port },
    list: { nesting: "list", maxItems: 2, ...port, blocks: { inner: { nesting: "list", ...port } } },
    set: { nesting: "set", ...port },
    map: { nesting: "map", ...port },
    loose: { nesting: "list", attributes: { any: dynamicType } },
    bag: { nesting: "set", attributes: { any: dynamicType } },
  },
});
const decode = (text, block = schema, filename = "main.tf") => decodeBody(body(text, filename), block, scope);
const dynamic = (type, forEach, content) =>
  `dynamic "${type}" {\n for_each = ${forEach}\n content {\n ${content}\n }\n}`;

test("an empty body gives the empty value", () => {
  const empty = {
    name: null,
    disks: null,
    one: null,
    always: { port: null },
    list: [],
    set: [],
    map: {},
    loose: [],
    bag: [],
  };
  expect(plain(decode("").value)).toEqual(empty);
  expect(plain(emptyValue(schema))).toEqual(empty);
  expect(blockType(schema)).toBe(blockType(schema));
});

test.each([
  ["name", "name = 1", "1"],
  ["disks", 'disks = [{ size = "2" }]', [{ size: 2, kind: null }]],
  ["one", "one { port = 1 }", { port: 1 }],
  ["always", "always { port = 1 }", { port: 1 }],
  ["set", "set { port = 2 }\nset { port = 1 }\nset { port = 2 }", [{ port: 1 }, { port: 2 }]],
  ["map", 'map "b" { port = 2 }\nmap "a" {}', { a: { port: null }, b: { port: 2 } }],
  ["loose", "loose { any = 1 }\nloose { any = [] }", [{ any: 1 }, { any: [] }]],
  ["bag", 'bag { any = 1 }\nbag { any = "a" }', [{ any: "1" }, { any: "a" }]],
  ["set", `set { port = 9 }\n${dynamic("set", "[1]", "port = set.value")}`, [{ port: 1 }, { port: 9 }]],
  ["list", dynamic("list", "[7]", "inner { port = list.value }"), [{ port: null, inner: [{ port: 7 }] }]],
])("%s from %j", (name, text, expected) => {
  const { value, diagnostics } = decode(text);
  expect(diagnostics).toEqual([]);
  expect(plain(value)[name]).toEqual(expected);
  expect(conforms(value.type, blockType(schema))).toBe(true);
});

test.each([
  ["\nname = []", "2: Wrong type of value"],
  ["disks = [{}]", "1: Wrong type of value"],
  ["one {}\none {}", "2: Duplicate one block"],
  ["list {}\nlist {}\nlist {}\nlist {}", "3: Too many list blocks"],
  ['map "a" {}\nmap "a" {}', "2: Duplicate map block"],
  ["bag { any = 1 }\nbag { any = [] }", "1: Inconsistent bag blocks"],
])("%j is refused", (text, expected) => expect(lines(decode(text).diagnostics)).toEqual([expected]));

test("too few blocks are an error, unless their number is unknown", () => {
  const block = defineBlock({ blocks: { a: { nesting: "list", minItems: 2 }, b: { nesting: "single", minItems: 1 } } });
  expect(lines(decode("a {}", block).diagnostics)).toEqual(["1: Too few a blocks", "1: Missing b block"]);
  expect(decode(`b {}\n${dynamic("a", "later", "")}`, block).diagnostics).toEqual([]);
});

test("an unknown for_each makes a collection unknown, and a single block's arguments", () => {
  const { entries } = decode(`${dynamic("list", "later", "port = 1")}\n${dynamic("one", "later", "port = 1")}`).value;
  expect(entries.get("list")).toMatchObject({ kind: "unknown", type: { kind: "list" } });
  expect(entries.get("one").entries.get("port")).toMatchObject({ kind: "unknown", type: numberType });
});

test("in the older SDK's kind of schema, a for_each marks only the arguments", () => {
  const older = defineBlock({ blocks: { list: { nesting: "list", ...port } } });
  expect(marksOf(decode(dynamic("list", "secrets", "port = 1"), older).value)).toEqual([".list[0].port"]);
});

test("marks stay on arguments, and pass from a for_each to its blocks", () => {
  const { value } = decode(`name = secret\n${dynamic("list", "secrets", "port = 1")}`);
  expect(marksOf(value)).toEqual([".list[0]", ".list[0].port", ".name"]);
});

describe("a list of objects in a schema of the older SDK", () => {
  const route = objectType([["to", stringType]]);
  const rule = setType(
    objectType([
      ["port", numberType],
      ["route", listType(route)],
    ]),
  );
  const older = defineBlock({ attributes: { rule } });
  test.each([
    ["", null],
    ["rule = []", []],
    ['rule {\n route { to = "a" }\n}', [{ port: null, route: [{ to: "a" }] }]],
    [dynamic("rule", "[1]", "port = rule.value"), [{ port: 1, route: null }]],
    [dynamic("rule", "[]", ""), null],
  ])("is read from %j", (text, expected) => {
    const { value, diagnostics } = decode(text, older);
    expect([plain(value).rule, diagnostics]).toEqual([expected, []]);
  });

  test("is an argument in JSON", () => {
    expect(plain(decode('{"rule": []}', older, "main.tf.json").value).rule).toEqual([]);
  });

  test("cannot be blocks in a schema that is plainly newer", () => {
    expect(decode("rule {}", defineBlock({ attributes: { rule, route } })).diagnostics).toHaveLength(1);
  });
});

describe("references", () => {
  const text = `name = a.b[count.index].id\n${dynamic("list", "var.ports", "port = max(c.d[list.key].id, list.value)")}`;

  test("leave out iterators, and the indexes that need one", () => {
    const { references, calls } = bodyReferences(body(text), schema);
    expect(references.map((one) => formatTraversal(one) + (one.computedIndex ? "[?]" : "")).sort()).toEqual([
      "a.b[?]",
      "c.d",
      "count.index",
      "var.ports",
    ]);
    expect(calls.map(({ name }) => name)).toEqual(["max"]);
  });

  test("expressions are grouped under their top-level name", () => {
    const found = [...bodyExpressions(body(text), schema)].map(([name, all]) => [
      name,
      all.map(({ range }) => rangeText(range)),
    ]);
    expect(found).toEqual([
      ["name", ["a.b[count.index].id"]],
      ["list", ["var.ports", "max(c.d[list.key].id, list.value)"]],
    ]);
  });
});
