import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeTestProvider } from "@yuba/test-provider";
import { buildSync } from "esbuild";
import { eventually, folder, linesOf } from "./support.js";

test("a provider can use the terminal, and still ends with its owner", async () => {
  const [cwd, provider] = [folder(), writeTestProvider(folder())];
  const wrapper = `#!/bin/sh\ntrap '' HUP; echo asked > /dev/tty && echo $$ >> pids; exec ${provider}\n`;
  writeFileSync(join(cwd, "provider"), wrapper, { mode: 0o755 });
  const entryPoints = [join(__dirname, "fixtures/owner.ts")];
  buildSync({
    entryPoints,
    outfile: join(cwd, "owner.cjs"),
    bundle: true,
    platform: "node",
    conditions: ["@yuba/source"],
  });
  const owner = `node owner.cjs ./provider > log & until grep -q '^ready' log; do sleep 0.1; done; kill -9 $!`;
  expect(String(execFileSync("script", ["-qec", owner, "/dev/null"], { cwd, timeout: 30_000 }))).toContain("asked");
  const pids = linesOf(join(cwd, "pids"));
  expect(pids).toHaveLength(3);
  await eventually(() => pids.every((pid) => /^$|\) Z /.test(linesOf(`/proc/${pid}/stat`).join())));
});
