import { installProviders, readLockFile, writeLockFile } from "@yuba/installer";
import { withRootSettings } from "../configuration/load.js";
import { withCurrentProviders } from "../providers/former-registry.js";
import { requirementsOf, suppliedProviders } from "../providers/find.js";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";
import { sourceOf, type Proposal } from "../runs/proposal.js";
import { changedProviders } from "../runs/saved-plan.js";
import { storeSelection } from "../storage/workspaces.js";
import type { InitOptions } from "./init.js";
import { installOptions } from "./installing.js";

/** Where a plan's providers are installed from, and how to stop. */
export type InitFromPlanOptions = Pick<InitOptions, "pluginDirectories" | "signal">;

export async function initialiseFromPlan(
  context: Context,
  report: Report,
  proposal: Proposal,
  { pluginDirectories, signal }: InitFromPlanOptions,
): Promise<void> {
  const { saved } = sourceOf(proposal);
  const shared = await installOptions(context, report, signal);
  // A directory with a configuration of its own is someone's work, whose selections are not the plan's to change.
  const inUse = report.take(
    await withRootSettings(context, async ({ files }) => ({ value: files.length > 0, diagnostics: [] })),
  );
  const own = inUse ? report.take(await readLockFile(shared.directory)) : new Map<string, never>();
  report.check(changedProviders(saved, own));
  report.take(await writeLockFile(shared.directory, new Map([...saved.providers, ...own])));
  if (!inUse) storeSelection(context, saved.backend.workspace);

  const configuration = await proposal.configuration();
  const state = withCurrentProviders(context, configuration, saved.plan.priorState);
  const requirements = requirementsOf(configuration, state);
  // The installer drops the entries that nothing requires.
  const kept = new Map([...Array.from(own.keys(), (source) => [source, []] as const), ...requirements]);
  // What the plan did not lock came from elsewhere than a registry, so no download can stand for it.
  const unlocked = [...kept.keys()].filter((source) => !saved.providers.has(source) || !requirements.has(source));
  const skip = new Set([...suppliedProviders(context, report).keys(), ...unlocked]);
  context.emit({ type: "initializing", part: "providers" });
  report.take(await installProviders({ ...shared, requirements: kept, skip, pluginDirectories }));
}
