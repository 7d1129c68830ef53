import { LANGUAGE_VERSION, DiagnosticError, error, errorOf, hasErrors } from "@yuba/diagnostics";
import { blockType } from "@yuba/providers";
import type { Answer, ChangeAnswer, ChangeRequest, FunctionAnswer, FunctionSchema } from "@yuba/providers";
import type { Identity, ObjectAnswer, Provider, ProviderSchema, Renewal, SchemaKind } from "@yuba/providers";
import { identical, nullValue, type Type, type Value } from "@yuba/values";
import { isUnsupported, type Client } from "./client.js";
import { callFunction, listFunctions } from "./functions.js";
import { Identities } from "./identities.js";
import { invokeAction, listObjects } from "./streams.js";
import { packStored, packValue, unpackDeferral, unpackDiagnostics, unpackPath } from "./wire/convert.js";
import { unpackPrivate, unpackTime, unpackValue } from "./wire/convert.js";
import type { Request, Response } from "./wire/methods.js";

type Asked<Name extends keyof Provider> = Parameters<NonNullable<Provider[Name]>>[0];
type Answered<Name extends keyof Provider> = ReturnType<NonNullable<Provider[Name]>>;

const VALIDATORS = {
  managed: "ValidateResourceConfig",
  data: "ValidateDataResourceConfig",
  ephemeral: "ValidateEphemeralResourceConfig",
  action: "ValidateActionConfig",
  list: "ValidateListResourceConfig",
} as const;

function answerOf({ diagnostics }: Response<"ConfigureProvider">): Answer {
  return { diagnostics: unpackDiagnostics(diagnostics) };
}

function renewalOf(response: Response<"RenewEphemeralResource">): Renewal {
  return { ...answerOf(response), private: unpackPrivate(response.private), renewAt: unpackTime(response.renewAt) };
}

function packMeta({ providerMeta }: ProviderSchema, meta: Value | undefined): Request<"ReadResource">["meta"] {
  return providerMeta && packValue(meta ?? nullValue(blockType(providerMeta)), blockType(providerMeta));
}

/** The `Provider` interface over the plugin protocol. */
export class PluginProvider implements Provider {
  readonly #client: Client;
  readonly #identities: Identities;
  #capabilities = { writeOnly: true, deferral: false };
  #configured = false;
  #validated: { readonly value: Value; readonly answer: Promise<Answer> } | undefined;
  #functions: Promise<ReadonlyMap<string, FunctionSchema>> | undefined;

  constructor(client: Client) {
    this.#client = client;
    this.#identities = new Identities(client);
  }

  schema(options?: Asked<"schema">): Promise<ProviderSchema> {
    return this.#client.schema(options?.live).catch((cause: unknown) => {
      throw new DiagnosticError(this.#client.explain(cause));
    });
  }

  validateConfig(value: Value): Promise<Answer> {
    // Validating a configuration and then opening its provider ask the same thing, which can take a provider seconds.
    if (this.#validated && identical(this.#validated.value, value)) return this.#validated.answer;
    const answer = this.#attempt({}, async ({ provider }) => {
      const config = packValue(value, blockType(provider));
      return answerOf(await this.#client.call("ValidateProviderConfig", { config }));
    });
    this.#validated = { value, answer };
    return answer;
  }

  configure(value: Value, options?: { readonly allowDeferral?: boolean }): Promise<Answer> {
    const capabilities = (this.#capabilities = { writeOnly: true, deferral: options?.allowDeferral ?? false });
    this.#configured = true;
    return this.#attempt({}, async ({ provider }) => {
      const request = {
        languageVersion: LANGUAGE_VERSION,
        config: packValue(value, blockType(provider)),
        capabilities,
      };
      const response = await this.#client.call("ConfigureProvider", request);
      this.#functions = undefined;
      return answerOf(response);
    });
  }

  validateResource({ mode, ...request }: Asked<"validateResource">): Promise<Answer> {
    return this.#validate(mode, request);
  }

  validateAction(request: Asked<"validateAction">): Promise<Answer> {
    return this.#validate("action", request);
  }

  validateList(request: Asked<"validateList">): Promise<Answer> {
    return this.#validate("list", request);
  }

  #validate(mode: SchemaKind, { type, config }: { type: string; config: Value }): Promise<Answer> {
    return this.#attempt({}, async (schema) => {
      const packed = packValue(config, this.#typeOf(schema, mode, type));
      const request = { type, config: packed, capabilities: this.#capabilities };
      return answerOf(await this.#client.call(VALIDATORS[mode], request));
    });
  }

  async upgrade({ type, stored }: Asked<"upgrade">): Promise<ObjectAnswer> {
    const answer = await this.#aboutObject("managed", type, () =>
      this.#client.call("UpgradeResourceState", { type, version: stored.version, stored: packStored(stored) }),
    );
    const { identity } = stored;
    if (!identity || hasErrors(answer.diagnostics)) return answer;
    return this.#attempt<ObjectAnswer>(answer, async () => ({
      ...answer,
      identity: await this.#identities.upgrade(type, identity),
    }));
  }

  move({ stored, ...request }: Asked<"move">): Promise<ObjectAnswer> {
    const { version, identity } = stored;
    return this.#aboutObject("managed", request.type, () =>
      this.#client.call("MoveResourceState", {
        ...request,
        version,
        stored: packStored(stored),
        storedIdentity: identity && packStored(identity),
        identityVersion: identity?.version,
      }),
    );
  }

  refresh(request: Asked<"refresh">): Promise<ObjectAnswer> {
    return this.#aboutObject("managed", request.type, async (type, schema) =>
      this.#client.call("ReadResource", {
        type: request.type,
        prior: packValue(request.prior, type),
        private: request.private,
        identity: request.identity && (await this.#identities.pack(request.type, request.identity.value)),
        meta: packMeta(schema, request.meta),
        capabilities: this.#capabilities,
      }),
    );
  }

  plan(request: ChangeRequest): Answered<"plan"> {
    return this.#attempt({ value: nullValue() }, async (schema): Answered<"plan"> => {
      const type = this.#typeOf(schema, "managed", request.type);
      if (request.next.kind === "null" && !schema.plansDestroy) {
        return { value: request.next, private: request.private, diagnostics: [] };
      }
      const change = { capabilities: this.#capabilities, ...(await this.#packChange(request, type, schema)) };
      const response = await this.#client.call("PlanResourceChange", change);
      return {
        requiresReplace: response.requiresReplace?.map(unpackPath) ?? [],
        ...(await this.#objectOf(response, request.type, type)),
      };
    });
  }

  apply(request: ChangeRequest): Promise<ChangeAnswer> {
    return this.#aboutObject("managed", request.type, async (type, schema) =>
      this.#client.call("ApplyResourceChange", await this.#packChange(request, type, schema)),
    );
  }

  async identityType(type: string): Promise<Type | undefined> {
    // A provider that cannot be reached says so in the import that follows.
    return (await this.#identities.schemaOf(type).catch(() => undefined))?.type;
  }

  import({ type, id, identity }: Asked<"import">): Answered<"import"> {
    return this.#attempt({ objects: [] }, async (schema): Answered<"import"> => {
      const packed = identity && (await this.#identities.pack(type, identity));
      if (identity && !packed) {
        const detail = `The provider ${this.#client.name} cannot import ${type} by identity. Give an id instead.`;
        return {
          objects: [],
          diagnostics: [errorOf("provider-call-unsupported", "Import by identity is not supported", detail)],
        };
      }
      const request = { type, id, identity: packed, capabilities: this.#capabilities };
      const response = await this.#client.call("ImportResourceState", request);
      const objects = await Promise.all(
        (response.objects ?? []).map(async (object) => {
          const found = object.type || type;
          return { ...(await this.#objectOf(object, found, this.#typeOf(schema, "managed", found))), type: found };
        }),
      );
      const diagnostics = [answerOf(response), ...objects].flatMap((answer) => answer.diagnostics);
      return { diagnostics, objects, deferred: unpackDeferral(response.deferred) };
    });
  }

  read(request: Asked<"read">): Promise<ObjectAnswer> {
    return this.#aboutObject("data", request.type, (type, schema) =>
      this.#client.call("ReadDataSource", {
        type: request.type,
        config: packValue(request.config, type),
        meta: packMeta(schema, request.meta),
        capabilities: this.#capabilities,
      }),
    );
  }

  open({ type: name, config }: Asked<"open">): Answered<"open"> {
    return this.#attempt({ value: nullValue() }, async (schema): Answered<"open"> => {
      const type = this.#typeOf(schema, "ephemeral", name);
      const request = { type: name, config: packValue(config, type), capabilities: this.#capabilities };
      const response = await this.#client.call("OpenEphemeralResource", request);
      return { ...(await this.#objectOf(response, name, type)), renewAt: unpackTime(response.renewAt) };
    });
  }

  renew(request: Asked<"renew">): Promise<Renewal> {
    return this.#attempt({}, async () => renewalOf(await this.#client.call("RenewEphemeralResource", request)));
  }

  release(request: Asked<"release">): Promise<Answer> {
    return this.#attempt({}, async () => answerOf(await this.#client.call("CloseEphemeralResource", request)));
  }

  planAction({ type, config }: Asked<"planAction">): Answered<"planAction"> {
    return this.#attempt({}, async (schema): Answered<"planAction"> => {
      const packed = packValue(config, this.#typeOf(schema, "action", type));
      const response = await this.#client.call("PlanAction", {
        type,
        config: packed,
        capabilities: this.#capabilities,
      });
      return { ...answerOf(response), deferred: unpackDeferral(response.deferred) };
    });
  }

  invokeAction({ type, config, onProgress }: Asked<"invokeAction">): Promise<Answer> {
    return this.#attempt({}, (schema) => {
      const packed = packValue(config, this.#typeOf(schema, "action", type));
      return invokeAction(this.#client, { type, config: packed, capabilities: this.#capabilities }, onProgress);
    });
  }

  list(request: Asked<"list">): Answered<"list"> {
    return this.#attempt({ objects: [] }, (schema): Answered<"list"> => {
      const config = packValue(request.config, this.#typeOf(schema, "list", request.type));
      const objectType = this.#typeOf(schema, "managed", request.type);
      return listObjects(this.#client, this.#identities, { ...request, config }, objectType);
    });
  }

  generateConfig({ type: name, value }: Asked<"generateConfig">): Answered<"generateConfig"> {
    return this.#attempt({}, async (schema): Answered<"generateConfig"> => {
      const type = this.#typeOf(schema, "managed", name);
      try {
        const response = await this.#client.call("GenerateResourceConfig", {
          type: name,
          value: packValue(value, type),
        });
        return { ...answerOf(response), config: response.config && unpackValue(response.config, type) };
      } catch (cause) {
        if (isUnsupported(cause)) return { diagnostics: [] };
        throw cause;
      }
    });
  }

  async functions(): Promise<ReadonlyMap<string, FunctionSchema>> {
    // A provider that cannot be reached says so when one of them is called.
    return this.#allFunctions().catch(async () => (await this.schema()).functions);
  }

  async call({ name, arguments: values }: Asked<"call">): Promise<FunctionAnswer> {
    try {
      const definition = (await this.#client.schema()).functions.get(name) ?? (await this.#allFunctions()).get(name);
      if (!definition) return { error: `the provider ${this.#client.name} has no function "${name}"` };
      return await callFunction(this.#client, name, definition, values);
    } catch (cause) {
      const reasons = this.#client.explain(cause).map(({ summary, detail }) => detail || summary);
      return { error: reasons.join("\n") };
    }
  }

  async stop(): Promise<void> {
    // If it cannot be asked, the calls in flight report why.
    if (this.#client.connection.linked) await this.#client.call("StopProvider", {}).catch(() => {});
  }

  close(): Promise<void> {
    return this.#client.connection.close({ gently: this.#configured });
  }

  #allFunctions(): Promise<ReadonlyMap<string, FunctionSchema>> {
    return (this.#functions ??= listFunctions(this.#client));
  }

  async #packChange(
    request: ChangeRequest,
    type: Type,
    schema: ProviderSchema,
  ): Promise<Request<"ApplyResourceChange">> {
    return {
      type: request.type,
      prior: packValue(request.prior, type),
      next: packValue(request.next, type),
      config: packValue(request.config, type),
      private: request.private,
      identity: request.identity && (await this.#identities.pack(request.type, request.identity.value)),
      meta: packMeta(schema, request.meta),
    };
  }

  #typeOf(schema: ProviderSchema, mode: SchemaKind, type: string): Type {
    const resource = schema.resource(mode, type);
    if (resource) return blockType(resource.block);
    const detail = `The provider ${this.#client.name} has no ${mode} resource type "${type}".`;
    throw new DiagnosticError(error("Unknown resource type", detail));
  }

  async #objectOf(response: Response<"PlanResourceChange">, name: string, type: Type): Promise<ChangeAnswer> {
    const diagnostics = unpackDiagnostics(response.diagnostics);
    let value: Value = nullValue(type);
    let identity: Identity | undefined;
    try {
      // The value comes first, so that an object that was made is kept even if its identity cannot be read.
      value = unpackValue(response.value, type);
      identity = response.identity && (await this.#identities.unpack(name, response.identity));
    } catch (cause) {
      diagnostics.push(...this.#client.explain(cause));
    }
    const { legacyTypeSystem, deferred } = response;
    const kept = unpackPrivate(response.private);
    return { value, private: kept, identity, diagnostics, legacyTypeSystem, deferred: unpackDeferral(deferred) };
  }

  #aboutObject(
    mode: SchemaKind,
    name: string,
    ask: (type: Type, schema: ProviderSchema) => Promise<Response<"PlanResourceChange">>,
  ): Promise<ChangeAnswer> {
    return this.#attempt({ value: nullValue() }, async (schema): Promise<ChangeAnswer> => {
      const type = this.#typeOf(schema, mode, name);
      return this.#objectOf(await ask(type, schema), name, type);
    });
  }

  /** Turns a failure into an answer: `empty`, with diagnostics. */
  async #attempt<T extends Answer>(
    empty: NoInfer<Omit<T, "diagnostics">>,
    ask: (schema: ProviderSchema) => Promise<T>,
  ): Promise<T> {
    try {
      return await ask(await this.#client.schema());
    } catch (cause) {
      return { ...empty, diagnostics: this.#client.explain(cause) } as T;
    }
  }
}
