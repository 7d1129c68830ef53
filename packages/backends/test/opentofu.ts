import { execFile } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { blockType } from "@yuba/providers";
import { LockedError } from "@yuba/state";
import { valueToJson } from "@yuba/values";
import { backendHash, backendType, readBackendRecord, writeBackendRecord } from "../src/index.js";
import { contract } from "./contract.js";
import { peer, until } from "./servers.js";
import { bytes, configOf, folder, lockInfo, open, text } from "./support.js";

/** With `hold` set, an apply writes the file "holding" and lasts until that is removed. */
const MAIN = `
variable "hold" { default = false }
resource "terraform_data" "one" {
  triggers_replace = var.hold
  provisioner "local-exec" { command = var.hold ? "touch holding; while [ -e holding ]; do sleep 0.1; done" : "true" }
}
output "by" { value = "tofu" }
`;

/** A folder for OpenTofu, and our backend, with the same settings. */
export async function pairOf(type, { config, env }) {
  const cwd = folder();
  writeFileSync(join(cwd, "main.tf"), MAIN);
  writeFileSync(
    join(cwd, "backend.tf.json"),
    JSON.stringify({ terraform: type === "cloud" ? { cloud: config } : { backend: { [type]: config } } }),
  );
  const options = {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, TF_INPUT: "0", TF_CLI_ARGS: "-no-color", ...env },
  };
  const tofu = async (...args) => (await promisify(execFile)(peer("bin/tofu"), args, options)).stdout;
  const command = join(__dirname, "../../cli/bin/yuba.js");
  const yuba = async (...args) => (await promisify(execFile)(process.execPath, [command, ...args], options)).stdout;
  const value = configOf(type, config);
  const record = {
    type,
    config: valueToJson(value, blockType(backendType(type).value.schema)),
    hash: backendHash(type, value),
  };
  const backend = await open(type, config, env);
  if (config.workspaces?.name) await backend.createWorkspace("default");
  // OpenTofu goes on without an init of its own.
  writeBackendRecord(join(cwd, ".terraform"), record);
  if (type === "cloud") writeFileSync(join(cwd, ".terraform/environment"), config.workspaces.name ?? "default");
  return { tofu, yuba, cwd, backend, store: backend.store("default") };
}

/** Runs the common tests on a server, and gives the maker of places on it. */
export function onServer(type, start, traits = {}) {
  let place;
  beforeAll(async () => void (place = await start()), 120_000);
  contract(() => {
    const { config, env } = place();
    return () => open(type, config, env);
  }, traits);
  withOpenTofu(type, () => place(), traits);
  return () => place();
}

/** The real OpenTofu and our store take turns on one state. */
export function withOpenTofu(
  type,
  place,
  { workspaces = true, lockOutlivesHolder = true, namesHolder = lockOutlivesHolder } = {},
) {
  const pair = () => pairOf(type, place());

  test("OpenTofu's init records what ours does", async () => {
    const { tofu, cwd } = await pair();
    const ours = readBackendRecord(join(cwd, ".terraform"));
    rmSync(join(cwd, ".terraform"), { recursive: true });
    await tofu("init");
    expect(readBackendRecord(join(cwd, ".terraform"))).toEqual(ours);
  });

  test("each reads what the other wrote", async () => {
    const { tofu, store, backend } = await pair();
    await tofu("apply", "-auto-approve");
    const state = JSON.parse(await text(store));
    expect(state.outputs.by.value).toBe("tofu");
    const ours = bytes(
      JSON.stringify({ ...state, serial: state.serial + 1, outputs: { by: { type: "string", value: "yuba" } } }),
    );
    await store.write(ours);
    expect(await tofu("output", "-raw", "by")).toBe("yuba");
    if (!workspaces) return;
    await backend.store("ours").write(ours);
    await tofu("workspace", "new", "theirs");
    expect(await backend.workspaces()).toEqual(["default", "ours", "theirs"]);
    await tofu("workspace", "select", "ours");
    expect(await tofu("output", "-raw", "by")).toBe("yuba");
  });

  test("OpenTofu respects our lock, before there is a state and after", async () => {
    const { tofu, store } = await pair();
    let id = await store.lock(lockInfo());
    await expect(tofu("plan")).rejects.toThrow(/lock/);
    await store.unlock(id);
    await tofu("apply", "-auto-approve");
    id = await store.lock(lockInfo());
    await expect(tofu("plan")).rejects.toThrow(lockOutlivesHolder ? id : /already locked/);
    await (lockOutlivesHolder ? tofu("force-unlock", "-force", id) : store.unlock(id));
    // Consul keeps a broken lock for five seconds more.
    await until(() => tofu("plan").catch((cause) => type !== "consul" && Promise.reject(cause)));
  });

  test("what a killed apply made reaches the store, and is not made again", async () => {
    const { tofu, yuba, cwd, store } = await pair();
    const kill = "test -e killed || { echo ${terraform_data.one.id} > killed; kill -9 $PPID; }";
    writeFileSync(
      join(cwd, "kill.tf"),
      `resource "terraform_data" "two" {\nprovisioner "local-exec" { command = "${kill}" }\n}`,
    );
    await expect(yuba("apply", "-auto-approve")).rejects.toMatchObject({ signal: "SIGKILL" });
    if (lockOutlivesHolder) {
      const { holder } = await store.lock(lockInfo()).catch((cause) => cause);
      await yuba("force-unlock", "-force", holder.ID);
    }
    await yuba("apply", "-auto-approve", "-lock-timeout=30s");
    expect(await text(store)).toContain(readFileSync(join(cwd, "killed"), "utf8").trim());
    await tofu("plan", "-detailed-exitcode");
  });

  test("we respect OpenTofu's lock", async () => {
    const { tofu, cwd, store } = await pair();
    const apply = tofu("apply", "-auto-approve", "-var=hold=true");
    await Promise.race([apply, until(() => existsSync(join(cwd, "holding")))]);
    const refusal = await store.lock(lockInfo()).catch((cause) => cause);
    rmSync(join(cwd, "holding"));
    await apply;
    expect(refusal).toBeInstanceOf(LockedError);
    expect(refusal.holder?.Operation || undefined).toBe(namesHolder ? "OperationTypeApply" : undefined);
    await store.unlock(await store.lock(lockInfo()));
  });
}
