import type { BlockDefinition } from "@yuba/providers";
import { dynamicType, listType, mapType, mark, objectValue, setType, stringType, type Plain } from "@yuba/values";
import { align } from "../src/diff/align.js";
import { renderChange } from "../src/index.js";
import { at, change, path, schemaOf, value } from "./sample.js";

const options = { color: false };
const inner = { attributes: { x: stringType, y: stringType } };
const BLOCK: BlockDefinition = {
  attributes: {
    any: dynamicType,
    list: listType(stringType),
    map: mapType(stringType),
    nested: { nesting: "list", ...inner },
    set: setType(stringType),
    text: stringType,
  },
  blocks: { disk: { nesting: "list", ...inner }, named: { nesting: "map", ...inner } },
};

/** The lines inside the resource, with ¶ between them and less their common indentation. */
function body(before: Plain, after: Plain, more = {}, block = BLOCK) {
  const text = renderChange(change("thing.a", "update", before, after, more), schemaOf(block), options);
  return text
    .split("\n")
    .slice(2, -2)
    .map((line) => line.slice(6))
    .join("¶");
}

test.each<[string, Plain, Plain, string]>([
  ["text", "a", "b", '~ text = "a" -> "b"'],
  ["text", "a", "", '- text = "a" -> null'],
  ["text", "a", "?", '~ text = "a" -> (known after apply)'],
  ["text", "!a", "!b", "~ text = (sensitive value)"],
  ["text", "a\nb\n", "a\nc\x1b\n", "~ text = <<-EOT¶      a¶    - b¶    + c\\x1b¶  EOT"],
  ["text", '{"n":1.0}', '{"n":2}', "~ text = jsonencode(¶    ~ {¶        ~ n = 1.0 -> 2¶      }¶  )"],
  ["text", "[]", "[ ]", "~ text = jsonencode([]) # whitespace changes"],
  ["text", "[1] a", "[1] b", '~ text = "[1] a" -> "[1] b"'],
  ["any", 1, ["a"], '~ any = 1 -> [¶    + "a",¶  ]'],
  ["set", ["a", "b"], ["b", "c"], '~ set = [¶    - "a",¶    + "c",¶      # (1 unchanged element hidden)¶  ]'],
  ["map", { a: "1", bb: "2" }, null, '- map = {¶    - "a"  = "1"¶    - "bb" = "2"¶  } -> null'],
  [
    "list",
    [..."abcdef"],
    [..."abXdef"],
    '~ list = [¶      # (1 unchanged element hidden)¶      "b",¶    - "c",¶    + "X",¶      "d",¶      # (2 unchanged elements hidden)¶  ]',
  ],
  [
    "nested",
    [{ x: "1" }],
    [{ y: "1" }],
    '~ nested = [¶    ~ {¶        - x = "1" -> null¶        + y = "1"¶      },¶  ]',
  ],
  ["disk", [{ x: "1" }], [{ x: "1" }, { x: "2" }], '+ disk {¶    + x = "2"¶  }¶¶  # (1 unchanged block hidden)'],
  ["named", { k: { x: "1" } }, {}, '- named "k" {¶    - x = "1" -> null¶  }'],
])("%s from %j to %j", (name, before, after, expected) => {
  expect(body({ [name]: before }, { [name]: after })).toBe(expected);
});

test("what forces a replacement says so", () => {
  expect(body({ text: "a" }, { text: "b" }, { replacePaths: [path("text")] })).toBe(
    '~ text = "a" -> "b" # forces replacement',
  );
});

test("a value that only becomes sensitive is hidden, with a warning", () => {
  expect(body({ text: "hunter2" }, { text: "!hunter2" })).toMatch(
    /^# Warning: .* unchanged\.¶~ text = \(sensitive value\)$/,
  );
});

test("sensitive blocks are hidden whole", () => {
  const after = objectValue([["disk", mark(value([{ x: "hunter2" }]), "sensitive")]]);
  expect(body({ disk: [] }, null, { after })).toMatch(/^\+ disk \{¶ +# At least one attribute[^=]*\}$/);
});

test("sensitive values are shown on request", () => {
  const one = change("thing.a", "create", null, { text: "!hunter2" });
  expect(renderChange(one, schemaOf(BLOCK), { color: false, showSensitive: true })).toContain('+ text = "hunter2"');
});

test("a write-only attribute shares the fate of its neighbours", () => {
  const block = { attributes: { key: { type: stringType, writeOnly: true }, x: stringType } };
  expect(body({ x: "1" }, { x: "2" }, {}, block)).toBe('~ key = (write-only attribute)¶~ x   = "1" -> "2"');
});

test("a forgotten resource is indented like any other", () => {
  expect(renderChange(change("thing.a", "forget", { map: { k: "v" } }), schemaOf(BLOCK), options)).toBe(
    `  # thing.a will be removed from the Yuba state but will not be destroyed
  . resource "thing" "a" {
        map = {
            "k" = "v"
        }
    }
`,
  );
});

test.each([
  [
    "delete",
    { reason: "delete_because_each_key" },
    ['thing.a["k"] will be destroyed', '(because key ["k"] is not in for_each map)'],
  ],
  ["no-op", { previousAddress: at("thing.b") }, ['thing.b has moved to thing.a["k"]']],
  [
    "no-op",
    { importing: { id: "i" }, generatedConfig: "x" },
    ['thing.a["k"] will be imported', "(config will be generated)"],
  ],
  [
    "delete-then-create",
    { importing: { id: "i" } },
    ['thing.a["k"] must be replaced', '(imported from "i")', "Warning: this will destroy the imported resource"],
  ],
] as const)("the heading of %s with %j", (action, more, expected) => {
  const text = renderChange(change('thing.a["k"]', action, null, null, more), undefined, options);
  expect(text.match(/(?<=^ {2}# ).*/gm)).toEqual(expected);
});

test.each([30, 30_000])("aligning lists of %d visits each element once, and finds what they share", (length) => {
  const before = Array.from({ length }, (_, i) => String(i));
  const after = before.map((text, i) => (i % 3 === 0 ? `new ${text}` : text)).concat("end");
  const matches = align(before, after);
  expect(matches.flatMap(([from]) => before[from] ?? [])).toEqual(before);
  expect(matches.flatMap(([, to]) => after[to] ?? [])).toEqual(after);
  expect(matches.filter(([from, to]) => from >= 0 && to >= 0)).toHaveLength((length * 2) / 3);
});
