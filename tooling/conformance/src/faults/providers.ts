// Providers that die or never start.
import { mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { need } from "../command.js";
import { peersHome } from "../paths.js";
import { onBothBackends } from "./estate.js";
import { ending } from "./result.js";
import type { Fault, Faults } from "./rig.js";

/** Plans with the real null provider as a development override, then with `content` in its place. */
const brokenBinary =
  (content: string, mode: number): Fault =>
  async (rig) => {
    const mirror = join(peersHome, "mirror/registry.opentofu.org/hashicorp/null");
    const real = readdirSync(mirror, { recursive: true, encoding: "utf8" }).find((name) =>
      basename(name).startsWith("terraform-provider-"),
    );
    need(real, "the mirror lacks the null provider");
    const folder = join(rig.box.root, "override");
    const binary = join(folder, "terraform-provider-null");
    mkdirSync(folder);
    symlinkSync(join(mirror, real), binary);
    rig.box.env.TF_CLI_CONFIG_FILE = join(rig.box.root, "cli.tfrc");
    writeFileSync(
      rig.box.env.TF_CLI_CONFIG_FILE,
      `provider_installation {\n  dev_overrides {\n    "hashicorp/null" = "${folder}"\n  }\n}\n`,
    );
    rig.box.write("main.tf", 'resource "null_resource" "one" {}\n');
    const plan = ["plan", "-input=false", "-no-color"];
    need((await rig.must(plan)).stdout.includes("1 to add"), "the real provider planned nothing");

    rmSync(binary);
    writeFileSync(binary, content, { mode });
    const result = await rig.run(plan, { timeout: 20 });
    rig.expectError(result, /null/);
    return ending(result);
  };

export const providerFaults: Faults = {
  ...onBothBackends("provider-killed", 40, async (estate, rig) => {
    const run = await estate.midApply();
    const providers = run.family.providers();
    need(providers.length > 0, "no provider process descends from the CLI");
    run.family.kill(providers);
    const result = await run.within(20);
    rig.expectError(result, /provider|plugin/i);
    rig.expect(!estate.store?.lock, "the lock was not released");
    await estate.recover();
    return `${ending(result)}; ${await estate.audit({ unconfirmed: 0 })}`;
  }),
  ...onBothBackends("provider-in-doubt", 40, async (estate) => {
    const run = await estate.midApply();
    run.family.kill(run.family.providers());
    await run.within(20);
    return estate.auditDoubts();
  }),
  "provider-garbage": brokenBinary("#!/bin/sh\nprintf 'not|a \\377 handshake\\n'\nexec sleep 60\n", 0o755),
  "provider-exits": brokenBinary("#!/bin/sh\nexit 3\n", 0o755),
  "provider-not-executable": brokenBinary("#!/bin/sh\n", 0o644),
};
