import { backendHash, backendType, readBackendRecord, writeBackendRecord, type BackendRecord } from "@yuba/backends";
import type { Module } from "@yuba/config";
import { error, errorOf, warning } from "@yuba/diagnostics";
import type { Place } from "@yuba/installer";
import { blockType, locateDiagnostics, type BlockSchema } from "@yuba/providers";
import { identical, isMapping, valueToJson, type Value } from "@yuba/values";
import { completeConfig, type BackendSetting } from "./backend-settings.js";
import {
  implicitBackend,
  partialConfig,
  recordedBackend,
  withBackend,
  type BackendChoice,
} from "../storage/backend.js";
import type { Context } from "../request/context.js";
import { migrate, type MigrationOptions } from "./migrate.js";
import type { Report } from "../request/outcome.js";
import type { Storage } from "../storage/session.js";
import { storeSelection } from "../storage/workspaces.js";

export interface BackendOptions extends MigrationOptions {
  /** Completes the `backend` block. Without it, what an earlier `init` was given stays until the block changes. */
  readonly backendConfig?: readonly BackendSetting[];
  /** What to do if the backend is not the one that was set up: copy the states over, or leave them. Otherwise it is an error. */
  readonly backendChange?: "migrate" | "reconfigure";
  /** Asked for a required argument that neither the block nor `backendConfig` gives. */
  readonly askBackendArgument?: (argument: {
    readonly name: string;
    readonly description?: string;
    readonly sensitive?: boolean;
  }) => Promise<string | undefined>;
  /** Asked when the backend lacks the selected workspace, and has several others. */
  readonly chooseWorkspace?: (missing: string, names: readonly string[]) => Promise<string | undefined>;
}

interface Wanted {
  readonly choice: BackendChoice;
  readonly record: BackendRecord | undefined;
}

async function answered(
  schema: BlockSchema,
  config: Value,
  { askBackendArgument }: BackendOptions,
): Promise<BackendSetting[]> {
  const answers: BackendSetting[] = [];
  for (const [name, { required, description, sensitive }] of schema.attributes) {
    if (!required || !isMapping(config) || config.entries.get(name)?.kind !== "null") continue;
    const text = await askBackendArgument?.({ name, description, sensitive });
    if (text) answers.push({ kind: "argument", name, text });
  }
  return answers;
}

async function wantedBackend(
  context: Context,
  report: Report,
  root: Module,
  previous: BackendRecord | undefined,
  options: BackendOptions,
): Promise<Wanted> {
  const { backendConfig } = options;
  if (!root.backend) {
    if (backendConfig?.length)
      report.add([
        warning(
          "Backend settings are not used",
          'Backend settings were given, but are not used: there is no "backend" block to complete.',
        ),
      ]);
    return { choice: implicitBackend(context), record: undefined };
  }
  const { type, body, range } = root.backend;
  const found = backendType(type);
  report.check(found.diagnostics.map((one) => ({ ...one, subject: range })));
  const { schema, validate } = found.value!;
  const hash = backendHash(type, report.take(partialConfig(root, schema)));
  if (previous?.type === type && previous.hash === hash && !backendConfig)
    return { choice: recordedBackend(context, previous), record: previous };

  const given = backendConfig ?? [];
  const answers = await answered(schema, completeConfig(report, root, schema, given), options);
  const config = completeConfig(report, root, schema, [...given, ...answers]);
  report.check(locateDiagnostics(validate(config), body));
  return {
    choice: { type, config, workspace: context.workspace() },
    record: { type, hash, config: valueToJson(config, blockType(schema)) },
  };
}

/** Makes the configured backend the one that later commands use, and first moves the states to it if it is new. */
export async function setUpBackend(
  context: Context,
  report: Report,
  { dataDirectory }: Place,
  root: Module,
  encryption: Storage["encryption"],
  options: BackendOptions,
): Promise<BackendChoice> {
  const reconfiguring = options.backendChange === "reconfigure";
  const previous = reconfiguring ? undefined : readBackendRecord(dataDirectory);
  const { choice, record } = await wantedBackend(context, report, root, previous, options);
  const before = previous ? recordedBackend(context, previous) : implicitBackend(context);
  if (before.type !== choice.type || !identical(before.config, choice.config) || (previous && !record)) {
    if (previous && options.backendChange !== "migrate") {
      const detail =
        'The backend is not the one that was set up here. To copy the states to it, run "yuba init -migrate-state". To use it as it is, run "yuba init -reconfigure".';
      report.stop(errorOf("backend-changed", "Backend configuration changed", detail, root.backend?.range));
    }
    await migrate(context, report, { from: before, to: choice, encryption, emptySource: !previous }, options);
  }
  if (record) await selectExisting(context, report, choice, options);
  if (record ? record !== previous : previous || reconfiguring) writeBackendRecord(dataDirectory, record);
  return { ...choice, workspace: context.workspace() };
}

async function selectExisting(
  context: Context,
  report: Report,
  choice: BackendChoice,
  { chooseWorkspace }: BackendOptions,
): Promise<void> {
  const selected = context.workspace();
  const names = await withBackend(context, report, choice, (backend) => backend.workspaces());
  // A backend with no workspace yet must still be set up, or none could be created in it.
  if (names.includes(selected) || names.length === 0) return;
  const chosen = names.length === 1 ? names[0] : await chooseWorkspace?.(selected, names);
  if (chosen === undefined || !names.includes(chosen)) {
    report.stop(
      error(
        "Selected workspace does not exist",
        `The backend has no workspace "${selected}". Set TF_WORKSPACE to one of: ${names.join(", ")}.`,
      ),
    );
  }
  storeSelection(context, chosen);
}
