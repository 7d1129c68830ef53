import { DiagnosticError, errorOf, warningOf } from "@yuba/diagnostics";
import type { Answer, ListedObject, PrivateData, Provider, ProviderDiagnostic } from "@yuba/providers";
import type { ProviderSchema, Renewal, SchemaKind } from "@yuba/providers";
import { nullValue, parseJson, toPlain, unknownValue, valueFromJson, type JsonObject, type Value } from "@yuba/values";
import type { Attributes, Traits } from "./attribute.js";
import type { Awaitable, Context, Definitions } from "./definitions.js";
import { identified, identityType } from "./identity.js";
import { apply, expected, list, plan, refresh, sketch, upgraded } from "./managed.js";
import { build, complete, plainConfig, typed, validate, type Data } from "./objects.js";

const messageOf = (thrown: unknown): string => (thrown as Error | undefined)?.message ?? String(thrown);

const pack = (handle: unknown): PrivateData => Buffer.from(JSON.stringify({ handle }));
const unpack = (bytes: PrivateData): unknown =>
  bytes && (JSON.parse(Buffer.from(bytes).toString()) as { handle: unknown }).handle;

function find<T>(definitions: ReadonlyMap<string, T>, name: string): T {
  const found = definitions.get(name);
  if (!found) throw new Error(`The provider has no "${name}".`);
  return found;
}

/** Attributes that the schema has lost are dropped, and those that it has gained are null. */
function decodeStored(attributes: Attributes, json: string): Value {
  const stored = parseJson(json) as JsonObject;
  return build(attributes, (name, { type }) => valueFromJson(stored.get(name) ?? null, type));
}

/** The `Provider` interface over a definition's handlers. Nothing that they throw gets out. */
export function createProvider(definitions: Definitions, schema: ProviderSchema): Provider {
  const settings = definitions.provider.settings ?? {};
  const stopping = new AbortController();
  let configured: { readonly client: unknown } | undefined;
  let mayDefer = false;

  /** `failed` is the answer if the work throws; it is read only then. */
  async function attempt<T extends object>(
    summary: string,
    failed: T,
    work: (context: Context<unknown>) => Awaitable<NoInfer<T> & Partial<Answer>>,
  ): Promise<T & Answer> {
    const warnings: ProviderDiagnostic[] = [];
    const context = {
      client: configured?.client,
      signal: stopping.signal,
      warn: (text: string, detail = "") => warnings.push(warningOf("provider-reported", text, detail)),
    };
    try {
      const answer = await work(context);
      return { ...answer, diagnostics: [...warnings, ...(answer.diagnostics ?? [])] };
    } catch (thrown) {
      const errors =
        thrown instanceof DiagnosticError
          ? thrown.diagnostics
          : [errorOf("provider-reported", summary, messageOf(thrown))];
      return { ...failed, diagnostics: [...warnings, ...errors] };
    }
  }

  /** For work that needs the client, which a provider whose settings are unknown does not have. */
  async function withClient<T extends object>(
    summary: string,
    failed: T,
    work: (context: Context<unknown>) => Promise<NoInfer<T> & Partial<Answer>>,
  ): Promise<T & Answer> {
    if (configured) return attempt<T>(summary, failed, work);
    if (mayDefer) return { ...failed, deferred: "provider_config_unknown", diagnostics: [] };
    const detail = "The provider's settings are not known yet. Apply what they depend on first.";
    return { ...failed, diagnostics: [errorOf("provider-reported", summary, detail)] };
  }

  const validated = (kind: SchemaKind, { type, config }: { type: string; config: Value }): Promise<Answer> =>
    attempt(`Invalid ${type}`, {}, () => ({
      diagnostics: validate(find<{ attributes: Attributes }>(definitions[kind], type).attributes, config),
    }));

  return {
    schema: async () => schema,
    validateConfig: (config) =>
      attempt("Invalid provider settings", {}, () => ({ diagnostics: validate(settings, config) })),
    configure: (config, options) =>
      attempt("Cannot configure the provider", {}, async () => {
        mayDefer = options?.allowDeferral ?? false;
        if (config.whollyKnown)
          configured = { client: await definitions.provider.configure?.(plainConfig(settings, config)) };
        return {};
      }),
    validateResource: (request) => validated(request.mode, request),
    validateAction: (request) => validated("action", request),
    validateList: (request) => validated("list", request),
    upgrade: ({ type, stored }) =>
      attempt(`Cannot read the stored ${type}`, { value: nullValue() as Value }, () => {
        const resource = find(definitions.managed, type);
        return identified(resource, {
          value: upgraded(resource, stored, (json) => decodeStored(resource.attributes, json)),
        });
      }),
    move: ({ type, fromProvider, fromType, stored: { json, version } }) =>
      attempt("Unsupported move", { value: nullValue() as Value }, () => {
        const resource = find(definitions.managed, type);
        const moved =
          json && resource.move?.(JSON.parse(json) as Data, { provider: fromProvider, type: fromType, version });
        if (moved) return sketch(resource, moved);
        const detail = `The provider cannot turn a ${fromType} into a ${type}.`;
        throw new DiagnosticError(errorOf("provider-call-unsupported", "Unsupported move", detail));
      }),
    refresh: ({ type, prior }) =>
      withClient(`Cannot read the ${type}`, { value: prior }, async (context) => {
        const resource = find(definitions.managed, type);
        return identified(resource, { value: await refresh(resource, prior, context) });
      }),
    plan: (request) =>
      attempt(`Cannot plan the ${request.type}`, { value: request.prior }, () => {
        const resource = find(definitions.managed, request.type);
        return identified(resource, plan(resource, request));
      }),
    apply(request) {
      const verb = request.next.kind === "null" ? "delete" : request.prior.kind === "null" ? "create" : "update";
      const left = { value: request.prior };
      return withClient(`Cannot ${verb} the ${request.type}`, left, async (context) => {
        const resource = find(definitions.managed, request.type);
        const keep = (value: Value): unknown => Object.assign(left, identified(resource, { value }));
        keep(request.prior);
        return identified(resource, await apply(resource, request, context, keep));
      });
    },
    identityType: async (type) => identityType(find(definitions.managed, type)),
    import: ({ type, id, identity }) =>
      withClient(`Cannot import the ${type}`, { objects: [] as { type: string; value: Value }[] }, async (context) => {
        const resource = find(definitions.managed, type);
        const found = identity ? (toPlain(identity) as Data) : await resource.import?.(id ?? "", context);
        if (!found) throw new Error(`It cannot be imported${resource.identity ? " by id. Give its identity" : ""}.`);
        return { objects: [{ type, ...sketch(resource, found) }] };
      }),
    read: ({ type, config }) =>
      withClient(`Cannot read the ${type}`, { value: config }, async (context) => {
        const source = find(definitions.data, type);
        const answer = await source.read(plainConfig(source.attributes, config), context);
        return complete(source.attributes, expected(source.attributes, config), answer);
      }),
    open: ({ type, config }) =>
      withClient(`Cannot open the ${type}`, { value: config }, async (context) => {
        const resource = find(definitions.ephemeral, type);
        const { values, handle, renewAt } = await resource.open(plainConfig(resource.attributes, config), context);
        return {
          ...complete(resource.attributes, expected(resource.attributes, config), values),
          private: pack(handle),
          renewAt,
        };
      }),
    renew: (lease) =>
      withClient<Omit<Renewal, "diagnostics">>(`Cannot renew the ${lease.type}`, {}, async (context) => ({
        private: lease.private,
        renewAt: (await find(definitions.ephemeral, lease.type).renew?.(unpack(lease.private), context)) ?? undefined,
      })),
    release: (lease) =>
      withClient(`Cannot close the ${lease.type}`, {}, async (context) => {
        await find(definitions.ephemeral, lease.type).close?.(unpack(lease.private), context);
        return {};
      }),
    planAction: async () => ({ diagnostics: [] }),
    invokeAction: ({ type, config, onProgress }) =>
      withClient(`The ${type} failed`, {}, async (context) => {
        const action = find(definitions.action, type);
        await action.invoke(plainConfig(action.attributes, config), { ...context, progress: onProgress });
        return {};
      }),
    list: (request) =>
      withClient(`Cannot list the ${request.type}`, { objects: [] as ListedObject[] }, async (context) => ({
        objects: await list(
          find(definitions.managed, request.type),
          find(definitions.list, request.type),
          request,
          context,
        ),
      })),
    async call({ name, arguments: values }) {
      try {
        const definition = find(definitions.functions, name);
        const { traits } = definition.returns;
        if (!values.every((value) => value.whollyKnown)) return { value: unknownValue(traits.type) };
        const parameters = Object.entries(definition.parameters);
        const traitsAt = (at: number): Traits => (parameters[at]?.[1] ?? definition.rest!).traits;
        const given = values.map((value, at) => toPlain(value) ?? traitsAt(at).fallback ?? null);
        for (const [argument, value] of given.entries()) {
          const problem = value !== null && traitsAt(argument).check?.(value as never);
          if (problem) return { error: problem, argument };
        }
        const named = Object.fromEntries(parameters.map(([parameter], at) => [parameter, given[at]]));
        return { value: typed("the result", traits, await definition.run(named, given.slice(parameters.length))) };
      } catch (thrown) {
        return { error: messageOf(thrown) };
      }
    },
    stop: async () => stopping.abort(),
    close: async () => {},
  };
}
