// Creates in doubt: objects that may exist though no state has them.
import { formatAddress, parseAddress, parseTarget, targetContains, type InstanceAddress } from "@yuba/addresses";
import { errorOf, warningOf, type Diagnostic } from "@yuba/diagnostics";
import type { Plan } from "@yuba/plans";
import type { Doubt, StateSession } from "@yuba/state";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";
import { currentStorage, withSession, type LockingOptions } from "./session.js";

const MOST_NAMED = 20;
const REMEDY =
  'Look for each. Import one that exists with "yuba import", or delete it by hand. Then record that you have looked, with "yuba state settle ADDRESS" or "yuba state settle -all".';

export function listOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? [`and ${names.length - MOST_NAMED} more`] : [];
  return `\n  ${[...names.slice(0, MOST_NAMED), ...more].join("\n  ")}\n\n`;
}

export function addressesInDoubt({ inDoubt }: Pick<StateSession, "inDoubt">): InstanceAddress[] {
  return [...new Set(inDoubt.map(({ address }) => address))].flatMap((text) => parseAddress(text).value ?? []);
}

export function doubtWarnings(addresses: readonly InstanceAddress[] = []): Diagnostic[] {
  if (addresses.length === 0) return [];
  const detail = `An apply began to create these, and the state never got the answer:${listOf(addresses.map(formatAddress))}${REMEDY}`;
  return [warningOf("in-doubt", "Objects may exist that the state lacks", detail)];
}

/** An error if a plan would create an instance in doubt. One that was made elsewhere brings its own doubts. */
export function blindCreates({ changes, inDoubt = [] }: Plan, session: StateSession): Diagnostic[] {
  const doubted = new Set(inDoubt.map(formatAddress));
  for (const address of session.settled) doubted.delete(address);
  for (const { address } of session.inDoubt) doubted.add(address);
  if (doubted.size === 0) return [];
  const again = changes.filter(
    ({ action, address }) => action.includes("create") && doubted.has(formatAddress(address)),
  );
  if (again.length === 0) return [];
  const detail = `The plan was not applied, because an earlier apply may already have created these:${listOf(again.map(({ address }) => formatAddress(address)))}${REMEDY}`;
  return [errorOf("in-doubt", "This apply could create objects twice", detail)];
}

export async function readDoubts(context: Context, report: Report): Promise<readonly Doubt[]> {
  return withSession(context, report, await currentStorage(context, report), {}, async ({ inDoubt }) => inDoubt);
}

export async function settleDoubts(
  context: Context,
  report: Report,
  addresses: readonly string[] | "all",
  options: LockingOptions,
): Promise<readonly Doubt[]> {
  const access = { ...options, operation: "OperationTypeEdit" };
  return withSession(context, report, await currentStorage(context, report), access, async (session) => {
    const matching = (text: string): Doubt[] => {
      const target = report.take(parseTarget(text))!;
      const found = session.inDoubt.filter(({ address }) => targetContains(target, parseAddress(address).value!));
      const detail = `Nothing at ${text} is in doubt, so nothing was settled. "yuba state settle" lists what is.`;
      return found.length > 0 ? found : report.stop(errorOf("no-such-instance", "Not in doubt", detail));
    };
    const settled = addresses === "all" ? session.inDoubt : [...new Set(addresses.flatMap(matching))];
    await session.settle(settled.map(({ address }) => address));
    return settled;
  });
}
