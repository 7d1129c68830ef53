import type { InstanceAddress } from "@yuba/addresses";
import { hasErrors, type Diagnostic } from "@yuba/diagnostics";
import type { Desired, ProvisionerStep } from "@yuba/evaluator";
import type { Site } from "@yuba/execgraph";
import { identifierOf } from "@yuba/lifecycle";
import { containsMark, unmarkDeep } from "@yuba/values";
import type { ObjectResult } from "./results.js";
import type { Run } from "./run.js";

/** Runs a new object's provisioners. It is recorded as tainted until they have all finished. */
export async function provisionCreated(
  run: Run,
  site: Site,
  desired: Desired,
  object: ObjectResult,
): Promise<ObjectResult | undefined> {
  const { address, name } = desired.instance;
  const { value } = object.live;
  let succeeded = false;
  try {
    if (
      await run.slots.run(undefined, site.subject, site.index, () =>
        runSteps(run, address, name, desired.provisioners("create", value)),
      )
    ) {
      await run.safely(
        run.ledger.write({ address, name, objects: [[undefined, { ...object.stored!, tainted: false }]] }),
      );
      succeeded = true;
    }
  } finally {
    object.activity?.end(succeeded, value);
  }
  if (!succeeded) await desired.check("postcondition", value);
  return succeeded ? object : undefined;
}

export function provisionDoomed(run: Run, site: Site, object: ObjectResult): Promise<ObjectResult | undefined> {
  const { address } = object.change;
  const { value } = object.live;
  return run.slots.run(undefined, site.subject, site.index, async () => {
    const activity = run.begin({ action: "delete", address, id: identifierOf(value) });
    const succeeded = await runSteps(run, address, site.subject, run.evaluator.deletionOf(address).provisioners(value));
    if (!succeeded) activity.end(false);
    return succeeded ? { ...object, activity } : undefined;
  });
}

async function runSteps(
  run: Run,
  address: InstanceAddress,
  name: string,
  steps: readonly ProvisionerStep[],
): Promise<boolean> {
  const { signal } = run.halt;
  for (const { block, provisioner, evaluate } of steps) {
    const evaluated = signal.aborted ? undefined : await evaluate();
    if (!evaluated) return false;
    const hidden = run.inputs.showSensitive ? (["ephemeral"] as const) : (["ephemeral", "sensitive"] as const);
    const secret = hidden.find((mark) => containsMark(evaluated.config, mark));
    const activity = run.begin({ action: "provision", address, provisioner: block.type });
    const found = await provisioner.run({
      config: unmarkDeep(evaluated.config),
      connection: unmarkDeep(evaluated.connection),
      onOutput: (line) => activity.print(secret ? `(output suppressed due to ${secret} value in config)` : line),
      signal,
    });
    const failed = hasErrors(found);
    activity.end(!failed);
    if (failed && block.onFailure === "continue" && !signal.aborted) continue;
    const shown = (diagnostic: Diagnostic): Diagnostic => {
      const detail = secret
        ? `The details are not shown, because the provisioner's configuration holds ${secret} values.`
        : diagnostic.detail;
      return { subject: block.range, ...diagnostic, detail, address: name };
    };
    if (!run.report(found.map(shown))) return false;
  }
  return true;
}
