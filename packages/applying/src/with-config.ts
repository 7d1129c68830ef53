import { error, type Diagnostic } from "@yuba/diagnostics";
import type { Desired } from "@yuba/evaluator";
import type { Site } from "@yuba/execgraph";
import type { Conversation } from "@yuba/lifecycle";
import type { Provider } from "@yuba/providers";
import type { Value } from "@yuba/values";
import type { Run } from "./run.js";

/** Evaluates the configuration, which must be known by now, and does some work with it in a slot. */
export function withConfig<T>(
  run: Run,
  site: Site,
  provider: Provider,
  desired: Desired,
  work: (conversation: Conversation, config: Value) => Promise<T>,
): Promise<T | undefined> {
  return run.slots.run(desired.provider.source, site.subject, site.index, async () => {
    const [config, meta] = [await desired.config(), await desired.meta()];
    if (!config || !meta) return undefined;
    if (config.whollyKnown) return work(run.converse(provider, run.changeAt(site), site.subject, meta.value), config);
    const detail = `Part of the configuration of ${site.subject} is still unknown, because it uses something that this plan leaves out. Make a plan that includes it.`;
    return void desired.report([error("Configuration contains unknown value", detail)]);
  });
}

export function lateDeferral({ subject }: Site): Diagnostic {
  return error("Provider deferred a change while applying", `It cannot work on ${subject} yet. Make a new plan.`);
}
