import {
  backendHash,
  backendType,
  readBackendRecord,
  type BackendContext,
  type BackendRecord,
  type BackendType,
} from "@yuba/backends";
import type { Module } from "@yuba/config";
import { DiagnosticError, error, errorOf, hasErrors, warning, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { Body } from "@yuba/hcl";
import { discoverHost, loadCliConfig } from "@yuba/installer";
import type { SavedPlan } from "@yuba/plans";
import { blockType, decodeBody, emptyValue, type BlockSchema } from "@yuba/providers";
import type { Backend } from "@yuba/state";
import {
  CodecError,
  containsMark,
  identical,
  nullValue,
  unmarkDeep,
  valueFromJson,
  type Json,
  type Value,
} from "@yuba/values";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";

export type BackendChoice = SavedPlan["backend"];

/** The type of a backend that was handed to the engine. */
export const SUPPLIED = "supplied";

export function backendContext({ directory, env, place, options }: Context): BackendContext {
  const { trace } = options;
  return {
    directory,
    env,
    homeDirectory: place?.homeDirectory,
    async discover(hostname) {
      const here = place ?? { directory, dataDirectory: directory, env };
      const { value: cliConfig, diagnostics } = await loadCliConfig(here);
      if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
      return discoverHost(hostname, { ...here, cliConfig });
    },
    onRequest: trace && ((name, run) => trace(name, {}, run)),
  };
}

function typeNamed(name: string): BackendType {
  const { value, diagnostics } = backendType(name);
  if (!value) throw new DiagnosticError(diagnostics);
  return value;
}

/** Holds a backend open for the length of some work. */
export async function withBackend<T>(
  context: Context,
  report: Report,
  { type, config }: BackendChoice,
  work: (backend: Backend) => Promise<T>,
  local: BackendContext["local"] = context.options.localState,
): Promise<T> {
  if (context.backend) return work(context.backend);
  if (type !== "local" && (local?.overridePath || local?.outPath || local?.backupPath)) {
    report.add([
      warning(
        "State file options are not used",
        `-state, -state-out and -backup are for the local backend. The state is in the "${type}" backend.`,
      ),
    ]);
  }
  const backend = await typeNamed(type).open(config, { ...backendContext(context), local });
  try {
    return await work(backend);
  } finally {
    // A failure to let go must not hide what the work gave, or why it failed.
    await backend.close?.().catch((thrown: unknown) => report.addThrown(thrown));
  }
}

/** The backend of a configuration that names none. */
export function implicitBackend(context: Context): BackendChoice {
  return { type: "local", config: emptyValue(typeNamed("local").schema), workspace: context.workspace() };
}

export function recordedBackend(context: Context, { type, config }: BackendRecord): BackendChoice {
  try {
    return {
      type,
      config: valueFromJson(withoutUnset(config), blockType(typeNamed(type).schema)),
      workspace: context.workspace(),
    };
  } catch (thrown) {
    if (!(thrown instanceof CodecError)) throw thrown;
    const detail = `The "${type}" backend was set up here with a setting that Yuba does not know, perhaps by a newer tool (${thrown.message}). To set it up from the configuration alone, run "yuba init -reconfigure".`;
    throw new DiagnosticError(errorOf("not-initialized", "Backend initialization required", detail));
  }
}

/** A newer tool records even the arguments that are not set, and Yuba may not know them all. */
function withoutUnset(json: Json): Json {
  if (!(json instanceof Map)) return json;
  return new Map([...json].flatMap(([name, item]) => (item === null ? [] : [[name, withoutUnset(item)] as const])));
}

export function partialConfigProblems(root: Module): readonly Diagnostic[] {
  const schema = root.backend && backendType(root.backend.type).value?.schema;
  return schema ? partialConfig(root, schema).diagnostics : [];
}

/** What a `backend` block itself says. It may leave out even required arguments, for `init` to be given. */
export function partialConfig(root: Module, schema: BlockSchema, body: Body = root.backend!.body): Result<Value> {
  const attributes = new Map(
    Array.from(schema.attributes, ([name, attribute]) => [name, { ...attribute, required: false, optional: true }]),
  );
  const { value, diagnostics } = decodeBody(body, { ...schema, attributes }, root.early.scope);
  if (!containsMark(value, "sensitive") && !containsMark(value, "ephemeral"))
    return { value: unmarkDeep(value), diagnostics };
  const detail =
    "A backend's settings are stored in plain text, so they cannot use a sensitive or ephemeral value. Give credentials through the environment.";
  return {
    value: unmarkDeep(value),
    diagnostics: [...diagnostics, error("Secret in backend configuration", detail, root.backend!.range)],
  };
}

/** The backend that `init` set up, as long as the configuration still agrees with it. */
export function chooseBackend(context: Context, report: Report, root: Module): BackendChoice {
  const workspace = context.workspace();
  if (context.backend || !context.place) {
    if (!root.backend) return { type: SUPPLIED, config: nullValue(), workspace };
    const remedy = context.options.backend
      ? 'Leave out the "backend" option'
      : "Give the engine a directory and call init";
    const detail = `This engine keeps its state elsewhere, so it would know nothing of the objects in that backend. ${remedy}, or remove the block.`;
    report.stop(errorOf("invalid-call", "The backend block cannot be used", detail, root.backend.range));
  }
  const record = readBackendRecord(context.place.dataDirectory);
  const needsInit = (why: string): never =>
    report.stop(
      errorOf(
        "not-initialized",
        "Backend initialization required",
        `${why} Run "yuba init", with -migrate-state or -reconfigure if it asks for one.`,
        root.backend?.range,
      ),
    );
  const type = root.backend?.type ?? "local";
  const { schema } = report.take(backendType(type))!;
  if (!root.backend)
    return record ? needsInit(`The "${record.type}" backend is no longer configured.`) : implicitBackend(context);
  if (!record) return needsInit(`The "${type}" backend has not been set up in this directory.`);
  if (record.type !== type) return needsInit(`The backend has changed from "${record.type}" to "${type}".`);

  const written = report.take(partialConfig(root, schema));
  const { config } = recordedBackend(context, record);
  if (record.hash !== backendHash(type, written) && !identical(written, config))
    return needsInit("The backend's configuration has changed.");
  return { type, config, workspace };
}
