import { readFileSync } from "node:fs";
import { findScenarios, isBeyond, nameOf } from "../src/scenarios/find.js";
import { checkMarks, compareSteps } from "../src/scenarios/judge.js";
import { play } from "../src/scenarios/play.js";
import { recorded } from "../src/scenarios/recordings.js";
import { parseScenario } from "../src/scenarios/scenario.js";

// Node.js stands in for the CLI: `node -p` prints, and `node init` fails.
const played = (text) => play(parseScenario(text), process.execPath);

test("a scenario is steps, then files", () => {
  expect(parseScenario("# why\n! plan -var='a=b c'\n-- main.tf --\nx\n-- @two/main.tf --\n")).toEqual({
    steps: [{ line: "! plan -var='a=b c'", fails: true, verb: "plan", args: ["-var=a=b c"] }],
    files: [
      ["main.tf", "x\n"],
      ["@two/main.tf", ""],
    ],
  });
});

test("a step that differs from the recording fails the scenario", async () => {
  const actual = await played("use two\ncat a\ntext -p 6*7\n-- a --\none\n-- @two/a --\ntwo\n");
  const recording = (answer) => [{}, { lines: ["two", ""] }, { exit: 0, lines: [answer] }];
  expect(() => compareSteps(recording("42"), actual)).not.toThrow();
  expect(() => compareSteps(recording("41"), actual)).toThrow('step 3, "text -p 6*7": 1 difference(s)');
});

test("the rest of a plan's JSON counts only with `full`", () => {
  const actual = [{ step: { line: "plan" }, seen: { full: { variables: 1 } }, output: "" }];
  expect(() => compareSteps([{ full: { variables: 2 } }], actual)).not.toThrow();
  expect(() => compareSteps([{ full: { variables: 2 } }], actual, { full: true })).toThrow(".full.variables");
});

test("without a recording, the marks decide", async () => {
  const actual = await played("run -p 6*7\nsays 42\n! says 43\n! says 42\n");
  expect(() => checkMarks(actual)).toThrow('step 4, "! says 42" exits 0');
});

test("an unknown step is refused", () => expect(played("toString\n")).rejects.toThrow('unknown step "toString"'));

test("every scenario has a recording of its current text", () => {
  const files = findScenarios(".").filter((file) => !isBeyond(file));
  expect(files.length).toBeGreaterThan(300);
  expect(files.filter((file) => !recorded(file, readFileSync(file, "utf8"))).map(nameOf)).toEqual([]);
  expect(recorded(files[0], "plan\n")).toBeUndefined();
});
