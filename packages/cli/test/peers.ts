import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { project } from "./harness.js";

export const peer = (name) => join(process.env.YUBA_PEERS, "bin", name);

export const peerEnvironment = {
  TF_CLI_CONFIG_FILE: join(process.env.YUBA_PEERS, "cli.tfrc"),
  AWS_EC2_METADATA_DISABLED: "true",
};

/** Lends the URL of a stand-in for AWS. */
export async function withMoto(work) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const moto = spawn(peer("moto_server"), ["-H", "127.0.0.1", "-p", String(port)], { stdio: "ignore" });
  try {
    const url = `http://127.0.0.1:${port}`;
    for (let tries = 0; tries < 300 && !(await fetch(`${url}/moto-api/`).catch(() => false)); tries++) await sleep(200);
    await work(url);
  } finally {
    moto.kill("SIGKILL");
  }
}

/** An initialised project that uses real providers. */
export async function realProject(text, files = {}) {
  const made = project({ "main.tf": text, ...files }, peerEnvironment);
  await made.ok("init");
  return {
    ...made,
    planned: async (flags = "") => JSON.parse((await made.ok(`plan -out=p ${flags}`), await made.ok("show -json p"))),
    expectOpenTofuToAgree(...flags) {
      const options = {
        cwd: made.directory,
        env: { ...peerEnvironment, PATH: process.env.PATH, HOME: made.home },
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
