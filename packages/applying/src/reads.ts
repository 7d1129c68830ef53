import type { Site } from "@yuba/execgraph";
import { openEphemeral, readData, toStored } from "@yuba/lifecycle";
import { markSensitive } from "@yuba/providers";
import type { Addressed, ObjectResult, Results } from "./results.js";
import type { Run } from "./run.js";
import { lateDeferral, withConfig } from "./with-config.js";

export async function readObject(run: Run, site: Site, operands: Addressed): Promise<ObjectResult | undefined> {
  const { desired } = operands;
  const change = run.changeAt(site);
  const { address, name } = desired.instance;
  const done = await withConfig(run, site, operands, async (conversation, config) => {
    const activity = run.begin({ action: "read", address });
    return { activity, ...(await readData(conversation, config)) };
  });
  if (!done) return undefined;
  const { activity, value: result, diagnostics, deferred } = done;
  const value = result && markSensitive(result, desired.schema.block);
  activity.end(value !== undefined, value);
  if (!desired.reportRead(deferred ? [lateDeferral(site)] : diagnostics)) return undefined;
  // Only in a check block does a read that failed get this far.
  if (!result || !value) return { change, live: { value: change.after } };
  const stored = toStored({ value: result }, desired.schema);
  await run.safely(run.ledger.write({ address, name, provider: change.provider, objects: [[undefined, stored]] }));
  run.values.set(name, value);
  return { change, live: { value }, stored };
}

export function openLease(run: Run, site: Site, operands: Addressed): Promise<Results["lease"] | undefined> {
  const { desired } = operands;
  const progress = { phase: "apply", address: desired.instance.address, listener: run.inputs.onProgress } as const;
  return withConfig(run, site, operands, async (conversation, config) => {
    const { value: lease, diagnostics, deferred } = await openEphemeral(conversation, config, progress);
    desired.report(deferred ? [lateDeferral(site)] : diagnostics);
    return lease && { ...lease, desired };
  });
}
