// Create, settle, change and destroy. Only the CLI applies; OpenTofu plans on a copy of the CLI's state.
import { readFileSync } from "node:fs";
import { need } from "../command.js";
import { expectSettled, needEmpty, type Pair, pending, planBoth } from "./pair.js";

/** Resolves to the number of resources that changed. */
async function planAndApply(pair: Pair, day: string): Promise<number> {
  const { cli, tofu, stack, trial } = pair;
  const keepsSecrets = (what: string, text: string): void => {
    for (const secret of stack.secrets ?? []) need(!text.includes(secret), `${what} holds the secret "${secret}"`);
  };
  trial.phase = `${day} plan`;
  const plan = await planBoth(pair);
  need(pending(plan).length > 0, "the plan changes nothing");
  keepsSecrets("the plan", JSON.stringify(plan));
  trial.phase = `${day} apply`;
  await cli.apply();
  for (const [name, content] of cli.states()) {
    keepsSecrets(name, content);
    tofu.box.write(name, content);
  }
  return pending(plan).filter(([, { mode }]) => mode === "managed").length;
}

export async function checkLife(pair: Pair): Promise<string> {
  const { cli, tofu, trial } = pair;
  trial.phase = "init";
  for (const checkout of [tofu, cli]) await checkout.init();
  const created = await planAndApply(pair, "day 1");
  trial.phase = "day 1 plan again";
  expectSettled(pair, await planBoth(pair));

  for (const { box } of [tofu, cli]) box.write("day2.auto.tfvars", readFileSync(box.path("day2.tfvars"), "utf8"));
  const changed = await planAndApply(pair, "day 2");
  trial.phase = "day 2 plan again";
  expectSettled(pair, await tofu.plan());

  trial.phase = "destroy";
  await cli.destroy();
  for (const [name, content] of cli.states()) needEmpty(name, content);
  return `${created} resources, ${changed} changed on day 2`;
}
