import { readBackendRecord } from "@yuba/backends";
import type { Module } from "@yuba/config";
import { copyModule, installProviders, type Place } from "@yuba/installer";
import type { State } from "@yuba/state";
import { setUpBackend, type BackendOptions } from "./backend.js";
import { implicitBackend, partialConfigProblems, recordedBackend } from "../storage/backend.js";
import type { Context } from "../request/context.js";
import { withCurrentProviders } from "../providers/former-registry.js";
import { installModules, installOptions, type ModuleOptions } from "./installing.js";
import { loadWithTests, loadWorking, withRootSettings } from "../configuration/load.js";
import { outcomeOf, type Report } from "../request/outcome.js";
import { requirementsOf, suppliedProviders } from "../providers/find.js";
import { storageOf, encryptionOf, withSession, type Storage } from "../storage/session.js";

/** What `init` sets up, and how. */
export interface InitOptions extends BackendOptions, ModuleOptions {
  /** False leaves the backend as it is. */
  readonly backend?: boolean;
  /** False installs no module. */
  readonly modules?: boolean;
  /** A module's source, whose files are first copied into the directory. That must hold no configuration. */
  readonly fromModule?: string;
  /** "readonly" refuses to change the lock file. */
  readonly lockfile?: "readonly";
  /** Providers are installed from these folders and from nowhere else. */
  readonly pluginDirectories?: readonly string[];
}

export async function initialise(context: Context, report: Report, options: InitOptions): Promise<void> {
  const { place } = context;
  if (!place) {
    await storageOf(context, report, (await loadWorking(context, report)).configuration.module);
    return;
  }
  const { upgrade, lockfile, pluginDirectories, fromModule } = options;
  const shared = await installOptions(context, report, options.signal);
  if (fromModule !== undefined) {
    context.emit({ type: "initializing", part: "copy" });
    report.take(await copyModule({ ...shared, source: fromModule }));
  }

  // Evaluating the settings once here gets any variable that they need asked for, before anything is changed.
  const settings = await withRootSettings(context, async (root) => {
    if (options.backend === false) return { value: root, diagnostics: [] };
    const { diagnostics } = await outcomeOf((own) => encryptionOf(context, own, root));
    return { value: root, diagnostics: [...partialConfigProblems(root), ...diagnostics] };
  });
  const root = report.take(settings)!;
  if (root.files.length === 0) return;
  const state = await (options.backend === false
    ? stateAsItIs(context, place, root)
    : stateInBackend(context, report, place, root, options));

  if (options.modules !== false) context.emit({ type: "initializing", part: "modules" });
  const { configuration, tests } =
    options.modules === false
      ? await loadWithTests(context, report, options)
      : await installModules(context, report, shared, options);
  context.emit({ type: "initializing", part: "providers" });
  const skip = new Set(suppliedProviders(context, report).keys());
  const requirements = requirementsOf(configuration, withCurrentProviders(context, configuration, state), tests);
  report.take(
    await context.trace("Install providers", {}, () =>
      installProviders({ ...shared, upgrade, requirements, skip, lockfile, pluginDirectories }),
    ),
  );
}

const read = (context: Context, report: Report, storage: Storage): Promise<State | undefined> =>
  withSession(context, report, storage, {}, async ({ snapshot }) => snapshot?.state);

function stateInBackend(
  context: Context,
  report: Report,
  place: Place,
  root: Module,
  options: InitOptions,
): Promise<State | undefined> {
  context.emit({ type: "initializing", part: "backend" });
  return context.trace("Initialize backend", {}, async () => {
    if (context.backend) return read(context, report, await storageOf(context, report, root));
    const encryption = await encryptionOf(context, report, root);
    return read(context, report, {
      backend: await setUpBackend(context, report, place, root, encryption, options),
      encryption,
    });
  });
}

/** The state's providers are wanted if it can be read, but leaving the backend alone must work without credentials. */
async function stateAsItIs(context: Context, { dataDirectory }: Place, root: Module): Promise<State | undefined> {
  const { value } = await outcomeOf(async (report) => {
    const record = readBackendRecord(dataDirectory);
    const backend = record ? recordedBackend(context, record) : implicitBackend(context);
    return read(context, report, { backend, encryption: await encryptionOf(context, report, root) });
  });
  return value;
}
