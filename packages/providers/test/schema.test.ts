import { locate } from "@yuba/diagnostics";
import { parseTraversal } from "@yuba/hcl";
import { dynamicType, formatPath, listType, mapType, numberType, objectType, stringType } from "@yuba/values";
import {
  attributeAt,
  blockFromJson,
  blockToJson,
  checkTraversal,
  coerceValue,
  decodeBody,
  defineBlock,
  defineProviderSchema,
  locateDiagnostics,
  markSensitive,
  nullWriteOnly,
  providerSchemaToJson,
} from "../src/index.js";
import { writeOnlyPaths } from "../src/flagged.js";
import { body, marksOf, plain, scope, value } from "./support.js";

const secrets = { key: { type: stringType, sensitive: true }, once: { type: stringType, writeOnly: true } };
const schema = defineBlock({
  description: "A *server*",
  descriptionKind: "markdown",
  attributes: {
    ...secrets,
    old: { type: objectType([["a", dynamicType]]), deprecated: true, optional: true, computed: true },
    zones: listType(stringType),
    tags: mapType(stringType),
    users: { nesting: "map", attributes: secrets },
  },
  blocks: { list: { nesting: "list", maxItems: 3, attributes: secrets }, set: { nesting: "set", attributes: secrets } },
});
const steps = (text) => parseTraversal(`x${text}`, "reference").value.steps;
const path = (text) => steps(text).map(({ range, ...step }) => step);
const object = decodeBody(body('once = secret\nusers = { a = {} }\nlist { once = "x" }\nset {}'), schema, scope).value;

test("sensitive attributes are marked even when null, and a set is marked whole", () => {
  expect(marksOf(markSensitive(object, schema))).toEqual([".key", ".list[0].key", ".once", ".set", '.users["a"].key']);
});

test("write-only attributes are found and nulled at every depth", () => {
  expect(writeOnlyPaths(object, schema).map(formatPath)).toEqual([
    ".once",
    '.users["a"].once',
    ".list[0].once",
    ".set[...].once",
  ]);
  const nulled = nullWriteOnly(object, schema);
  expect(plain(nulled)).toMatchObject({ once: null, list: [{ once: null }] });
  expect(marksOf(nulled)).toEqual([]);
});

test("a schema with neither flag leaves the very same value", () => {
  const [block, given] = [defineBlock({ attributes: { a: stringType } }), value('{ a = "x" }')];
  expect(markSensitive(given, block)).toBe(given);
  expect(nullWriteOnly(given, block)).toBe(given);
});

test.each([
  [".list[0].key", []],
  ['.users["a"].key', []],
  [".old.a.b", ["Deprecated attribute"]],
  [".zone", ["Unsupported attribute"]],
  ['["key"]', ["Object cannot be indexed"]],
  [".list.key", ["List of blocks needs an index"]],
  [".list[0].nope", ["Unsupported attribute"]],
  [".set[0]", ["Set of blocks has no keys"]],
  [".key.inner", ["Unsupported attribute"]],
])("the steps %s draw %j", (text, expected) => {
  expect(checkTraversal(schema, steps(text)).map(({ summary }) => summary)).toEqual(expected);
});

test("deprecated blocks and nested attributes draw the provider's own advice", () => {
  const old = { deprecated: true, deprecationMessage: "Use size." };
  const attributes = { bytes: { type: stringType, ...old } };
  const block = defineBlock({
    attributes: { disks: { nesting: "list", attributes } },
    blocks: { volume: { nesting: "single", ...old } },
  });
  for (const text of [".disks[0].bytes", ".volume"])
    expect(checkTraversal(block, steps(text))).toMatchObject([
      { code: "deprecated", detail: expect.stringContaining("Use size.") },
    ]);
});

test("a near miss is suggested", () => expect(checkTraversal(schema, steps(".zone"))[0].detail).toContain('"zones"?'));

test.each([
  [".once", true],
  [".list[0].once", true],
  ['.users["a"].once', true],
  [".list", undefined],
  [".once[0]", undefined],
])("the attribute at %s is write-only: %p", (text, expected) => {
  expect(attributeAt(schema, path(text))?.writeOnly).toBe(expected);
});

test.each([
  ["", 1],
  [".key", 1],
  [".zones", 2],
  [".zones[1]", 4],
  [".zones[5]", 2],
  ['.tags["b"]', 7],
  [".list[1]", 1],
  [".list[1].key", 11],
  [".list[0].key", 9],
  [".list[2].key", 1],
])("a provider's error at %j is on line %d", (text, line) => {
  const source = 'r {\nzones = [\n"a",\n"b",\n]\ntags = {\nb = 1\n}\nlist {}\nlist {\nkey = 1\n}\n}';
  const problem = { severity: "error", summary: "No", detail: "", path: path(text) };
  const [located] = locateDiagnostics([problem], body(source).blocks[0].body, "a.b");
  expect([locate(located.subject).start.line, located.address]).toEqual([line, "a.b"]);
});

test("a loose object is completed and converted", () => {
  const { value: coerced, diagnostics } = coerceValue(value("{ zones = [1], list = [{ key = secret }] }"), schema);
  expect(diagnostics).toEqual([]);
  expect(plain(coerced)).toMatchObject({ key: null, zones: ["1"], list: [{ key: "hunter2", once: null }], set: [] });
  expect(marksOf(coerced)).toEqual([".list[0].key"]);
});

test.each([
  ["1", "it must be an object"],
  ["{ zone = [] }", 'Did you mean "zones"?'],
  ["{ list = [{ key = [] }] }", ".list[0].key"],
  ["{ set = {} }", "it must be a set"],
])("%s does not fit", (text, detail) =>
  expect(coerceValue(value(text), schema).diagnostics[0].detail).toContain(detail),
);

test("a schema survives JSON", () => {
  expect(blockFromJson(JSON.parse(JSON.stringify(blockToJson(schema))))).toEqual(schema);
});

test("a provider's schema has the form of `providers schema -json`", () => {
  const provider = defineProviderSchema({
    resources: { a_b: { version: 2, attributes: { ids: { type: listType(numberType), computed: true } } } },
    functions: { f: { parameters: [{ name: "x", type: stringType, allowNull: true }], returns: dynamicType } },
  });
  const kind = { description_kind: "plain" };
  expect(providerSchemaToJson(provider)).toEqual({
    provider: { version: 0, block: kind },
    resource_schemas: {
      a_b: {
        version: 2,
        block: { ...kind, attributes: { ids: { ...kind, type: ["list", "number"], computed: true } } },
      },
    },
    functions: {
      f: {
        description: "",
        summary: "",
        return_type: "dynamic",
        parameters: [{ name: "x", description: "", type: "string", is_nullable: true }],
      },
    },
  });
});
