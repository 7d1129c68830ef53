import { SourceFile, error, warning } from "@yuba/diagnostics";
import { diagnosticToJson, renderDiagnostic, renderDiagnostics, wrapText } from "../src/index.js";

const SOURCE = 'resource "thing" "a" {\n  né = var.port + 1\n}\n';

function range(part: string, text = SOURCE, name = "main.tf") {
  const start = text.indexOf(part);
  return { file: new SourceFile(name, text), start, end: start + part.length };
}

const problem = {
  ...error("Invalid operand", "A number is required.", range("var.port")),
  address: "thing.a",
  values: [{ traversal: "var.port", statement: 'is "http"' }],
};

test("a diagnostic shows its place, its source and the values there", () => {
  expect(renderDiagnostic(problem, { color: false })).toBe(`
Error: Invalid operand

  with thing.a,
  on main.tf line 2, in resource "thing" "a":
   2:   né = var.port + 1
    ├────────────────
    │ var.port is "http"

A number is required.
`);
  expect(renderDiagnostic(problem, { color: true })).toContain("\x1b[4mvar.port\x1b[0m");
});

test("its JSON counts the highlight in bytes", () => {
  expect(diagnosticToJson(problem)).toMatchObject({
    range: { filename: "main.tf", start: { line: 2, column: 8, byte: 31 } },
    snippet: {
      context: 'resource "thing" "a"',
      code: "  né = var.port + 1",
      start_line: 2,
      highlight_start_offset: 8,
      highlight_end_offset: 16,
    },
  });
});

test("in JSON syntax the context is a path", () => {
  const subject = range("7", '{"resource": {"thing": [{"a": 7}]}}', "main.tf.json");
  expect(diagnosticToJson(error("E", "", subject)).snippet?.context).toBe("resource.thing[0]");
});

test("source that holds a secret is in neither form", () => {
  const hidden = { ...error("E", "", range("hunter2", 'key = "hunter2"')), hideSource: true };
  const both = renderDiagnostic(hidden, { color: false }) + JSON.stringify(diagnosticToJson(hidden));
  expect(both).toContain("main.tf line 1");
  expect(both).not.toContain("hunter2");
});

test("a huge line is cut around the subject", () => {
  const line = `a = "${"x".repeat(100_000)}HERE${"y".repeat(100_000)}"`;
  const text = renderDiagnostic(error("E", "", range("HERE", line)), { color: false });
  expect(text).toMatch(/1: …x{80}HEREy+…\n/);
  expect(text.length).toBeLessThan(600);
});

test("control characters are spelled out wherever they are", () => {
  const bad = "\x1b[2J\r\u009b";
  const one = { ...error(bad, `${bad}.`, range("x", `x = "${bad}"`, bad)), address: bad };
  expect(renderDiagnostic(one, { color: false }).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

describe("a list", () => {
  const warnings = ["1", "var", "né"].map((part) => warning("Odd", `About ${part}.`, range(part)));
  const headlines = (text: string) => text.match(/^(Error|Warning|About|\(and).*/gm);

  test("has warnings first, and counts those that repeat", () => {
    expect(headlines(renderDiagnostics([problem, ...warnings]))).toEqual([
      "Warning: Odd",
      "About né.",
      "(and 2 more similar warnings elsewhere)",
      "Error: Invalid operand",
    ]);
    expect(headlines(renderDiagnostics(warnings, { consolidateWarnings: false }))).toHaveLength(6);
  });

  test("is compact only when it holds no error", () => {
    expect(renderDiagnostics(warnings, { compactWarnings: true })).toContain(
      "- Odd\n  on main.tf line 2 (and 2 more)\n",
    );
    expect(renderDiagnostics([...warnings, problem], { compactWarnings: true })).toContain("About");
  });
});

test("prose is wrapped, and indented lines are not", () => {
  expect(wrapText("one two three\n  four five six", 9)).toBe("one two\nthree\n  four five six");
});
