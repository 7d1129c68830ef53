import { hasErrors } from "@yuba/diagnostics";
import type { Desired } from "@yuba/evaluator";
import type { Site } from "@yuba/execgraph";
import { openEphemeral, readData, toStored } from "@yuba/lifecycle";
import { markSensitive, type Provider } from "@yuba/providers";
import { mark } from "@yuba/values";
import type { ObjectResult, Results } from "./results.js";
import type { Run } from "./run.js";
import { lateDeferral, withConfig } from "./with-config.js";

export async function readObject(
  run: Run,
  site: Site,
  provider: Provider,
  desired: Desired,
): Promise<ObjectResult | undefined> {
  const change = run.changeAt(site);
  const { address, name } = desired.instance;
  const done = await withConfig(run, site, provider, desired, async (conversation, config) => {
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
  const stored = toStored({ value: result }, desired.schema, {
    tainted: false,
    dependencies: [],
    createBeforeDestroy: false,
  });
  await run.safely(run.ledger.write({ address, name, provider: change.provider, objects: [[undefined, stored]] }));
  run.values.set(name, value);
  return { change, live: { value }, stored };
}

export function openLease(
  run: Run,
  site: Site,
  provider: Provider,
  desired: Desired,
): Promise<Results["lease"] | undefined> {
  const progress = { phase: "apply", address: desired.instance.address, listener: run.inputs.onProgress } as const;
  return withConfig(run, site, provider, desired, async (conversation, config) => {
    const { value: lease, diagnostics, deferred } = await openEphemeral(conversation, config, progress);
    desired.report(deferred ? [lateDeferral(site)] : diagnostics);
    return lease && { change: run.changeAt(site), desired, lease };
  });
}

export function publishLease(run: Run, { change, desired, lease }: Results["lease"]): ObjectResult {
  const value = mark(markSensitive(lease.value, desired.schema.block), "ephemeral");
  run.values.set(desired.instance.name, value);
  return { change, live: { value } };
}

export async function closeLease(run: Run, { desired, lease }: Results["lease"]): Promise<boolean> {
  const activity = run.begin({ action: "close", address: desired.instance.address });
  const diagnostics = await lease.close();
  activity.end(!hasErrors(diagnostics));
  return desired.report(diagnostics);
}
