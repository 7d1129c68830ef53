import { errorOf, hasErrors } from "@yuba/diagnostics";
import type { Site } from "@yuba/execgraph";
import type { Invocation } from "@yuba/plans";
import { markSensitive, nullWriteOnly, type Provider } from "@yuba/providers";
import { containsMark, identical, isMapping, isSequence, unmarkDeep, type Value } from "@yuba/values";
import { invalidPlan, type Run } from "./run.js";

/** Runs an action. Its failure changes no object's record. */
export async function invokeAction(
  run: Run,
  site: Site,
  invocation: Invocation | undefined,
  provider: Provider,
): Promise<boolean | undefined> {
  if (!invocation) throw invalidPlan(`Its graph runs ${site.subject}, which it does not list.`);
  const { action, trigger } = invocation;
  const instance = await run.evaluator.findCall(action);
  if (instance === "failed") return false;
  const stale = errorOf(
    "stale-plan",
    "Action differs from the plan",
    `${site.subject} is no longer configured as it was planned, so it was not run.`,
  );
  if (typeof instance === "string") return run.report([stale]);
  return run.slots.run(instance.provider.source, site.subject, site.index, async () => {
    const config = await instance.config();
    if (!config) return false;
    const { block } = instance.schema;
    const plain = unmarkDeep(config);
    if (!plain.whollyKnown || !keepsWhatWasKnown(unmarkDeep(invocation.config), nullWriteOnly(plain, block)))
      return instance.report([stale]);
    if (!provider.invokeAction)
      return instance.report([
        errorOf(
          "provider-call-unsupported",
          "Provider runs no actions",
          `${instance.provider.source} has a schema for ${action.type}, but cannot run it.`,
        ),
      ]);

    const marked = markSensitive(config, block);
    const hidden = run.inputs.showSensitive ? (["ephemeral"] as const) : (["ephemeral", "sensitive"] as const);
    const secret = hidden.find((mark) => containsMark(marked, mark) || containsMark(invocation.config, mark));
    const tell = (stage: "start" | "output" | "complete" | "failed", message?: string): void =>
      run.inputs.onAction?.({ type: "action", stage, action, trigger, message });
    tell("start");
    const { diagnostics } = await provider.invokeAction({
      type: action.type,
      config: plain,
      onProgress: (message) =>
        tell("output", secret ? `(output suppressed due to ${secret} value in config)` : message),
    });
    tell(hasErrors(diagnostics) ? "failed" : "complete");
    const withheld = `The details are not shown, because the action's configuration holds ${secret} values.`;
    return instance.report(diagnostics.map((one) => (secret ? { ...one, detail: withheld } : one)));
  });
}

function keepsWhatWasKnown(planned: Value, final: Value): boolean {
  if (planned.whollyKnown) return identical(planned, final);
  // A set's elements cannot be paired while some are unknown.
  if (planned.kind === "unknown" || planned.kind === "set") return true;
  if (isMapping(planned) && isMapping(final)) {
    const kept = ([key, item]: [string, Value]): boolean =>
      final.entries.has(key) && keepsWhatWasKnown(item, final.entries.get(key)!);
    return planned.entries.size === final.entries.size && [...planned.entries].every(kept);
  }
  return (
    isSequence(planned) &&
    isSequence(final) &&
    planned.items.length === final.items.length &&
    planned.items.every((item, at) => keepsWhatWasKnown(item, final.items[at]!))
  );
}
