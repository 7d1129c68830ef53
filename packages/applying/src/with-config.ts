import { error, errorOf, type Diagnostic } from "@yuba/diagnostics";
import type { Site } from "@yuba/execgraph";
import type { Conversation } from "@yuba/lifecycle";
import type { Value } from "@yuba/values";
import type { Addressed } from "./results.js";
import type { Run } from "./run.js";

/** Evaluates the configuration, which must be known by now, and does some work with it in a slot. */
export function withConfig<T>(
  run: Run,
  site: Site,
  { provider, desired }: Addressed,
  work: (conversation: Conversation, config: Value) => Promise<T>,
): Promise<T | undefined> {
  return run.slots.run(desired.provider.source, site.subject, site.index, async () => {
    const [config, meta] = [await desired.config(), await desired.meta()];
    if (!config || !meta) return undefined;
    if (config.whollyKnown) return work(run.converse(site, provider, meta.value), config);
    const detail = `Part of the configuration of ${site.subject} is still unknown, because it uses something that this plan leaves out. Make a plan that includes it.`;
    desired.report([error("Value still unknown while applying", detail)]);
    return undefined;
  });
}

export function lateDeferral({ subject }: Site): Diagnostic {
  return errorOf(
    "provider-reported",
    "Provider deferred a change while applying",
    `It cannot work on ${subject} yet. Make a new plan.`,
  );
}
