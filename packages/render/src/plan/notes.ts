// What a plan and its summary both say.
import { PHRASES } from "@yuba/diagnostics";
import { summarizePlan, type DeferredChange, type Plan } from "@yuba/plans";
import { plural } from "../text.js";

/** What follows `Plan: `. Scripts read it. */
export function countsText(plan: Pick<Plan, "changes" | "invocations">): string {
  const counts = summarizePlan(plan);
  const parts = [
    counts.import > 0 && `${counts.import} to import`,
    `${counts.add} to add`,
    `${counts.change} to change`,
    `${counts.remove} to destroy`,
    counts.forget > 0 && `${counts.forget} to forget`,
  ];
  return `${parts.filter(Boolean).join(", ")}.${counts.invoke ? ` Actions: ${counts.invoke} to invoke.` : ""}`;
}

/** The headline of a plan with nothing to do, in two parts of which the first is stressed. */
export function nothingToDo({ mode, errored, deferred }: Plan): readonly [string, string] {
  if (errored) return ["Planning failed.", "Yuba met an error before it had planned any change."];
  if (deferred.length > 0) return ["Nothing can be done yet.", "All that is left has been deferred."];
  if (mode === "destroy") return [PHRASES.noChanges, "No objects need to be destroyed."];
  return [PHRASES.noChanges, mode === "refresh-only" ? "Nothing has changed outside of Yuba." : PHRASES.upToDate];
}

export const DEFERRAL_REASONS: Readonly<Record<DeferredChange["reason"], string>> = {
  instance_count_unknown: "its count or for_each is not known yet",
  resource_config_unknown: "its provider needs more of its configuration to be known",
  provider_config_unknown: "its provider's configuration is not known yet",
  absent_prereq: "something that its provider needs does not exist yet",
  unknown: "its provider asked for that",
  deferred_prereq: "it depends on something that is deferred",
};

export function skippedText({ skippedRefreshes = 0 }: Plan): string | undefined {
  if (skippedRefreshes === 0) return undefined;
  return `Skipped refreshing ${plural(skippedRefreshes, "unchanged object")}, so this plan does not show any drift there.`;
}

/** What follows `In doubt: `, above the addresses. */
export const IN_DOUBT = 'these may exist though the state lacks them. Look for each, then use "yuba state settle".';
