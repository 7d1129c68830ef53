import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DiagnosticError } from "@yuba/diagnostics";
import { fromPlain, listValue, mark, stringValue, type Value } from "@yuba/values";
import { decodePlan, encodePlan, isPlanFile } from "../src/index.js";
import { change, everything, formatOne, plan, saved } from "./sample.js";

const text = (content: string) => new TextEncoder().encode(content);
const withValue = (after: Value) => saved(plan({ changes: [change("thing.a", "create", { after })] }));

test("a plan comes back as it was saved", () => {
  expect(decodePlan(encodePlan(everything()), "p")).toEqual(everything());
});

test.each([
  [1, formatOne],
  [2, everything],
])("a plan of format %i opens whole", (version, expected) => {
  expect(decodePlan(readFileSync(join(__dirname, `fixtures/format-${version}.plan`)), "p")).toEqual(expected());
});

test("a plan that is longer than one batch comes back whole", () => {
  const after = stringValue("é".repeat(1_500_000));
  const changes = [0, 1, 2, 3, 4, 5].map((i) => change(`thing.a[${i}]`, "create", { after }));
  const read = decodePlan(encodePlan(saved(plan({ changes }))), "p").plan.changes;
  expect(read.map((one) => one.after.kind === "string" && one.after.value === after.value)).toEqual(
    Array(6).fill(true),
  );
});

test("a type is written once, however many values have it", () => {
  const changes = [1, 2, 3].map((i) => change(`thing.a[${i}]`, "create", { after: fromPlain({ unusual: i }) }));
  expect(new TextDecoder().decode(encodePlan(saved(plan({ changes })))).match(/unusual/g)).toHaveLength(1);
});

test("an ephemeral value is refused, and a deprecation mark is dropped", () => {
  expect(() => encodePlan(withValue(listValue([mark(stringValue("x"), "ephemeral")])))).toThrow("ephemeral");
  const deprecated = mark(stringValue("x"), { kind: "deprecated", by: "a", message: "b" });
  expect(decodePlan(encodePlan(withValue(deprecated)), "p").plan.changes[0]!.after).toEqual(stringValue("x"));
});

const whole = encodePlan(everything());

test.each([
  ["an empty file", text(""), /my\.plan is not a plan file/],
  ["a state", text('{"version": 4}'), /my\.plan is not a plan file/],
  ["OpenTofu's plan", text("PK\x03\x04..."), /my\.plan is a zip archive, as the plans of OpenTofu/],
  ["a newer plan", text("yuba-plan 3 whatever"), /my\.plan has plan format 3/],
  ["half a header", whole.subarray(0, 13), /my\.plan is damaged: its first line/],
  ["half a plan", whole.subarray(0, 500), /my\.plan is damaged: it is cut short/],
  ["a changed byte", whole.map((byte, i) => (i === 500 ? byte ^ 1 : byte)), /its checksum does not match/],
  ["a plan with no records", text("yuba-plan 1 0 00000000\n"), /one of its records is malformed/],
])("%s is refused", (_, bytes, message) => {
  expect(() => decodePlan(bytes, "my.plan")).toThrow(DiagnosticError);
  expect(() => decodePlan(bytes, "my.plan")).toThrow(message);
});

test("a graph that cannot run is refused", () => {
  const graph = { operations: [{ kind: "update", subject: "thing.a", operands: {}, after: [] }] } as const;
  expect(() => decodePlan(encodePlan(saved(plan({ graph }))), "p")).toThrow("in its execution graph");
});

test("a plan is told from a state", () => {
  expect([whole, text("PK\x03\x04"), text("{}"), text("")].map(isPlanFile)).toEqual([true, true, false, false]);
});
