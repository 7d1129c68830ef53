import type { ResourceMode } from "@yuba/addresses";
import { error } from "@yuba/diagnostics";
import type { ObjectAnswer, Provider, ProviderSchema } from "@yuba/providers";
import { dynamicType, nullValue, type Value } from "@yuba/values";
import { compose, type GivenValues } from "./compose.js";

/** What a mock leaves to the real provider. */
export type Unconfigured = Pick<Provider, "schema" | "validateResource" | "upgrade" | "call" | "stop" | "close">;

/**
 * A provider that touches nothing. The real one still gives schemas, validates, reads stored objects and runs
 * functions, none of which needs it to be configured.
 */
export function mocked(
  real: Unconfigured,
  schema: () => ProviderSchema | Promise<ProviderSchema>,
  valuesFor: (mode: ResourceMode, type: string) => GivenValues | undefined,
): Provider {
  const fine = async () => ({ diagnostics: [] });
  const same = async (value: Value): Promise<ObjectAnswer> => ({ value, diagnostics: [] });
  const invent = async (mode: ResourceMode, { type, config }: { type: string; config: Value }): Promise<ObjectAnswer> =>
    compose(type, (await schema()).resource(mode, type)!.block, config, valuesFor(mode, type) ?? new Map());
  const unsupported = (what: string) => [
    error("Not possible with a mock", `A mocked or overridden resource cannot be ${what}. Use the real provider.`),
  ];
  return {
    schema: (options) => real.schema(options),
    validateResource: (request) => real.validateResource(request),
    upgrade: (request) => real.upgrade(request),
    call: (request) => real.call(request),
    stop: () => real.stop(),
    close: () => real.close(),
    validateConfig: fine,
    configure: fine,
    renew: fine,
    release: fine,
    invokeAction: fine,
    refresh: ({ prior }) => same(prior),
    plan: (request) => invent("managed", request),
    apply: ({ next }) => same(next),
    read: (request) => invent("data", request),
    open: (request) => invent("ephemeral", request),
    import: async () => ({ objects: [], diagnostics: unsupported("imported") }),
    move: async () => ({ value: nullValue(dynamicType), diagnostics: unsupported("moved to another type") }),
  };
}
