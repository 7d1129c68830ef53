// SIGKILL in the middle of the work.
import { setTimeout as sleep } from "node:timers/promises";
import { need } from "../command.js";
import { Estate, IN_FLIGHT, onBothBackends, UNATTENDED } from "./estate.js";
import type { Faults } from "./rig.js";

/** Runs the command once for each point, and kills its group the moment it has reported so many changes. */
async function killAt(estate: Estate, command: string, points: readonly number[]): Promise<string> {
  for (const point of points) {
    estate.api.allow(point + IN_FLIGHT);
    const run = estate.start([command, ...UNATTENDED, "-lock-timeout=10s"]);
    await run.until(`change ${point} was confirmed`, () => run.completed.length >= point);
    run.signalGroup("SIGKILL");
    await run.done;
    await estate.recover();
  }
  return `${points.length} kills: ${await estate.audit({ command })}`;
}

export const killFaults: Faults = {
  ...onBothBackends("kill-apply", 200, (estate) => killAt(estate, "apply", [1, 15, 40, 80])),

  // Here the API's answers are the confirmations, so holding back apply_complete does not help.
  ...onBothBackends("kill-waiting", 40, async (estate) => {
    estate.api.allow(20);
    const run = estate.start();
    await run.until("20 objects were made", () => estate.api.created >= 20);
    await sleep(2000);
    run.signalGroup("SIGKILL");
    await run.done;
    await estate.recover();
    return estate.audit({ unconfirmed: 0 });
  }),

  ...onBothBackends("kill-in-doubt", 40, async (estate) => {
    const run = await estate.midApply();
    run.signalGroup("SIGKILL");
    await run.done;
    return estate.auditDoubts();
  }),

  ...onBothBackends("kill-destroy", 80, async (estate) => {
    await estate.build();
    return killAt(estate, "destroy", [1, 15, 30]);
  }),

  // 50 creations and 50 deletions: the last kill falls among the deletions of deposed objects.
  ...onBothBackends("kill-replace", 50, async (estate) => {
    await estate.build();
    estate.configure({ generation: 2 });
    const figure = await killAt(estate, "apply", [1, 15, 50]);
    need(estate.api.created >= 2 * estate.count, "the objects were not replaced");
    return figure;
  }),

  async "kill-orphans"(rig) {
    const estate = await Estate.create(rig, "local", 40);
    // A busy provider tends to die when it next writes to the CLI; this one is waiting for its turn.
    rig.box.write("idle.tf", 'resource "null_resource" "last" {\n  depends_on = [restapi_object.item]\n}\n');
    await rig.init();
    const run = await estate.midApply();
    const providers = run.family.providers();
    need(providers.length > 0, "no provider process descends from the CLI");
    run.signal("SIGKILL");
    await sleep(3000);
    const left = run.family.providers();
    rig.expect(left.length === 0, "providers outlive the CLI");
    return `${left.length} of ${providers.length} providers running 3 s after the CLI alone was killed`;
  },
};
