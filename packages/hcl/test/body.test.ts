import { rangeText } from "@yuba/diagnostics";
import {
  blockTemplates,
  bodyContent,
  evaluate,
  expandedContent,
  justAttributes,
  mergeBodies,
  overrideBody,
  partialContent,
} from "../src/index.js";
import { body, brief, clean, plain, scope, SECRET } from "./support.js";

const schema = {
  attributes: [{ name: "name", required: true }, { name: "size" }],
  blocks: [{ type: "disk" }, { type: "rule", labels: ["kind"] }],
};
const outline = ({ attributes, blocks }) => [
  ...Array.from(attributes.values(), ({ name, expression }) => `${name}=${rangeText(expression.range)}`),
  ...blocks.map(({ type, labels }) => [type, ...labels].join(" ")),
];

test.each([
  ["a.tf", 'name = 1\ndisk {}\ndisk {}\nrule "in" {}\nrule out {}'],
  ["a.json", '{"//": "note", "name": 1, "disk": [{}, {}], "rule": {"in": {}, "out": [{}], "none": null}}'],
  ["a.json", '[{"name": 1, "disk": {}}, {"disk": {}, "rule": [{"in": {}}, {"out": {}}]}]'],
])("both syntaxes read alike: %s %s", (name, text) => {
  expect(outline(clean(bodyContent(body(text, name), schema)))).toEqual([
    "name=1",
    "disk",
    "disk",
    "rule in",
    "rule out",
  ]);
});

test.each([
  ["a.tf", "name = 1\nsise = 1", "2,1-5 Unsupported argument", 'Did you mean "size"?'],
  ["a.tf", "name = 1\ndisk = {}", "2,1-5 Unsupported argument", "It is a block"],
  ["a.tf", "name = 1\nsize {}", "2,1-5 Unsupported block type", "It is an argument"],
  ["a.tf", "name = 1\nrule {}", "2,6-7 Missing block label", 'rule "KIND"'],
  ["a.tf", "name = 1\ndisk x {}", "2,6-7 Too many block labels", "no labels"],
  ["a.tf", "size = 1", "1,1-1 Missing required argument", '"name"'],
  ["a.json", '{"name": 1, "dsik": {}}', "1,13-19 Unsupported argument", 'Did you mean "disk"?'],
  ["a.json", '{"name": 1, "name": 2}', "1,13-19 Duplicate argument", "already set"],
  ["a.json", '{"name": 1, "rule": {}}', "1,21-22 Missing block label", "kind"],
  ["a.json", '{"name": 1, "disk": 3}', "1,21-22 JSON object expected", "disk"],
])("%s %j gives %s", (name, text, place, hint) => {
  const result = bodyContent(body(text, name), schema);
  expect(brief(result)).toEqual([place]);
  expect(result.diagnostics[0].detail).toContain(hint);
});

test.each([
  ["a.tf", "name = 1\nother = 2\ndisk {}"],
  ["a.json", '{"name": 1, "other": 2, "disk": {}}'],
])("a partial read of %s leaves the rest", (name, text) => {
  const { rest } = clean(partialContent(body(text, name), schema));
  expect([...clean(justAttributes(rest)).keys()]).toEqual(["other"]);
  expect(outline(clean(bodyContent(rest, { attributes: [{ name: "other" }, { name: "name" }] })))).toEqual(["other=2"]);
});

test("a second read with the same schema costs nothing", () => {
  const file = body("name = 1");
  expect(bodyContent(file, schema)).toBe(bodyContent(file, schema));
});

test("an override replaces arguments, and all blocks of a type, dynamic or not", () => {
  const base = body('name = 1\nsize = 1\ndisk {}\ndynamic "rule" {\nfor_each = [1]\nlabels = ["a"]\ncontent {}\n}');
  const override = body('size = 2\nrule "b" {}\ndynamic "disk" {\nfor_each = []\ncontent {}\n}');
  expect(outline(clean(expandedContent(overrideBody(base, override), schema, scope)))).toEqual([
    "name=1",
    "size=2",
    "rule b",
  ]);
});

test("an unknown name in an overridden block is only a warning", () => {
  expect(bodyContent(overrideBody(body("name = 1"), body("x = 1")), schema).diagnostics).toMatchObject([
    { severity: "warning" },
  ]);
});

test("merged bodies share the required arguments, and may not repeat one", () => {
  expect(
    outline(clean(bodyContent(mergeBodies(body("size = 1\ndisk {}"), body("name = 2\ndisk {}")), schema))),
  ).toEqual(["size=1", "name=2", "disk", "disk"]);
  expect(brief(bodyContent(mergeBodies(body("name = 1"), body("name = 2")), schema))).toEqual([
    "1,1-5 Duplicate argument",
  ]);
});

describe("dynamic blocks", () => {
  const disks = { attributes: [{ name: "x" }], blocks: [{ type: "disk" }] };
  const dynamic = (forEach, content, more = "") =>
    `dynamic "disk" {\nfor_each = ${forEach}\n${more}\ncontent {\n${content}\n}\n}`;
  const expand = (text) => expandedContent(body(text), disks, scope);
  const values = (block) => {
    const { attributes, blocks } = clean(expandedContent(block.body, disks, block.scope));
    return attributes.has("x") ? plain(attributes.get("x").expression, block.scope) : blocks.map(values);
  };

  test("keep their place among static ones, and nest", () => {
    const inner = dynamic("{k = 1}", 'x = "${disk.key}${disk.value}${it.key}"', "iterator = it");
    expect(clean(expand(`disk { x = 0 }\n${dynamic("list", inner)}\ndisk { x = 9 }`)).blocks.map(values)).toEqual([
      0,
      ["0ak"],
      ["1bk"],
      9,
    ]);
  });

  test("an unknown for_each gives one placeholder", () => {
    expect(clean(expand(dynamic('later == "" ? list : list', ""))).blocks).toMatchObject([{ unknown: true }]);
  });

  test("the elements of a secret carry its marks and are never shown", () => {
    const [block] = clean(expand(dynamic("secrets", "x = provider::x::reject(disk.value)"))).blocks;
    const { diagnostics } = evaluate(block.body.attributes.get("x").expression, block.scope);
    expect([block.marks, diagnostics.length]).toEqual([["sensitive"], 1]);
    expect(JSON.stringify(diagnostics)).not.toContain(SECRET);
  });

  test("can be listed without evaluating", () => {
    const [
      {
        type,
        dynamic: { iterator, forEach },
      },
    ] = clean(blockTemplates(body(dynamic("nope", "")), disks)).blocks;
    expect([type, iterator, rangeText(forEach.range)]).toEqual(["disk", "disk", "nope"]);
  });

  test.each([
    [dynamic("null", ""), "2,12-16 Invalid dynamic for_each"],
    [dynamic("1", ""), "2,12-13 Invalid dynamic for_each"],
    [dynamic("[]", "", "iterator = a.b"), "3,12-15 Invalid iterator"],
    ['dynamic "disk" { for_each = [] }', "1,16-16 Missing content block"],
    ['dynamic "dusk" {}', "1,9-15 Unsupported block type"],
  ])("%j gives %s", (text, place) => expect(brief(expand(text))).toEqual([place]));
});
