import type { ResourceMode } from "@yuba/addresses";
import { DiagnosticError, didYouMean, errorOf } from "@yuba/diagnostics";
import { blockType, type ProviderFactory, type ProviderSchema } from "@yuba/providers";
import { decodeJson, fromPlain } from "@yuba/values";
import * as v from "valibot";
import type { GivenValues } from "./compose.js";
import { mocked, type Unconfigured } from "./mock.js";

type ByType = Readonly<Record<string, Readonly<Record<string, unknown>>>>;

/** Values for computed attributes, as plain JavaScript, by resource type. The rest are made up. */
export interface MockDefaults {
  readonly resources?: ByType;
  readonly dataSources?: ByType;
  readonly ephemeralResources?: ByType;
}

const MODES = { resources: "managed", dataSources: "data", ephemeralResources: "ephemeral" } as const;
const BY_TYPE = v.optional(v.record(v.string(), v.record(v.string(), v.unknown())), {});
const DEFAULTS = v.strictObject({ resources: BY_TYPE, dataSources: BY_TYPE, ephemeralResources: BY_TYPE });

const invalid = (detail: string): DiagnosticError =>
  new DiagnosticError(errorOf("invalid-call", "Invalid mock", detail));

/**
 * A provider for an engine's `providers` option that touches nothing, as `mock_provider` gives. It is made from the
 * real one's factory, or from its schema alone, as `Engine.schemas` gives it.
 */
export function mockProvider(real: ProviderFactory | ProviderSchema, defaults: MockDefaults = {}): ProviderFactory {
  if (typeof real !== "function" && typeof real?.resource !== "function")
    throw invalid("mockProvider takes a provider's factory or its schema.");
  const { success, output, issues } = v.safeParse(DEFAULTS, defaults);
  if (!success) throw invalid(`The defaults cannot have this at ${v.getDotPath(issues[0]) ?? "the top"}.`);
  const given = (Object.keys(MODES) as (keyof MockDefaults)[]).flatMap((group) =>
    Object.entries(output[group]).map(([type, plain]) => ({
      mode: MODES[group],
      type,
      values: new Map(Object.entries(plain).map(([name, one]) => [name, fromPlain(one)])),
    })),
  );
  const valuesFor = (mode: ResourceMode, type: string): GivenValues | undefined =>
    given.find((one) => one.mode === mode && one.type === type)?.values;
  const checked = (schema: ProviderSchema): ProviderSchema => {
    for (const { mode, type } of given) {
      if (!schema.resource(mode, type))
        throw invalid(`The provider has no ${mode} type "${type}".${didYouMean(type, schema.resourceTypes(mode))}`);
    }
    return schema;
  };
  return () => {
    const provider = typeof real === "function" ? real() : fromSchema(real);
    let loading: Promise<ProviderSchema> | undefined;
    const schema = (): Promise<ProviderSchema> => (loading ??= provider.schema().then(checked));
    return { ...mocked(provider, schema, valuesFor), schema };
  };
}

/** With no provider behind it, nothing is validated beyond the schema, and objects stay at the schema's version. */
function fromSchema(schema: ProviderSchema): Unconfigured {
  return {
    schema: async () => schema,
    validateResource: async () => ({ diagnostics: [] }),
    upgrade: async ({ type, stored }) => ({
      value: decodeJson(stored.json ?? "null", blockType(schema.resource("managed", type)!.block)),
      diagnostics: [],
    }),
    call: async () => ({ error: "a mock that was made from a schema cannot run the provider's functions" }),
    stop: async () => {},
    close: async () => {},
  };
}
