import { servePlugin, type PluginHost } from "@yuba/plugins";
import type { ProviderFactory, ProviderSchema } from "@yuba/providers";
import type { Attributes } from "./attribute.js";
import type { ActionDefinition, DataSourceDefinition, EphemeralDefinition, FunctionDefinition } from "./definitions.js";
import type { Definitions, ListDefinition, ProviderDefinition, ResourceDefinition } from "./definitions.js";
import { createProvider } from "./in-process.js";
import { schemaOf } from "./schema.js";

/** A provider. Each method that adds to it gives a new one, and throws a `TypeError` for a schema that cannot work. */
export interface ProviderBuilder<Client> {
  resource<A extends Attributes>(type: string, definition: ResourceDefinition<A, Client>): ProviderBuilder<Client>;
  dataSource<A extends Attributes>(type: string, definition: DataSourceDefinition<A, Client>): ProviderBuilder<Client>;
  ephemeral<A extends Attributes, Handle = undefined>(
    type: string,
    definition: EphemeralDefinition<A, Handle, Client>,
  ): ProviderBuilder<Client>;
  action<A extends Attributes>(type: string, definition: ActionDefinition<A, Client>): ProviderBuilder<Client>;
  /** For a resource type that was added before. */
  list<A extends Attributes>(type: string, definition: ListDefinition<A, Client>): ProviderBuilder<Client>;
  function<A extends Attributes, T, Rest>(
    name: string,
    definition: FunctionDefinition<A, T, Rest>,
  ): ProviderBuilder<Client>;
  /** Runs it in this process, with no gRPC: give it to an engine's `providers`. */
  readonly factory: ProviderFactory;
  /** Runs it as a protocol 6 plugin, until its client ends the process: `provider.serve(process)`. */
  serve(host: PluginHost): Promise<void>;
}

function builderOf<Client>(definitions: Definitions): ProviderBuilder<Client> {
  let schema: ProviderSchema | undefined;
  const wholeSchema = (): ProviderSchema => (schema ??= schemaOf(definitions));
  const adder = (kind: Exclude<keyof Definitions, "provider">) => (name: string, definition: object) => {
    if (definitions[kind].has(name)) throw new TypeError(`The provider already has "${name}".`);
    if (kind === "list" && !definitions.managed.get(name)?.identity)
      throw new TypeError(`To list "${name}", first add it as a resource with an identity.`);
    schemaOf({ ...NO_DEFINITIONS, [kind]: new Map([[name, definition]]) });
    return builderOf<Client>({
      ...definitions,
      [kind]: new Map<string, object>(definitions[kind]).set(name, definition),
    });
  };
  const factory: ProviderFactory = () => createProvider(definitions, wholeSchema());
  return {
    resource: adder("managed"),
    dataSource: adder("data"),
    ephemeral: adder("ephemeral"),
    action: adder("action"),
    list: adder("list"),
    function: adder("functions"),
    factory,
    serve: (host) => servePlugin(factory(), host),
  };
}

const NO_DEFINITIONS: Definitions = {
  provider: {},
  managed: new Map(),
  data: new Map(),
  ephemeral: new Map(),
  action: new Map(),
  list: new Map(),
  functions: new Map(),
};

/** Starts a provider from its settings and the client that it makes of them. */
export function defineProvider<A extends Attributes, Client = undefined>(
  definition: ProviderDefinition<A, Client> = {},
): ProviderBuilder<Client> {
  const definitions = { ...NO_DEFINITIONS, provider: definition as Definitions["provider"] };
  schemaOf(definitions);
  return builderOf(definitions);
}
