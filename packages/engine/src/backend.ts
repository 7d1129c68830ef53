import { backendHash, backendType, readBackendRecord, type BackendType } from "@yuba/backends";
import type { Module } from "@yuba/config";
import { DiagnosticError, error, type Result } from "@yuba/diagnostics";
import type { SavedPlan } from "@yuba/plans";
import { blockType, decodeBody, emptyValue, type BlockSchema } from "@yuba/providers";
import type { Backend } from "@yuba/state";
import { identical, nullValue, unmarkDeep, valueFromJson, type Value } from "@yuba/values";
import type { Context } from "./context.js";
import { withRootSettings } from "./load.js";
import { outcomeOf, type Report } from "./outcome.js";
import { encryptionOf, type Storage } from "./session.js";

export type BackendChoice = SavedPlan["backend"];

/** The type of a backend that was handed to the engine. */
const SUPPLIED = "supplied";

export function backendContext({ directory, env, place, options }: Context): Parameters<BackendType["open"]>[1] {
  const { trace } = options;
  return {
    directory,
    env,
    homeDirectory: place?.homeDirectory,
    onRequest: trace && ((name, run) => trace(name, {}, run)),
  };
}

export async function openBackend(context: Context, { type, config }: BackendChoice): Promise<Backend> {
  if (context.backend) return context.backend;
  const { value, diagnostics } = backendType(type);
  if (!value) throw new DiagnosticError(diagnostics);
  return value.open(config, { ...backendContext(context), local: context.options.localState });
}

/** What a `backend` block itself says. It may leave out even required arguments, for `init` to be given. */
export function partialConfig(root: Module, schema: BlockSchema): Result<Value> {
  const attributes = new Map(
    Array.from(schema.attributes, ([name, attribute]) => [name, { ...attribute, required: false, optional: true }]),
  );
  const { value, diagnostics } = decodeBody(root.backend!.body, { ...schema, attributes }, root.early.scope);
  return { value: unmarkDeep(value), diagnostics };
}

/** The backend that `init` set up, as long as the configuration still agrees with it. */
function chooseBackend(context: Context, report: Report, root: Module): BackendChoice {
  const workspace = context.workspace();
  if (context.backend || !context.place) return { type: SUPPLIED, config: nullValue(), workspace };
  const record = readBackendRecord(context.place.dataDirectory);
  const needsInit = (why: string): never =>
    report.stop(
      error(
        "Backend initialization required",
        `${why} Run "yuba init", with -migrate-state or -reconfigure if it asks for one.`,
        root.backend?.range,
      ),
    );
  const type = root.backend?.type ?? "local";
  const { schema } = report.take(backendType(type))!;
  if (!root.backend)
    return record
      ? needsInit(`The "${record.type}" backend is no longer configured.`)
      : { type, config: emptyValue(schema), workspace };
  if (!record) return needsInit(`The "${type}" backend has not been set up in this directory.`);
  if (record.type !== type) return needsInit(`The backend has changed from "${record.type}" to "${type}".`);

  const written = report.take(partialConfig(root, schema));
  const config = valueFromJson(record.config, blockType(schema));
  if (record.hash !== backendHash(type, written) && !identical(written, config))
    return needsInit("The backend's configuration has changed.");
  return { type, config, workspace };
}

export async function storageOf(context: Context, report: Report, root: Module): Promise<Storage> {
  return { backend: chooseBackend(context, report, root), encryption: await encryptionOf(context, report, root) };
}

/** For the commands that need nothing of the configuration but its settings. */
export async function currentStorage(context: Context, report: Report): Promise<Storage> {
  const find = async (root: Module): Promise<Result<Storage | undefined>> => {
    const { value, diagnostics } = await outcomeOf((own) => storageOf(context, own, root));
    return { value, diagnostics };
  };
  return report.take(await withRootSettings(context, find))!;
}
