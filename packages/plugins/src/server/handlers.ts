import { error } from "@yuba/diagnostics";
import { blockType, nullWriteOnly } from "@yuba/providers";
import type {
  Answer,
  ChangeRequest,
  ObjectAnswer,
  Provider,
  ProviderSchema,
  Renewal,
  SchemaKind,
} from "@yuba/providers";
import { objectType, objectValue, parseJson, valueFromJson } from "@yuba/values";
import type { JsonObject, ObjectType, Type, Value } from "@yuba/values";
import { encodeType } from "../schema/encode.js";
import {
  packDeferral,
  packDiagnostics,
  packPath,
  packValue,
  unpackPrivate,
  unpackStored,
  unpackValue,
} from "../wire/convert.js";
import type { Method, Request, Response } from "../wire/methods.js";

/** A method that streams answers through `send`, and gives its last answer, if it has one more. */
type Handlers = {
  readonly [M in Method]?: (request: Request<M>, send: (response: Response<M>) => void) => Promise<Response<M> | void>;
};

const WRITE_ONLY_UNSUPPORTED = error(
  "Write-only attribute is not supported",
  "The program that runs this provider would keep the value in its state. Upgrade it, or leave the attribute out.",
);

function packAnswer({ diagnostics, deferred }: Answer & Pick<ObjectAnswer, "deferred">) {
  return { diagnostics: packDiagnostics(diagnostics), deferred: packDeferral(deferred) };
}

const packIdentity = (value: Value | undefined) => value && { value: packValue(value, value.type) };

/** An identity's schema takes its resource's version. */
async function identitySchemas(
  provider: Provider,
  schema: ProviderSchema,
): Promise<Response<"GetResourceIdentitySchemas">> {
  const schemas = [];
  for (const name of schema.resourceTypes("managed")) {
    const identity = await provider.identityType?.(name);
    if (identity?.kind !== "object") continue;
    const attributes = Array.from(identity.attributes, ([name, type]) => {
      const optional = identity.optional?.has(name);
      return { name, type: encodeType(type), required: !optional, optional };
    });
    schemas.push({ name, schema: { version: schema.resource("managed", name)!.version, attributes } });
  }
  return { schemas };
}

function packRenewal(answer: Renewal) {
  const at = answer.renewAt?.getTime();
  const renewAt = at === undefined ? undefined : { seconds: Math.floor(at / 1000), nanos: (at % 1000) * 1e6 };
  return { ...packAnswer(answer), private: answer.private, renewAt };
}

/** The protocol's calls, answered by a provider. The schema's is apart, since its form depends on the protocol. */
export function handlersFor(provider: Provider, schema: ProviderSchema): Handlers {
  const typeOf = (mode: SchemaKind, type = ""): Type => {
    const resource = schema.resource(mode, type);
    if (!resource) throw new Error(`the provider has no "${type}"`);
    return blockType(resource.block);
  };
  const packObject = (mode: SchemaKind, type: string | undefined, answer: ObjectAnswer) => ({
    ...packAnswer(answer),
    value: packValue(answer.value, typeOf(mode, type)),
    private: answer.private,
    identity: packIdentity(answer.identity?.value),
  });
  const configOf = <Kind extends SchemaKind>(
    mode: Kind,
    { type = "", config }: Request<"ValidateDataResourceConfig">,
  ) => ({
    mode,
    type,
    config: unpackValue(config, typeOf(mode, type)),
  });
  const metaOf = ({ meta }: Request<"ReadResource">) =>
    schema.providerMeta && unpackValue(meta, blockType(schema.providerMeta));
  const changeOf = (request: Request<"ApplyResourceChange">): ChangeRequest => ({
    ...configOf("managed", request),
    prior: unpackValue(request.prior, typeOf("managed", request.type)),
    next: unpackValue(request.next, typeOf("managed", request.type)),
    private: unpackPrivate(request.private),
    meta: metaOf(request),
  });
  const validator = (mode: "data" | "ephemeral") => async (request: Request<"ValidateDataResourceConfig">) =>
    packAnswer(await provider.validateResource(configOf(mode, request)));
  const identityTypeOf = async (type: string): Promise<ObjectType> => {
    const found = await provider.identityType?.(type);
    if (found?.kind !== "object") throw new Error(`"${type}" has no identity`);
    return objectType(found.attributes);
  };
  const settings = blockType(schema.provider);

  return {
    // They are all in the schema.
    GetFunctions: async () => ({}),
    GetResourceIdentitySchemas: () => identitySchemas(provider, schema),
    // What an older identity lacks is null until the next read gives it.
    async UpgradeResourceIdentity({ type = "", ...request }) {
      const [wanted, stored] = [
        await identityTypeOf(type),
        parseJson(unpackStored(request).json ?? "{}") as JsonObject,
      ];
      const members = Array.from(
        wanted.attributes,
        ([name, each]) => [name, valueFromJson(stored.get(name) ?? null, each)] as const,
      );
      return { identity: packIdentity(objectValue(members)) };
    },
    ValidateProviderConfig: async ({ config }) =>
      packAnswer(await provider.validateConfig(unpackValue(config, settings))),
    ConfigureProvider: async ({ config, capabilities }) =>
      packAnswer(await provider.configure(unpackValue(config, settings), { allowDeferral: capabilities?.deferral })),
    async ValidateResourceConfig(request) {
      const resource = configOf("managed", request);
      const { block } = schema.resource("managed", resource.type)!;
      const leaks = !request.capabilities?.writeOnly && nullWriteOnly(resource.config, block) !== resource.config;
      return packAnswer(leaks ? { diagnostics: [WRITE_ONLY_UNSUPPORTED] } : await provider.validateResource(resource));
    },
    ValidateDataResourceConfig: validator("data"),
    ValidateEphemeralResourceConfig: validator("ephemeral"),
    UpgradeResourceState: async ({ type = "", ...request }) =>
      packObject("managed", type, await provider.upgrade({ type, stored: unpackStored(request) })),
    async MoveResourceState({ type = "", fromType = "", fromProvider = "", ...request }) {
      const moved = {
        type,
        fromType,
        fromProvider,
        stored: unpackStored(request),
        private: unpackPrivate(request.private),
      };
      return packObject("managed", type, await provider.move(moved));
    },
    async ReadResource({ type = "", ...request }) {
      const prior = unpackValue(request.prior, typeOf("managed", type));
      const answer = await provider.refresh({
        type,
        prior,
        private: unpackPrivate(request.private),
        meta: metaOf(request),
      });
      return packObject("managed", type, answer);
    },
    async PlanResourceChange(request) {
      const answer = await provider.plan(changeOf(request));
      return { ...packObject("managed", request.type, answer), requiresReplace: answer.requiresReplace?.map(packPath) };
    },
    ApplyResourceChange: async (request) =>
      packObject("managed", request.type, await provider.apply(changeOf(request))),
    async ImportResourceState({ type = "", id, identity }) {
      const which = identity ? { identity: unpackValue(identity.value, await identityTypeOf(type)) } : { id: id ?? "" };
      const answer = await provider.import({ type, ...which });
      const objects = answer.objects.map((one) => ({
        type: one.type,
        ...packObject("managed", one.type, { ...one, diagnostics: [] }),
      }));
      return { ...packAnswer(answer), objects };
    },
    ReadDataSource: async (request) =>
      packObject("data", request.type, await provider.read({ ...configOf("data", request), meta: metaOf(request) })),
    async OpenEphemeralResource(request) {
      const answer = await provider.open(configOf("ephemeral", request));
      return { ...packObject("ephemeral", request.type, answer), ...packRenewal(answer) };
    },
    RenewEphemeralResource: async ({ type = "", private: data }) =>
      packRenewal(await provider.renew({ type, private: data })),
    CloseEphemeralResource: async ({ type = "", private: data }) =>
      packAnswer(await provider.release({ type, private: data })),
    // These are asked only about the types in the schema, so the provider has them.
    ValidateActionConfig: async (request) => packAnswer(await provider.validateAction!(configOf("action", request))),
    PlanAction: async (request) => packAnswer(await provider.planAction!(configOf("action", request))),
    async InvokeAction(request, send) {
      const onProgress = (message: string): void => send({ progress: { message } });
      return { completed: packAnswer(await provider.invokeAction!({ ...configOf("action", request), onProgress })) };
    },
    ValidateListResourceConfig: async (request) => packAnswer(await provider.validateList!(configOf("list", request))),
    async ListResource({ includeValues = false, limit = Infinity, ...request }, send) {
      const answer = await provider.list!({ ...configOf("list", request), includeValues, limit });
      for (const { identity, displayName, value } of answer.objects) {
        const packed = value && packValue(value, typeOf("managed", request.type));
        send({ identity: packIdentity(identity.value), displayName, value: packed });
      }
      return answer.diagnostics.length > 0 ? packAnswer(answer) : undefined;
    },
    async CallFunction({ name = "", arguments: packed = [] }) {
      const signature = schema.functions.get(name);
      if (!signature) return { error: { text: `the provider has no function "${name}"` } };
      const answer = await provider.call({
        name,
        arguments: packed.map((one, at) => unpackValue(one, (signature.parameters[at] ?? signature.variadic!).type)),
      });
      return "error" in answer
        ? { error: { text: answer.error, argument: answer.argument } }
        : { value: packValue(answer.value, signature.returns) };
    },
    StopProvider: () => provider.stop().then(() => ({})),
  };
}
