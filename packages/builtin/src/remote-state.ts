import { DiagnosticError, error, hasErrors, type Result } from "@yuba/diagnostics";
import type { Answer, BlockDefinition, ObjectAnswer, ProviderDiagnostic } from "@yuba/providers";
import { dynamicType, isMapping, nullValue, objectValue, stringType, type Value } from "@yuba/values";
import { attribute, withAttributes } from "./objects.js";

/** The backend that a `terraform_remote_state` names. */
export interface BackendRequest {
  /** The backend's type, such as `s3`. */
  readonly backend: string;
  /** A wholly known object, not yet checked against the backend's schema. */
  readonly config: Value;
}

/** The state that a `terraform_remote_state` asks for. */
export interface RemoteStateRequest extends BackendRequest {
  readonly workspace: string;
  /** The data source that asks, by which the `encryption` block chooses a method. */
  readonly address?: string;
}

/** The root outputs of another state, or nothing if there is no such state. */
export interface RemoteOutputs extends Result<ReadonlyMap<string, Value> | undefined> {
  /** Why they are not final: they are read again when applying, or only in a later plan. They may then hold unknowns. */
  readonly pending?: "apply" | "later-plan";
}

/** How the built-in provider reaches other states. */
export interface BuiltinOptions {
  readRemoteState(request: RemoteStateRequest): Promise<RemoteOutputs>;
  /** Checks a backend's type and arguments without reaching it. */
  validateBackend?(request: BackendRequest): readonly ProviderDiagnostic[] | Promise<readonly ProviderDiagnostic[]>;
}

export const REMOTE_STATE: BlockDefinition = {
  attributes: {
    backend: { type: stringType, required: true, description: "The type of the backend that holds the state." },
    config: { type: dynamicType, description: "The arguments that the backend's own block would take, as an object." },
    defaults: { type: dynamicType, description: "Values for outputs that the state lacks." },
    outputs: { type: dynamicType, computed: true, description: "The state's root outputs." },
    workspace: { type: stringType, description: "The workspace whose state is read." },
  },
};

function at(name: string, diagnostic: ProviderDiagnostic): ProviderDiagnostic {
  return diagnostic.subject ? diagnostic : { path: [{ kind: "attribute", name }], ...diagnostic };
}

const SHAPE_SUMMARIES = { config: "Invalid backend configuration", defaults: "Defaults are not an object" };

function checkShapes(config: Value): ProviderDiagnostic[] {
  return Object.entries(SHAPE_SUMMARIES).flatMap(([name, summary]) => {
    const { kind } = attribute(config, name).type;
    const fits = kind === "dynamic" || kind === "object" || kind === "map";
    return fits ? [] : [at(name, error(summary, `"${name}" must be an object.`))];
  });
}

function backendOf(config: Value): BackendRequest | undefined {
  const [backend, settings] = [attribute(config, "backend"), attribute(config, "config")];
  if (backend.kind !== "string" || !settings.whollyKnown) return undefined;
  return {
    // Its name in the earliest releases.
    backend: backend.value === "_local" ? "local" : backend.value,
    config: objectValue(isMapping(settings) ? settings.entries : []),
  };
}

/** The state that a `terraform_remote_state`'s arguments name; nothing while they are unknown or misshapen. */
export function remoteStateRequest(config: Value): RemoteStateRequest | undefined {
  const [request, named] = [backendOf(config), attribute(config, "workspace")];
  if (!request || !named.whollyKnown || checkShapes(config).length > 0) return undefined;
  return { ...request, workspace: named.kind === "string" ? named.value : "default" };
}

export async function validateRemoteState(config: Value, options: BuiltinOptions): Promise<Answer> {
  const diagnostics = checkShapes(config);
  const request = backendOf(config);
  const badConfig = diagnostics.some(({ summary }) => summary === SHAPE_SUMMARIES.config);
  if (badConfig || !request || !options.validateBackend) return { diagnostics };
  return {
    diagnostics: [...(await options.validateBackend(request)).map((each) => at("config", each)), ...diagnostics],
  };
}

export async function readRemoteState(
  { config, address }: { config: Value; address?: string },
  options: BuiltinOptions,
): Promise<ObjectAnswer> {
  const fail = (...diagnostics: ProviderDiagnostic[]): ObjectAnswer => ({ value: nullValue(), diagnostics });
  const [misshapen, request] = [checkShapes(config), remoteStateRequest(config)];
  if (misshapen.length > 0) return fail(...misshapen);
  if (!request) return fail(at("backend", error("Invalid backend configuration", "Name the type of the backend.")));

  const stored = await options.readRemoteState({ ...request, address }).catch((cause: unknown): RemoteOutputs => {
    if (cause instanceof DiagnosticError) return { value: undefined, diagnostics: cause.diagnostics };
    throw cause;
  });
  if (hasErrors(stored.diagnostics)) return fail(...stored.diagnostics);
  if (!stored.value) {
    const detail = "The backend has no state for this workspace. Apply that configuration first.";
    return fail(...stored.diagnostics, at("workspace", error("No such remote state", detail)));
  }
  const { pending } = stored;
  if (pending === "later-plan") return { ...fail(...stored.diagnostics), deferred: "absent_prereq" };
  const defaults = attribute(config, "defaults");
  const outputs = objectValue(new Map([...(isMapping(defaults) ? defaults.entries : []), ...stored.value]));
  const value = withAttributes(config, { outputs, defaults: defaults.kind === "null" ? nullValue() : defaults });
  return { value, diagnostics: stored.diagnostics, provisional: pending === "apply" };
}
