// Interruptions that a CLI can catch: Ctrl-C, a supervisor's SIGTERM, a closed terminal, a closed pipe.
import { setTimeout as sleep } from "node:timers/promises";
import { need } from "../command.js";
import { type Estate, type EstateFault, IN_FLIGHT, onBothBackends } from "./estate.js";
import { ending, type Result } from "./result.js";
import type { Faults, Rig } from "./rig.js";
import type { Run } from "./run.js";

type Disturbance = (run: Run) => void;

/** Gives the CLI time to act on a signal: until it prints something, and a second more. */
async function reaction(run: Run): Promise<void> {
  const seen = run.messages.length;
  for (let waits = 0; waits < 30 && !run.ended && run.messages.length === seen; waits++) await sleep(100);
  await sleep(1000);
}

/** Disturbs an apply that waits for the API, then lets the API answer again. */
async function disturb(estate: Estate, how: Disturbance): Promise<{ run: Run; result: Result }> {
  const run = await estate.midApply();
  how(run);
  await reaction(run);
  estate.api.allow(Infinity);
  return { run, result: await run.within(15) };
}

const stopsGracefully =
  (how: Disturbance): EstateFault =>
  async (estate, rig) => {
    const { run, result } = await disturb(estate, how);
    const { api, store, count } = estate;
    const made = api.created;
    rig.expectError(result);
    rig.expect(made < count, "went on to the end");
    rig.expect(run.family.providers().length === 0, "providers outlive the CLI");
    if (store) {
      const saved = estate.stored;
      rig.expect(
        [...estate.confirmed].every((id) => saved.has(id)),
        "the state was not saved to the backend",
      );
      rig.expect(!store.lock, "the lock was not released");
    }
    await estate.recover();
    return `${ending(result)} at ${made} of ${count}; ${await estate.audit({ unconfirmed: IN_FLIGHT })}`;
  };

/** Stopping and carrying on are both fine, with any exit code. */
const losesNothing =
  (how: Disturbance): EstateFault =>
  async (estate, rig) => {
    const { result } = await disturb(estate, how);
    rig.expectEnd(result);
    const lock = estate.store?.lock ? ", lock left" : "";
    await estate.recover();
    return `${ending(result)}${lock}; ${await estate.audit({ unconfirmed: IN_FLIGHT })}`;
  };

async function interruptTwice(estate: Estate, rig: Rig): Promise<string> {
  const run = await estate.midApply();
  run.signalGroup("SIGINT");
  await reaction(run);
  need(!run.ended, "the CLI did not wait for its provider after the first SIGINT");
  run.signalGroup("SIGINT");
  const result = await run.within(10);
  rig.expectError(result);
  await estate.recover();
  return `${ending(result)}; ${await estate.audit({ unconfirmed: 0 })}`;
}

export const signalFaults: Faults = {
  ...onBothBackends(
    "signal-int",
    50,
    stopsGracefully((run) => run.signalGroup("SIGINT")),
  ),
  ...onBothBackends(
    "signal-term",
    50,
    stopsGracefully((run) => run.signal("SIGTERM")),
  ),
  ...onBothBackends("signal-twice", 40, interruptTwice),
  ...onBothBackends(
    "signal-hup",
    50,
    losesNothing((run) => run.signalGroup("SIGHUP")),
  ),
  ...onBothBackends(
    "signal-pipe",
    50,
    losesNothing((run) => run.child.stdout.destroy()),
  ),
};
