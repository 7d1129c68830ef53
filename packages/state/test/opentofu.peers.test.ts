import { execFile } from "node:child_process";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { LANGUAGE_VERSION } from "@yuba/diagnostics";
import { formatState, parseState, sameState } from "../src/index.js";
import { folder, lookIn, openIn } from "./support.js";

const tofu = (cwd, ...args) => promisify(execFile)(join(process.env.YUBA_PEERS, "bin/tofu"), args, { cwd });

test.each([1, 2, 3, 4])("format %d is read as OpenTofu reads it", async (format) => {
  const [directory, path] = [folder(), join(__dirname, `fixtures/format-${format}.tfstate`)];
  copyFileSync(path, join(directory, "terraform.tfstate"));
  const { stdout } = await tofu(directory, "state", "pull");
  const ours = parseState(readFileSync(path), path);
  expect(sameState(parseState(stdout, "pulled").state, ours.state)).toBe(true);
  if (format < 4) expect(formatState(ours).trim()).toBe(stdout.trim().replace("1.11.5", LANGUAGE_VERSION));
});

test("OpenTofu is kept out while the lock is held, and one that waits loses nothing", async () => {
  const directory = folder();
  writeFileSync(join(directory, "main.tf"), 'resource "terraform_data" "theirs" {}\n');
  const session = await openIn(directory, { lock: { operation: "test", who: "yuba@here" } });
  await expect(tofu(directory, "plan", "-no-color")).rejects.toThrow(/yuba@here/);
  const waiting = tofu(directory, "apply", "-auto-approve", "-lock-timeout=30s");
  await new Promise((resolve) => waiting.child.stdout.once("data", resolve));
  const { lineage } = await session.save({ instances: new Map(), outputs: new Map(), checks: [] });
  await session.close();
  await waiting;
  const { snapshot } = await lookIn(directory);
  expect([snapshot.lineage, ...snapshot.state.instances.keys()]).toEqual([lineage, "terraform_data.theirs"]);
});
