import { formatAddress, formatDeclaration, parseAddress } from "@yuba/addresses";
import { error } from "@yuba/diagnostics";
import type { State } from "@yuba/state";
import type { RunOptions } from "./apply.js";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";
import { withLockedRun, makePlan } from "./plan.js";

/** Adds an existing object to the state at once, with no plan to approve. */
export async function importNow(
  context: Context,
  report: Report,
  text: string,
  id: string,
  options: RunOptions,
): Promise<State | undefined> {
  const address = report.take(parseAddress(text))!;
  const name = formatAddress(address);
  if (address.mode !== "managed")
    report.stop(error("Invalid import address", `Only a managed resource can be imported, and ${name} is not one.`));
  return withLockedRun(context, report, { ...options, operation: "OperationTypeImport" }, async (run) => {
    const undeclared = error("Nothing to import into", `Declare ${name} in the configuration before importing it.`);
    if (!run.blueprint.resources.has(formatDeclaration(address))) report.stop(undeclared);
    if (run.session.snapshot?.state.instances.get(name)?.current) {
      report.stop(
        error(
          "Resource already managed",
          `The state already has an object for ${name}. To import another, first use "yuba state rm".`,
        ),
      );
    }
    const state = (await makePlan(context, report, run, options, { adopt: { address, id } }))?.plan.priorState;
    if (!state || report.failed) return undefined;
    if (!state.instances.get(name)?.current) report.stop(undeclared);
    await run.session.save(state);
    await run.session.settle([name]);
    return state;
  });
}
