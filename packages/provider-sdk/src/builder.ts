import type { ProviderFactory, ProviderSchema } from "@yuba/providers";
import type { Attributes } from "./attribute.js";
import type { DataSourceDefinition, EphemeralDefinition, FunctionDefinition } from "./definitions.js";
import type { Parts, ProviderDefinition, ResourceDefinition } from "./definitions.js";
import { createProvider } from "./in-process.js";
import { schemaOf } from "./schema.js";

/** What a plugin needs of its process. Node.js's `process` is one. */
export interface PluginHost {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly pid: number;
  readonly platform: string;
  readonly stdout: { write(text: string): unknown };
  readonly stderr: { write(text: string): unknown };
  on(signal: "SIGINT", listener: () => void): unknown;
  exit(code: number): void;
}

/** A provider. Each method that adds to it gives a new one, and throws a `TypeError` for a schema that cannot work. */
export interface ProviderBuilder<Client> {
  resource<A extends Attributes>(type: string, definition: ResourceDefinition<A, Client>): ProviderBuilder<Client>;
  dataSource<A extends Attributes>(type: string, definition: DataSourceDefinition<A, Client>): ProviderBuilder<Client>;
  ephemeral<A extends Attributes, Handle = undefined>(
    type: string,
    definition: EphemeralDefinition<A, Handle, Client>,
  ): ProviderBuilder<Client>;
  function<A extends Attributes, T>(name: string, definition: FunctionDefinition<A, T>): ProviderBuilder<Client>;
  /** Runs it in this process, with no gRPC: give it to an engine's `providers`. */
  readonly factory: ProviderFactory;
  /** Runs it as a protocol 6 plugin, until its client ends the process: `provider.serve(process)`. */
  serve(host: PluginHost): Promise<void>;
}

function builderOf<Client>(parts: Parts): ProviderBuilder<Client> {
  let schema: ProviderSchema | undefined;
  const wholeSchema = (): ProviderSchema => (schema ??= schemaOf(parts));
  const adder = (kind: Exclude<keyof Parts, "provider">) => (name: string, definition: object) => {
    if (parts[kind].has(name)) throw new TypeError(`The provider already has "${name}".`);
    schemaOf({ ...NO_PARTS, [kind]: new Map([[name, definition]]) });
    return builderOf<Client>({ ...parts, [kind]: new Map<string, object>(parts[kind]).set(name, definition) });
  };
  const factory: ProviderFactory = () => createProvider(parts, wholeSchema());
  return {
    resource: adder("managed"),
    dataSource: adder("data"),
    ephemeral: adder("ephemeral"),
    function: adder("functions"),
    factory,
    serve: async (host) => (await import("./serve.js")).serve(factory(), wholeSchema(), host),
  };
}

const NO_PARTS: Parts = {
  provider: {},
  managed: new Map(),
  data: new Map(),
  ephemeral: new Map(),
  functions: new Map(),
};

export function defineProvider<A extends Attributes, Client = undefined>(
  definition: ProviderDefinition<A, Client> = {},
): ProviderBuilder<Client> {
  const parts = { ...NO_PARTS, provider: definition as Parts["provider"] };
  schemaOf(parts);
  return builderOf(parts);
}
