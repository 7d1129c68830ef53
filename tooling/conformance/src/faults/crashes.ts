// SIGKILL at seeded random moments of an apply, many times over.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { need, onInterrupt, positiveInteger } from "../command.js";
import { installPeers } from "../peers/conda.js";
import { findTool } from "../tools.js";
import { type Backend, Estate } from "./estate.js";
import { reason } from "./result.js";
import { Rig } from "./rig.js";
import type { Run } from "./run.js";

/** Kills in a row on one state, so that some fall while an earlier crash is being recovered from. */
const KILLS_PER_ESTATE = 10;
/** Each apply has at least so many objects to create. */
const GROWTH = 12;

/** Before the first confirmation, between two, or after the last, when the state is being saved. */
type Stage = "starting" | "creating" | "saving";

interface Tally extends Record<Stage, number> {
  confirmed: number;
  lost: number;
  unreadable: number;
}

/** Numbers from 0 up to 1, the same for the same seed. */
function seeded(seed: string): () => number {
  let drawn = 0;
  return () => createHash("sha256").update(`${seed} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
}

/** How many objects the run has said it will create. */
const planned = (run: Run): number =>
  run.messages.find(({ type }) => type === "change_summary")?.changes?.add ?? Infinity;

const stageOf = (run: Run): Stage =>
  run.completed.length === 0 ? "starting" : run.completed.length < planned(run) ? "creating" : "saving";

/** Starting takes most of an apply's time, so a moment drawn evenly on the clock would seldom meet a write. */
async function randomMoment(run: Run, random: () => number, applySeconds: number): Promise<void> {
  const [stage, place, delay] = [random(), random(), random()];
  if (stage < 0.2) return sleep(place * applySeconds * 1000);
  const share = stage < 0.75 ? place : 1;
  await run.reaches(() => run.completed.length > 0 && run.completed.length >= share * planned(run));
  await sleep(delay * 10);
}

async function crashEstate(
  rig: Rig,
  backend: Backend,
  kills: number,
  random: () => number,
  tally: Tally,
): Promise<string> {
  const estate = await Estate.create(rig, backend, GROWTH);
  const first = await estate.start().done;
  need(first.exit === 0, `the first apply ended with ${first.exit}${reason(first)}`);
  await estate.recover();
  for (let landed = 0, tries = 0; landed < kills; tries++) {
    need(tries < 4 * KILLS_PER_ESTATE, "the applies keep ending before they are killed");
    estate.configure({ count: estate.count + GROWTH });
    const run = estate.start();
    await randomMoment(run, random, first.seconds);
    run.signalGroup("SIGKILL");
    const result = await run.done;
    // An apply that finished first was not killed, and does not count.
    if (result.exit === 0) continue;
    need(result.exit === "SIGKILL", `an apply ended with ${result.exit}${reason(result)}`);
    landed++;
    tally[stageOf(run)]++;
    const before = estate.unreadable;
    await estate.recover();
    tally.unreadable += estate.unreadable - before;
  }
  const figure = await estate.audit();
  tally.confirmed += estate.confirmed.size;
  tally.lost += estate.lost;
  return figure;
}

export async function crashes(args: string[]): Promise<boolean> {
  const { values: options, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { cli: { type: "string" }, seed: { type: "string", default: "1" }, verbose: { type: "boolean" } },
  });
  const wanted = positiveInteger("crashes", positionals[0] ?? "200");
  const cli = findTool(options.cli);
  installPeers();

  let rig: Rig | undefined;
  onInterrupt(() => rig?.close());
  const tally: Tally = { starting: 0, creating: 0, saving: 0, confirmed: 0, lost: 0, unreadable: 0 };
  let passed = true;
  for (let round = 0; round * KILLS_PER_ESTATE < wanted; round++) {
    const backend = round % 2 === 0 ? "local" : "http";
    const kills = Math.min(KILLS_PER_ESTATE, wanted - round * KILLS_PER_ESTATE);
    rig = new Rig(cli);
    const figure = await rig.play((current) =>
      crashEstate(current, backend, kills, seeded(`${options.seed} ${round}`), tally),
    );
    const complaints = [...rig.complaints].join("; ");
    if (complaints) passed = false;
    console.log(
      `${complaints ? "FAIL" : "ok  "} ${kills} kills, ${backend}: ${[figure, complaints].filter(Boolean).join(" -- ")}`,
    );
    if (options.verbose) console.log(rig.transcript.join("\n"));
  }
  const { starting, creating, saving, confirmed, lost, unreadable } = tally;
  console.log(
    `${starting} kills before the first confirmation, ${creating} between two, ${saving} after the last (seed ${options.seed})`,
  );
  console.log(
    `crashes: ${starting + creating + saving} kills, ${lost} of ${confirmed} confirmed objects lost, ${unreadable} states unreadable`,
  );
  return passed;
}
