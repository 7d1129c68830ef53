import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { followLinks, resolvePath } from "../src/index.js";

const base = realpathSync(mkdtempSync(join(tmpdir(), "yuba-paths-")));
mkdirSync(join(base, "a/b/c"), { recursive: true });
const links = { near: "a/b", far: join(base, "a/b"), twice: "near/c", "a/up": "../near", loop: "loop" };
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(base, name));
afterAll(() => rmSync(base, { recursive: true }));

test.each([
  ["near/../x", "a/x"],
  ["far/./../x", "a/x"],
  ["twice/../../x", "a/x"],
  ["near/c/../x", "near/x"],
  ["absent/../x", "x"],
  [`${base}/near/..`, "a"],
])("%s resolves to %s", (path, found) => expect(resolvePath(base, path)).toBe(join(base, found)));

test("a base that is a link is left through its target", () =>
  expect(resolvePath(join(base, "near"), "../x")).toBe(join(base, "a/x")));

test.each([
  ["./near/", "a/b"],
  ["twice/..", "a/b"],
  ["a/up/c", "a/b/c"],
  ["far/c", join(base, "a/b/c")],
  ["../absent", "../absent"],
  ["loop", "loop"],
])("%s leads to %s", (path, found) => expect(followLinks(base, path)).toBe(found));
