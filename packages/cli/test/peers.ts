import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { project } from "./harness.js";

export const peer = (name) => join(process.env.YUBA_PEERS, "bin", name);

/** An initialised project that uses real providers. */
export async function realProject(text, files = {}) {
  const env = { TF_CLI_CONFIG_FILE: join(process.env.YUBA_PEERS, "cli.tfrc"), AWS_EC2_METADATA_DISABLED: "true" };
  const made = project({ "main.tf": text, ...files }, env);
  await made.ok("init");
  return {
    ...made,
    planned: async (flags = "") => JSON.parse((await made.ok(`plan -out=p ${flags}`), await made.ok("show -json p"))),
    expectOpenTofuToAgree(...flags) {
      const options = {
        cwd: made.directory,
        env: { ...env, PATH: process.env.PATH, HOME: made.home },
        encoding: "utf8",
      };
      const { status, stdout, stderr } = spawnSync(
        peer("tofu"),
        ["plan", "-detailed-exitcode", "-no-color", ...flags],
        options,
      );
      expect([status, stdout + stderr]).toEqual([0, expect.stringContaining("No changes")]);
    },
  };
}

export const changing = ({ resource_changes: changes = [] }) =>
  changes
    .filter(({ change }) => change.actions[0] !== "no-op")
    .map(({ address, change }) => `${change.actions} ${address}`);
