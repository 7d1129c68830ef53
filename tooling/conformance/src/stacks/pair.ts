// The CLI and OpenTofu side by side on one stack, and what is expected of their plans and states.
import { need } from "../command.js";
import { differences, listed } from "../compare.js";
import type { State } from "../json.js";
import type { Changes, Checkout } from "./checkout.js";
import type { Stack } from "./stack.js";
import type { Trial } from "./trial.js";

export interface Pair {
  readonly cli: Checkout;
  readonly tofu: Checkout;
  readonly stack: Stack;
  readonly trial: Trial;
}

/** The resources and outputs that a plan would change. */
export function pending(plan: Changes): [string, Changes[string]][] {
  return Object.entries(plan).filter(([, { change }]) => !["no-op", "read", "open"].includes(change.actions.join()));
}

export async function planBoth({ cli, tofu, trial }: Pair, ...flags: string[]): Promise<Changes> {
  const expected = await tofu.plan(...flags);
  const actual = await cli.plan(...flags);
  trial.same("the plan", expected, actual);
  return actual;
}

export function expectSettled({ stack: { unsettled = {} }, trial }: Pair, plan: Changes): void {
  const left = pending(plan).filter(([address]) => !(address in unsettled));
  if (left.length === 0) return;
  const details = left.flatMap(([address, { change }]) => differences(change.before, change.after, new Map(), address));
  const heading = `changes are left after the apply: ${left.map(([address]) => address).join(", ")}`;
  trial.fault([heading, ...listed(details, trial.verbose)].join("\n"));
}

export function needEmpty(name: string, content: string): void {
  const { resources = [], outputs = {} } = JSON.parse(content) as State;
  const left = [...resources.map((resource) => `${resource.type}.${resource.name}`), ...Object.keys(outputs)];
  need(left.length === 0, `${name} still holds ${left.join(", ")}`);
}
