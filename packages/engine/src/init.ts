import { installProviders, loadCliConfig, moduleInstaller, type InstallEvent } from "@yuba/installer";
import { currentStorage } from "./backend.js";
import type { Context } from "./context.js";
import { loadWorking } from "./load.js";
import type { Report } from "./outcome.js";
import { requirementsOf, suppliedProviders } from "./providers.js";
import { withSession, type LockingOptions } from "./session.js";

export interface InitOptions extends LockingOptions {
  /** Takes the newest modules and providers that the constraints allow, instead of those selected before. */
  readonly upgrade?: boolean;
  /** "readonly" refuses to change the lock file. */
  readonly lockfile?: "readonly";
  /** Providers are installed from these folders and from nowhere else. */
  readonly pluginDirectories?: readonly string[];
}

export async function initialise(context: Context, report: Report, options: InitOptions): Promise<void> {
  const { place } = context;
  if (!place) return void (await loadWorking(context, report));
  const { upgrade, lockfile, pluginDirectories, signal } = options;
  const cliConfig = report.take(await loadCliConfig(place));
  const shared = {
    ...place,
    cliConfig,
    upgrade,
    signal,
    onEvent: (event: InstallEvent) => context.emit({ type: "install", event }),
  };

  const state = await withSession(
    context,
    report,
    await currentStorage(context, report),
    {},
    async ({ snapshot }) => snapshot?.state,
  );
  const modules = moduleInstaller(shared);
  const { configuration } = await loadWorking(context, report, modules.resolver).finally(() => modules.finish());
  const skip = new Set(suppliedProviders(context, report).keys());
  report.take(
    await installProviders({
      ...shared,
      requirements: requirementsOf(configuration, state),
      skip,
      lockfile,
      pluginDirectories,
    }),
  );
}
