// The CLI and OpenTofu take turns on one remote state, its workspaces and its lock.
import { existsSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { need } from "../command.js";
import type { State } from "../json.js";
import { type Checkout, QUIET, type Running } from "./checkout.js";
import { expectSettled, needEmpty, type Pair, planBoth } from "./pair.js";
import type { BackendTraits } from "./stack.js";
import { type Trial, until } from "./trial.js";

export async function checkSharing(pair: Pair, name: string, backend: BackendTraits): Promise<void> {
  const { cli, tofu, trial } = pair;
  trial.phase = `${name} init`;
  for (const checkout of [cli, tofu]) await checkout.init();
  trial.phase = `${name} take turns`;
  await takeTurns(pair);
  trial.phase = `${name} workspaces`;
  if (backend.workspaces) await shareWorkspaces(pair);
  else for (const checkout of [tofu, cli]) await checkout.fails("workspace", "new", "blue");
  trial.phase = `${name} locks`;
  await respectLock(trial, tofu, cli, backend);
  await respectLock(trial, cli, tofu, backend);
  trial.phase = `${name} destroy`;
  await cli.destroy();
  needEmpty("the state", await tofu.run("state", "pull"));
}

async function pulled(checkout: Checkout): Promise<State> {
  const { lineage, serial, outputs } = JSON.parse(await checkout.run("state", "pull")) as State;
  return { lineage, serial, outputs };
}

async function takeTurns(pair: Pair): Promise<void> {
  const { cli, tofu, trial } = pair;
  let previous: State | undefined;
  for (const [writer, ...flags] of [[cli], [tofu, "-var-file=day2.tfvars"], [cli]] as const) {
    await planBoth(pair, ...flags);
    await writer.apply();
    expectSettled(pair, await planBoth(pair, ...flags));
    const expected = await pulled(tofu);
    trial.same("the pulled state", expected, await pulled(cli));
    const follows = !previous || (expected.lineage === previous.lineage && expected.serial > previous.serial);
    need(follows, `${writer.label}: an apply must keep the lineage and raise the serial`);
    previous = expected;
  }
}

async function shareWorkspaces(pair: Pair): Promise<void> {
  const { cli, tofu, trial } = pair;
  const list = async (checkout: Checkout): Promise<string[]> =>
    (await checkout.run("workspace", "list")).trim().split(/\s*\n\s*/);
  for (const [maker, guest, name] of [
    [cli, tofu, "blue"],
    [tofu, cli, "green"],
  ] as const) {
    await maker.run("workspace", "new", name);
    await maker.run("apply", ...QUIET, "-auto-approve");
    await guest.run("workspace", "select", name);
    trial.same("the list of workspaces", await list(tofu), await list(cli));
    expectSettled(pair, await planBoth(pair));
    await guest.destroy();
    for (const checkout of [maker, guest]) await checkout.run("workspace", "select", "default");
    await guest.run("workspace", "delete", name);
    trial.same("the list of workspaces", ["* default"], await list(maker));
  }
  expectSettled(pair, await tofu.plan());
}

/** With `hold` set, the stack's apply writes the file "holding" and lasts until that file is removed. */
async function respectLock(
  trial: Trial,
  holder: Checkout,
  other: Checkout,
  { lockOutlivesHolder }: BackendTraits,
): Promise<void> {
  const marker = holder.box.path("holding");
  const hold = async (round: number): Promise<Running> => {
    const apply = holder.start([
      "apply",
      ...QUIET,
      "-auto-approve",
      "-lock-timeout=60s",
      `-var=hold=${holder.label}-${round}`,
    ]);
    await until(`${holder.label} to take the lock`, () => existsSync(marker) || !apply.isRunning());
    if (!apply.isRunning()) await holder.finish(apply, "apply");
    need(existsSync(marker), `${holder.label}: the apply ended without running its provisioner`);
    return apply;
  };
  const refused = async (): Promise<string> => {
    const output = await other.fails("plan", ...QUIET);
    need(/\block/i.test(output), `${other.label}: the refusal does not mention the lock\n${trial.quote(output)}`);
    return output;
  };

  const apply = await hold(1);
  await refused();
  await other.run("plan", ...QUIET, "-lock=false");
  const patient = other.start(["plan", ...QUIET, "-lock-timeout=60s"]);
  await sleep(1500);
  need(patient.isRunning(), `${other.label}: -lock-timeout does not wait for the lock`);
  rmSync(marker);
  await holder.finish(apply, "apply");
  await other.finish(patient, "plan -lock-timeout=60s");

  await (await hold(2)).kill();
  rmSync(marker);
  if (lockOutlivesHolder) {
    const id = /\bID: +(\S+)/.exec(await refused())?.[1];
    need(id, `${other.label}: the refusal does not show the lock as "ID: …"`);
    await other.run("force-unlock", "-force", id);
  }
  await other.run("apply", ...QUIET, "-auto-approve", "-lock-timeout=60s");
}
