import { googleAccess } from "@yuba/backends";
import { errorOf } from "@yuba/diagnostics";
import { loadCliConfig, moduleInstaller, type InstallOptions, type Place, type TokenStore } from "@yuba/installer";
import type { Context } from "../request/context.js";
import { loadWithTests, type LoadedWithTests, type TestDirectoryOptions } from "../configuration/load.js";
import type { Report } from "../request/outcome.js";

/** How modules are installed. */
export interface ModuleOptions extends TestDirectoryOptions {
  /** Takes the newest versions that the constraints allow, instead of those selected before. */
  readonly upgrade?: boolean;
  readonly signal?: AbortSignal;
}

/** How `login` talks to the user. */
export interface LoginOptions {
  /** Shows the user a page. Print its address too, as there may be no browser. */
  readonly openBrowser: (url: string) => void | Promise<void>;
  /** Asked first, with the place that the token would go to. */
  readonly confirm?: (store: TokenStore) => Promise<boolean>;
  /** For a host whose page shows a token for the user to paste. */
  readonly askToken?: () => Promise<string>;
  readonly signal?: AbortSignal;
}

export function placeOf({ place }: Context, report: Report): Place {
  return (
    place ??
    report.stop(
      errorOf("invalid-call", "No working directory", "This request needs an engine that was given a directory."),
    )
  );
}

/** What every request to the installer takes. */
export async function installOptions(
  context: Context,
  report: Report,
  signal: AbortSignal | undefined,
): Promise<InstallOptions> {
  const place = placeOf(context, report);
  const { trace, log } = context.options;
  return {
    ...place,
    cliConfig: report.take(await loadCliConfig(place)),
    google: googleAccess,
    signal,
    onEvent: (event) => context.emit({ type: "install", event }),
    onRequest:
      (trace ?? log) &&
      (({ kind, method, url }, run) => {
        log?.(`${kind} ${method} ${url}`);
        return context.trace(`${kind} ${method}`, { "url.full": url }, run);
      }),
  };
}

export function installModules(
  context: Context,
  report: Report,
  options: InstallOptions,
  { upgrade, testDirectory }: ModuleOptions,
): Promise<LoadedWithTests> {
  return context.trace("Install modules", {}, async () => {
    const modules = moduleInstaller({ ...options, upgrade });
    return loadWithTests(context, report, { testDirectory }, modules.resolver).finally(() => modules.finish());
  });
}
