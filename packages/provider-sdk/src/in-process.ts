import { DiagnosticError, errorOf, warningOf } from "@yuba/diagnostics";
import type { Answer, PrivateData, Provider, ProviderDiagnostic, ProviderSchema, Renewal } from "@yuba/providers";
import { nullValue, parseJson, toPlain, unknownValue, valueFromJson, type JsonObject, type Value } from "@yuba/values";
import type { Attributes } from "./attribute.js";
import type { Awaitable, Context, Definitions } from "./definitions.js";
import { apply, expected, plan, refresh, upgraded } from "./managed.js";
import { build, complete, nullObject, overlay, plainConfig, typed, validate } from "./objects.js";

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
    validateResource: ({ mode, type, config }) =>
      attempt(`Invalid ${type}`, {}, () => ({
        diagnostics: validate(find<{ attributes: Attributes }>(definitions[mode], type).attributes, config),
      })),
    upgrade: ({ type, stored }) =>
      attempt(`Cannot read the stored ${type}`, { value: nullValue() as Value }, () => {
        const resource = find(definitions.managed, type);
        return { value: upgraded(resource, stored, (json) => decodeStored(resource.attributes, json)) };
      }),
    move: async ({ type, fromType }) => ({
      value: nullValue(),
      diagnostics: [
        errorOf(
          "provider-call-unsupported",
          "Unsupported move",
          `The provider cannot turn a ${fromType} into a ${type}.`,
        ),
      ],
    }),
    refresh: ({ type, prior }) =>
      withClient(`Cannot read the ${type}`, { value: prior }, async (context) => ({
        value: await refresh(find(definitions.managed, type), prior, context),
      })),
    plan: (request) =>
      attempt(`Cannot plan the ${request.type}`, { value: request.prior }, () =>
        plan(find(definitions.managed, request.type), request),
      ),
    apply(request) {
      const verb = request.next.kind === "null" ? "delete" : request.prior.kind === "null" ? "create" : "update";
      const left = { value: request.prior };
      return withClient(`Cannot ${verb} the ${request.type}`, left, (context) =>
        apply(find(definitions.managed, request.type), request, context, (value) => (left.value = value)),
      );
    },
    import: ({ type, id }) =>
      withClient(`Cannot import the ${type}`, { objects: [] as { type: string; value: Value }[] }, async (context) => {
        const resource = find(definitions.managed, type);
        if (!resource.import || id === undefined)
          throw new Error(`It cannot be imported${resource.import ? " by identity" : ""}.`);
        const value = overlay(resource.attributes, nullObject(resource.attributes), await resource.import(id, context));
        return { objects: [{ type, value }] };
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
    async call({ name, arguments: values }) {
      try {
        const definition = find(definitions.functions, name);
        const { traits } = definition.returns;
        if (!values.every((value) => value.whollyKnown)) return { value: unknownValue(traits.type) };
        const parameters = Object.entries(definition.parameters);
        const given = parameters.map(([, parameter], at) => toPlain(values[at]!) ?? parameter.traits.fallback ?? null);
        for (const [argument, [, parameter]] of parameters.entries()) {
          const problem = given[argument] !== null && parameter.traits.check?.(given[argument] as never);
          if (problem) return { error: problem, argument };
        }
        const named = Object.fromEntries(parameters.map(([parameter], at) => [parameter, given[at]]));
        return { value: typed("the result", traits, await definition.run(named)) };
      } catch (thrown) {
        return { error: messageOf(thrown) };
      }
    },
    stop: async () => stopping.abort(),
    close: async () => {},
  };
}
