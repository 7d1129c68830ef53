import { readFileSync } from "node:fs";
import { join } from "node:path";
import { formatProvider } from "@yuba/addresses";
import { LANGUAGE_VERSION } from "@yuba/diagnostics";
import { describeType, toPlain } from "@yuba/values";
import { formatState, parseState, sameState } from "../src/index.js";
import { instance, stateOf } from "./support.js";

const fixture = (name) => readFileSync(join(__dirname, "fixtures", `${name}.tfstate`), "utf8");
const read = (name) => parseState(fixture(name), name);
const written = (state) => formatState({ state, lineage: "l", serial: 1 });

test.each(["format-4", "written-by-opentofu"])("%s is written back byte for byte", (name) => {
  expect(formatState(parseState(Buffer.from(fixture(name)), name))).toBe(
    fixture(name).replace("1.11.5", LANGUAGE_VERSION),
  );
});

test("white space is dropped, but not from strings", () => {
  const spaced = JSON.stringify(JSON.parse(written(stateOf(instance("a.b", ' x \\" }\\')))), null, 2);
  expect(parseState(spaced, "s").state.instances.get("a.b").current.attributes).toBe('{"id":" x \\\\\\" }\\\\"}');
});

test("unknown members are dropped", () => {
  const plain = written(stateOf("a.b"));
  expect(formatState(parseState(plain.replace('"schema_version"', '"later":[],$&'), "s"))).toBe(plain);
});

test("an identity is kept, with every digit, and a version alone is not one", () => {
  const rewritten = (members) =>
    formatState(parseState(written(stateOf("a.b")).replace('"schema_version"', `${members},$&`), "s"));
  expect(rewritten('"identity_schema_version":2,"identity":{\n"id": 12345678901234567890}')).toContain(
    '"identity":{"id":12345678901234567890},"identity_schema_version":2',
  );
  expect(rewritten('"identity_schema_version":0')).not.toContain("identity");
});

test("an output may be called __proto__", () => {
  const text = '{"version":4,"outputs":{"__proto__":{"value":"x","type":"string"}}}';
  expect([...parseState(text, "s").state.outputs.keys()]).toEqual(["__proto__"]);
});

test("resources and instances are written in OpenTofu's order, and ephemeral ones not at all", () => {
  const state = stateOf('module.m.a.a["b"]', "b.a[10]", "b.a[9]", "ephemeral.e.e", "data.z.z", "a_b.a", "a.z");
  const { resources } = JSON.parse(written(state));
  expect(resources.flatMap(({ instances }) => instances.map(({ attributes }) => attributes.id))).toEqual([
    ...["data.z.z", "a.z", "a_b.a", "b.a[9]", "b.a[10]", 'module.m.a.a["b"]'],
  ]);
});

test("format 1 tells maps from lists and keeps the schema version", () => {
  const { state, serial } = read("format-1");
  const { current, provider } = state.instances.get("cloud_server.web");
  const attributes = { id: "s-1", "tags.%": "1", "tags.role": "web", "ports.#": "1", "ports.0": "80" };
  expect(Object.fromEntries(current.flatAttributes)).toEqual(attributes);
  expect([serial, current.schemaVersion, provider.source]).toEqual([4, 2, "registry.opentofu.org/-/cloud"]);
  expect(toPlain(state.outputs.get("name").value)).toBe("web");
});

test("format 2 keeps aliases, taints and sensitive outputs", () => {
  const { state } = read("format-2");
  const { current, provider } = state.instances.get("cloud_server.web");
  const { value, sensitive } = state.outputs.get("zones");
  expect([current.tainted, provider.alias, sensitive]).toEqual([true, "west", true]);
  expect(describeType(value.type)).toBe("list of string");
});

test("format 3 keeps modules, keys, deposed objects and private data", () => {
  const { state } = read("format-3");
  const { current, deposed, provider } = state.instances.get("module.app.cloud_server.web[1]");
  expect(formatProvider(provider)).toBe('module.app.provider["registry.opentofu.org/-/cloud"].west');
  expect(String(current.private)).toBe('{"timeouts":{"create":30,"delete":60}}');
  expect(deposed.get("00000001").flatAttributes.get("id")).toBe("s-1");
  expect(state.instances.get("data.terraform_remote_state.net").provider.source).toBe("terraform.io/builtin/terraform");
  expect([...state.outputs.keys()]).toEqual(["sizes"]);
});

test("an old provider address may have spaces between its parts", () => {
  const text = written(stateOf("a.b")).replace(/"provider":".*?\]"/, '"provider":"provider. cloud .west"');
  const { provider } = parseState(text, "s").state.instances.get("a.b");
  expect(formatProvider(provider)).toBe('provider["registry.opentofu.org/-/cloud"].west');
});

test("an empty file is no state", () => expect(parseState("", "s")).toBeUndefined());

const whole = written(stateOf(instance("a.b", "hunter2")));
test.each([
  ["cut short", whole.slice(0, -60), /invalid or cut short/],
  ["followed by more", `${whole}{}`, /line 2, column 1/],
  ["wrong inside attributes", whole.replace('"hunter2"', "hunter2"), /invalid/],
  ["not an object", "[]", /must be an object/],
  ["without a version", "{}", /no format version/],
  ["of a later format", '{"version":5}', /format 5/],
  ["encrypted", '{"serial":1,"encryption_version":"v0"}', /is encrypted/],
  ["of a negative serial", '{"version":4,"serial":-1}', /"serial" must be a whole number/],
  ["without a provider", whole.replace(/"provider":".*?\]",/, ""), /in a\.b, no provider/],
  ["with an instance twice", whole.replace(/"instances":\[(.*?\]\})\]/, '"instances":[$1,$1]'), /appears twice/],
  ["with a mistyped output", '{"version":4,"outputs":{"o":{"value":"hunter2","type":"bool"}}}', /output "o"/],
  ["nested without end", `{"version":4,"resources":${"[".repeat(100_000)}`, /invalid/],
])("a state that is %s is refused by name, with no value quoted", (_, text, reason) => {
  const parse = () => parseState(text, "my.tfstate");
  expect(parse).toThrow(reason);
  expect(parse).toThrow(/my\.tfstate/);
  expect(parse).not.toThrow(/hunter2/);
});

test("states are the same whatever the order of their checks, and differ in any stored detail", () => {
  const { state } = read("format-4");
  expect(sameState(state, { ...read("format-4").state, checks: state.checks.toReversed() })).toBe(true);
  for (const detail of ["9007199254740993", "west", "00c0ffee", "It is down", "Use big"]) {
    const changed = fixture("format-4").replace(detail, `${detail.slice(0, -1)}2`);
    expect(sameState(state, parseState(changed, "s").state)).toBe(false);
  }
});
