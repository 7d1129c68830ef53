import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { SCRIPT, STYLE } from "../src/assets.generated.js";

test("the compiled script and style are those of browser/", () => {
  const script = join(__dirname, "../scripts/assets.mjs");
  expect(spawnSync(process.execPath, [script, "--check"], { encoding: "utf8" })).toMatchObject({
    status: 0,
    stderr: "",
  });
});

test("neither can end its own element, and the script writes no markup", () => {
  expect(SCRIPT + STYLE).not.toMatch(/<\/(script|style)|<!--|innerHTML|outerHTML|insertAdjacentHTML/i);
});
