import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function check(name, source, dependencies, other = "") {
  const packages = mkdtempSync(join(tmpdir(), "layers-"));
  mkdirSync(join(packages, name, "src"), { recursive: true });
  writeFileSync(
    join(packages, name, "package.json"),
    JSON.stringify({ dependencies: Object.fromEntries(dependencies.map((other) => [other, "*"])) }),
  );
  writeFileSync(join(packages, name, "src/index.ts"), source);
  writeFileSync(join(packages, name, "src/other.ts"), other);
  const { status, stdout } = spawnSync(process.execPath, [join(__dirname, "../layers.mjs"), packages], {
    encoding: "utf8",
  });
  rmSync(packages, { recursive: true });
  return `${status} ${stdout}`;
}

test.each([
  ["hcl", 'import "@yuba/values";', ["@yuba/values"], /^0 /],
  ["values", 'import type { Body } from "@yuba/hcl";', ["@yuba/hcl"], /^1 .*not from an earlier layer/],
  ["state", 'const config = require("@yuba/config");', ["@yuba/config"], /^1 .*not from an earlier layer/],
  ["hcl", 'import "@yuba/values/src/set.js";', ["@yuba/values"], /^1 .*past an entry point/],
  ["hcl", 'export * from "../../values/src/index.js";', [], /^1 .*leaves its package/],
  ["hcl", 'await import("node:fs");', [], /^1 .*must run in a browser/],
  ["state", 'import "@yuba/values";', [], /^1 .*not among the package's dependencies/],
  ["state", "", ["@yuba/values"], /^1 .*never imports it/],
  ["stray", "", [], /^1 .*has no layer/],
])("%s with %j", (name, source, dependencies, verdict) => expect(check(name, source, dependencies)).toMatch(verdict));

test.each([
  ["", /^0 /],
  ['import type { A } from "./index.js";', /^1 dag: these files import one another: index.ts, other.ts\n/],
])("a file that is imported and holds %j", (other, verdict) =>
  expect(check("dag", 'import "./other.js";', [], other)).toMatch(verdict),
);
