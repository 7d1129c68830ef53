import { parseTraversal } from "@yuba/hcl";
import {
  compareAddresses,
  formatAddress,
  formatDeclaration,
  formatProvider,
  formatSubject,
  parseAddress,
  parseProviderAddress,
  parseProviderSource,
  parseReference,
  parseSelector,
} from "../src/index.js";

const address = (text) => parseAddress(text).value;

test.each([
  "a.b",
  "a.b[10]",
  'a.b["10"]',
  'a.b[""]',
  "data.a.b",
  'module.m["x"].module.n[0].ephemeral.a.b',
  'a.b["say \\"hi\\"\\n\\\\"]',
  'a.b["$${x} %%{y}"]',
  'a.b["é 日本 \\u00a0"]',
])("%s is written as it was read", (text) => expect(formatAddress(address(text))).toBe(text));

test.each(["a", "module.m", "a.b.c", "a.b[1.5]", "a.b[0][1]", "data.a", "module", "a.b[", ""])(
  "%j is no instance's address",
  (text) => {
    expect(parseAddress(text)).toMatchObject({ value: undefined, diagnostics: [{ severity: "error" }] });
  },
);

test("a declaration has no keys", () => expect(formatDeclaration(address("module.m[0].a.b[1]"))).toBe("module.m.a.b"));

test("instances sort as OpenTofu lists them", () => {
  const sorted = ["data.z.z", "a.b", "a.b[2]", "a.b[10]", 'a.b["1"]', "module.z.a.b", "module.a.module.b.a.b"];
  expect(sorted.toReversed().map(address).sort(compareAddresses).map(formatAddress)).toEqual(sorted);
});

test.each([
  ["null", "registry.opentofu.org/hashicorp/null"],
  ["HashiCorp/Null", "registry.opentofu.org/hashicorp/null"],
  ["example.com:443/a/b", "example.com/a/b"],
  ["a/b/c/d", undefined],
  ["a/terraform-provider-b", undefined],
  ["a/b_c", undefined],
])("the source %s is %s", (text, source) => expect(parseProviderSource(text).value).toBe(source));

test.each([
  'provider["example.com/a/b"]',
  'module.m.provider["example.com/a/b"].east',
  'provider["example.com/a/b"].east["we\\"st"]',
])("%s is written as it was read", (text) => expect(formatProvider(parseProviderAddress(text))).toBe(text));

test.each([
  ["var.a.b", "var.a", 1],
  ["a.b[0].c", "a.b[0]", 1],
  ["resource.var.b", "var.b", 0],
  ['module.m["k"].out[0]', 'module.m["k"].out', 1],
  ["self.id", "self", 1],
])("%s refers to %s", (text, subject, rest) => {
  const { value } = parseReference(parseTraversal(text, "test").value);
  expect([formatSubject(value.subject), value.rest.length]).toEqual([subject, rest]);
});

test.each([
  ["a.b", "a.b[1]", true],
  ["a.b[0]", "a.b[1]", false],
  ["a.b", "module.m.a.b", false],
  ["module.m", "module.m[0].module.n.a.b", true],
  ["module.m.a.b", "module.m[0].a.b", false],
  ["module.m[*].a.*", 'module.m["x"].a.b[0]', true],
  ["module.m[*].a.*", "module.m[0].c.b", false],
  ["aws_*.*_log*", "aws_s3.access_logs", true],
  ["*.*", "data.a.b", false],
  ["a.ab*ba", "a.aba", false],
  ['a.b["*"]', 'a.b["x"]', false],
])("%s takes %s: %p", (text, instance, taken) =>
  expect(parseSelector(text).value.contains(address(instance))).toBe(taken),
);
