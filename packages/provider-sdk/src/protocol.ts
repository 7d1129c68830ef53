import { wire, type WireMethod, type WireRequest, type WireResponse } from "@yuba/plugins";
import {
  blockType,
  type Answer,
  type ChangeRequest,
  type ObjectAnswer,
  type Provider,
  type ProviderSchema,
  type Renewal,
} from "@yuba/providers";
import type { Path, Type } from "@yuba/values";

type Mode = Parameters<ProviderSchema["resource"]>[0];

export type Handlers = { readonly [M in WireMethod]?: (request: WireRequest<M>) => Promise<WireResponse<M>> };

const { packValue, unpackValue } = wire;
const PROVIDER_CONFIG_UNKNOWN = 2;

const packPath = (path: Path) => ({
  steps: path.flatMap((step) => (step.kind === "attribute" ? { attribute: step.name } : [])),
});

function packAnswer({ diagnostics, deferred }: Answer & Pick<ObjectAnswer, "deferred">) {
  return {
    deferred: deferred && { reason: PROVIDER_CONFIG_UNKNOWN },
    diagnostics: diagnostics.map(({ severity, summary, detail, path }) => ({
      severity: severity === "error" ? 1 : 2,
      summary,
      detail,
      path: path && packPath(path),
    })),
  };
}

function packRenewal(answer: Renewal) {
  const at = answer.renewAt?.getTime();
  const renewAt = at === undefined ? undefined : { seconds: Math.floor(at / 1000), nanos: (at % 1000) * 1e6 };
  return { ...packAnswer(answer), private: answer.private, renewAt };
}

/** Protocol 6's calls, answered by a provider. The schema's call is apart, since its answer is encoded once. */
export function handlersFor(provider: Provider, schema: ProviderSchema): Handlers {
  const typeOf = (mode: Mode, type = ""): Type => {
    const resource = schema.resource(mode, type);
    if (!resource) throw new Error(`the provider has no "${type}"`);
    return blockType(resource.block);
  };
  const packObject = (mode: Mode, type: string | undefined, answer: ObjectAnswer) => ({
    ...packAnswer(answer),
    value: packValue(answer.value, typeOf(mode, type)),
  });
  const configOf = (mode: Mode, { type = "", config }: WireRequest<"ValidateDataResourceConfig">) => ({
    mode,
    type,
    config: unpackValue(config, typeOf(mode, type)),
  });
  const changeOf = (request: WireRequest<"ApplyResourceChange">): ChangeRequest => ({
    ...configOf("managed", request),
    prior: unpackValue(request.prior, typeOf("managed", request.type)),
    next: unpackValue(request.next, typeOf("managed", request.type)),
  });
  const validator = (mode: Mode) => async (request: WireRequest<"ValidateDataResourceConfig">) =>
    packAnswer(await provider.validateResource(configOf(mode, request)));
  const settings = blockType(schema.provider);

  return {
    // They are all in the schema.
    GetFunctions: async () => ({}),
    GetResourceIdentitySchemas: async () => ({}),
    ValidateProviderConfig: async ({ config }) =>
      packAnswer(await provider.validateConfig(unpackValue(config, settings))),
    ConfigureProvider: async ({ config, capabilities }) =>
      packAnswer(await provider.configure(unpackValue(config, settings), { allowDeferral: capabilities?.deferral })),
    ValidateResourceConfig: validator("managed"),
    ValidateDataResourceConfig: validator("data"),
    ValidateEphemeralResourceConfig: validator("ephemeral"),
    async UpgradeResourceState({ type = "", version = 0, stored }) {
      const json = stored?.json?.length ? Buffer.from(stored.json).toString() : undefined;
      return packObject("managed", type, await provider.upgrade({ type, stored: { version, json } }));
    },
    MoveResourceState: async ({ type = "", fromType = "", fromProvider = "", version = 0 }) =>
      packAnswer(await provider.move({ type, fromType, fromProvider, stored: { version } })),
    ReadResource: async ({ type = "", prior }) =>
      packObject("managed", type, await provider.refresh({ type, prior: unpackValue(prior, typeOf("managed", type)) })),
    async PlanResourceChange(request) {
      const answer = await provider.plan(changeOf(request));
      return { ...packObject("managed", request.type, answer), requiresReplace: answer.requiresReplace?.map(packPath) };
    },
    ApplyResourceChange: async (request) =>
      packObject("managed", request.type, await provider.apply(changeOf(request))),
    async ImportResourceState({ type = "", id, identity }) {
      const answer = await provider.import({ type, id: identity ? undefined : (id ?? "") });
      return {
        ...packAnswer(answer),
        objects: answer.objects.map(({ value }) => ({ type, value: packValue(value, typeOf("managed", type)) })),
      };
    },
    ReadDataSource: async (request) => packObject("data", request.type, await provider.read(configOf("data", request))),
    async OpenEphemeralResource(request) {
      const answer = await provider.open(configOf("ephemeral", request));
      return { ...packObject("ephemeral", request.type, answer), ...packRenewal(answer) };
    },
    RenewEphemeralResource: async ({ type = "", private: data }) =>
      packRenewal(await provider.renew({ type, private: data })),
    CloseEphemeralResource: async ({ type = "", private: data }) =>
      packAnswer(await provider.release({ type, private: data })),
    async CallFunction({ name = "", arguments: packed = [] }) {
      const signature = schema.functions.get(name);
      if (!signature) return { error: { text: `the provider has no function "${name}"` } };
      const answer = await provider.call({
        name,
        arguments: signature.parameters.map(({ type }, at) => unpackValue(packed[at], type)),
      });
      return "error" in answer
        ? { error: { text: answer.error, argument: answer.argument } }
        : { value: packValue(answer.value, signature.returns) };
    },
    StopProvider: () => provider.stop().then(() => ({})),
  };
}
