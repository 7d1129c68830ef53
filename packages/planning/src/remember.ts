import type { Outcome, PlannedObject } from "@yuba/lifecycle";
import { identical, type Value } from "@yuba/values";
import type { Pass } from "./pass.js";

/** Gives an earlier pass's answer for an instance if it was asked the very same thing. */
export async function remember<T extends PlannedObject | Value>(
  { planning: { answers } }: Pass,
  name: string,
  asked: readonly (Value | boolean | undefined)[],
  ask: () => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  const earlier = answers?.planned.get(name);
  const same = earlier?.asked.every((old, at) => {
    const now = asked[at];
    return typeof old === "object" && typeof now === "object" ? identical(old, now) : old === now;
  });
  if (same) return earlier!.outcome as Outcome<T>;
  const outcome = await ask();
  answers?.planned.set(name, { asked, outcome });
  return outcome;
}
