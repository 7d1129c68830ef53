import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { answer, expected } from "./recorded.js";

// Each line of each fixture is an expression, with what OpenTofu 1.11.5 made of it.
const directory = join(__dirname, "fixtures", "expressions");

describe.each(readdirSync(directory))("%s", (name) => {
  const cases = readFileSync(join(directory, name), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  test.each(cases.map((one) => [one.source.slice(0, 120), one]))("%s", (_, one) =>
    expect(answer(one)).toEqual(expected(one)),
  );
});
