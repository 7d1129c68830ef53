// Two programs on one local state.
import { need } from "../command.js";
import { peer } from "../paths.js";
import { Estate, UNATTENDED } from "./estate.js";
import { ending, reason } from "./result.js";
import type { Fault, Faults, Rig, RunOptions } from "./rig.js";
import type { Run } from "./run.js";

type Party = "cli" | "tofu";

const APPLY = ["apply", ...UNATTENDED];
const isApplying = (run: Run): boolean => run.messages.some(({ type }) => type === "apply_start");

/** Resolves when the run has ended or has begun to change things. */
const decided = (run: Run): Promise<boolean> => run.reaches(() => isApplying(run));

async function finish(estate: Estate, rig: Rig, runs: readonly Run[]): Promise<string> {
  const proceeding = runs.filter(isApplying);
  rig.expect(proceeding.length === 1, "exactly one should proceed");
  estate.api.allow(Infinity);
  for (const run of runs) {
    const result = await run.done;
    if (!proceeding.includes(run)) rig.expectError(result, /lock/i);
    else rig.expect(result.exit === 0, `an apply that proceeded ended with ${result.exit}${reason(result)}`);
  }
  return `${proceeding.length} of ${runs.length} proceeded; ${await estate.audit({ unconfirmed: 0 })}`;
}

/** The second apply starts when the first has made objects, and so may have replaced the state file. */
const contend =
  (holder: Party, contender: Party): Fault =>
  async (rig) => {
    const estate = await Estate.create(rig, "local", 30);
    const runBy = (party: Party): RunOptions => ({ tool: party === "cli" ? rig.cli : peer(party) });
    const holding = await estate.midApply(runBy(holder));
    const contending = estate.start(APPLY, runBy(contender));
    await decided(contending);
    return finish(estate, rig, [holding, contending]);
  };

export const lockFaults: Faults = {
  async "lock-race"(rig) {
    const estate = await Estate.create(rig, "local", 30);
    estate.api.allow(0);
    const runs = Array.from({ length: 3 }, () => estate.start(APPLY));
    await Promise.all(runs.map(decided));
    return finish(estate, rig, runs);
  },
  "lock-held": contend("cli", "cli"),
  "lock-held-by-tofu": contend("tofu", "cli"),
  "lock-against-tofu": contend("cli", "tofu"),

  async "lock-stale"(rig) {
    const estate = await Estate.create(rig, "local", 30);
    const holding = await estate.midApply();
    need((await rig.run(["plan", "-input=false", "-no-color"])).exit === 1, "the state was not locked");
    holding.signalGroup("SIGKILL");
    await holding.done;
    const next = await rig.run(["plan", "-input=false", "-no-color", "-lock-timeout=10s"]);
    rig.expect(next.exit === 0, `blocked${reason(next)}`);
    return `plan without force-unlock: ${ending(next)}`;
  },
};
