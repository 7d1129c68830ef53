// State that cannot be saved: a failing http backend, a full disk.
import { existsSync, statSync } from "node:fs";
import { need } from "../command.js";
import { Estate, UNATTENDED } from "./estate.js";
import { ending, reason, type Result } from "./result.js";
import type { Fault, Faults, Rig } from "./rig.js";
import type { Manner } from "./servers.js";

/** An apply during which the backend starts to fail so many writes. */
async function outage(
  rig: Rig,
  manner: Manner,
  writes: number,
): Promise<{ estate: Estate; result: Result; figure: string }> {
  const estate = await Estate.create(rig, "http", 40);
  need(estate.store, "the estate has no http backend");
  const run = await estate.midApply();
  estate.store.fail(manner, writes);
  estate.api.allow(Infinity);
  const result = await run.within(40);
  need(estate.store.failures > 0, "the CLI never tried to save the state");
  estate.store.heal();
  return { estate, result, figure: `${ending(result)}, ${estate.store.failures} writes failed` };
}

/** Two failures are within the backend's default `retry_max`, so the apply must succeed. */
const transient =
  (manner: Manner): Fault =>
  async (rig) => {
    const { estate, result, figure } = await outage(rig, manner, 2);
    if (rig.expectEnd(result)) rig.expect(result.exit === 0, `gave up${reason(result)}`);
    rig.expect(estate.stored.size === estate.count, "the backend lacks objects");
    rig.expect(!estate.store?.lock, "the lock was not released");
    await estate.recover();
    return `${figure}; ${await estate.audit({ unconfirmed: 0 })}`;
  };

/** Two ways back count: `state push` of an errored.tfstate that the error names, or the next apply by itself. */
async function pushErrored(rig: Rig, result: Result): Promise<string> {
  if (!existsSync(rig.box.path("errored.tfstate"))) return "no errored.tfstate";
  rig.expect(result.output.includes("errored.tfstate"), "the error does not name errored.tfstate");
  const push = await rig.run(["state", "push", "errored.tfstate"]);
  return `errored.tfstate ${push.exit === 0 ? "pushed" : "refused"}`;
}

const permanent =
  (manner: Manner): Fault =>
  async (rig) => {
    const { estate, result, figure } = await outage(rig, manner, Infinity);
    rig.expectError(result, /state/i);
    await estate.recover();
    return `${figure}, ${await pushErrored(rig, result)}; ${await estate.audit({ unconfirmed: 0 })}`;
  };

/** No file may grow beyond twice the previous state, and the new state is ten times as large. */
async function fullDisk(rig: Rig): Promise<string> {
  const estate = await Estate.create(rig, "local", 10);
  await estate.build();
  const before = estate.count;
  const blocks = Math.ceil((2 * statSync(rig.box.path("terraform.tfstate")).size) / 512);
  estate.configure({ count: 100 });
  // Not tracked as confirmations: with no room for them, only the previous objects can be asked for.
  const result = await rig.run(["-c", `ulimit -f ${blocks} && exec "$0" "$@"`, rig.cli, "apply", ...UNATTENDED], {
    tool: "sh",
  });
  rig.expectError(result, /state/i);
  const made = estate.api.created - before;
  const list = await rig.run(["state", "list"]);
  const listed = list.stdout.split("\n").filter((line) => line.startsWith("restapi_object.")).length;
  if (rig.expect(list.exit === 0, "the state is unreadable"))
    rig.expect(listed >= before, "previous objects were forgotten");
  return `${ending(result)}; ${before} objects before, ${made} more made, ${listed} listed afterwards`;
}

export const storageFaults: Faults = {
  "backend-500-twice": transient("500"),
  "backend-drop-twice": transient("unacknowledged"),
  "backend-500-always": permanent("500"),
  "backend-drop-always": permanent("drop"),
  "disk-full": fullDisk,
};
