import { formatModulePath, providerParts, type ModulePath, type ProviderSource } from "@yuba/addresses";
import {
  formatConstraints,
  parseConstraints,
  providerUsers,
  providerSourceOf,
  type Configuration,
  type Constraint,
  type Module,
} from "@yuba/config";
import type { ProviderSchema } from "@yuba/providers";
import type { Json } from "@yuba/values";
import { object, table } from "./build.js";
import { bodyJson } from "./expressions.js";

export type ProviderSchemas = ReadonlyMap<ProviderSource, ProviderSchema>;

interface ProviderName {
  readonly name: string;
  readonly alias?: string;
}

interface Entry {
  readonly name: string;
  readonly source: ProviderSource;
  readonly path: ModulePath;
  readonly alias?: string | undefined;
  readonly constraint?: string | undefined;
  readonly expressions?: Json | undefined;
  /** The key of the configuration, further up the tree, that this name stands for. */
  readonly origin?: string | undefined;
}

const fullName = ({ name, alias }: ProviderName): string => (alias ? `${name}.${alias}` : name);

function keyOf(path: ModulePath, provider: ProviderName): string {
  return path.length === 0 ? fullName(provider) : `${formatModulePath(path)}:${fullName(provider)}`;
}

/** The `provider_config` member: every provider configuration of a tree, written or implied, under a key. */
export class ProviderTable {
  readonly #entries = new Map<string, Entry>();
  readonly #schemas: ProviderSchemas | undefined;

  /** With no schemas, expressions are left out. */
  constructor(configuration: Configuration, schemas: ProviderSchemas | undefined) {
    this.#schemas = schemas;
    this.#addModule(configuration);
  }

  /** The key of the configuration that a resource in that module ends up with. */
  keyFor(path: ModulePath, provider: ProviderName): string {
    const key = keyOf(path, provider);
    return this.#entries.get(key)?.origin ?? key;
  }

  toJson(): Json | undefined {
    const originals = [...this.#entries].filter(([, { origin }]) => origin === undefined);
    return table(originals, ({ name, source, alias, constraint, path, expressions }) =>
      object({
        name,
        full_name: source,
        alias,
        version_constraint: constraint || undefined,
        module_address: formatModulePath(path) || undefined,
        expressions,
      }),
    );
  }

  #addModule({ path, module, children }: Configuration): void {
    const needed = constraintsOf(module);
    const constraintOf = (source: ProviderSource): string => formatConstraints(needed.get(source) ?? []);
    for (const block of module.providers.values()) {
      const { name, alias, source, body } = block;
      const expressions = this.#schemas && bodyJson(body, this.#schemas.get(source)?.provider);
      this.#entries.set(keyOf(path, block), {
        name,
        alias,
        source,
        path,
        constraint: constraintOf(source),
        expressions,
      });
    }
    const imply = (provider: ProviderName, source: ProviderSource, constraint?: string): void => {
      const key = keyOf(path, provider);
      if (this.#entries.has(key)) return;
      const inherits = path.length > 0 && !provider.alias;
      const origin = inherits ? this.#origin(keyOf(path.slice(0, -1), provider), source) : undefined;
      this.#entries.set(key, { name: provider.name, source, path, constraint, origin });
    };
    for (const { name, source, aliases } of module.requiredProviders.values()) {
      for (const alias of aliases) imply({ name, alias }, source, constraintOf(source));
      imply({ name }, source, constraintOf(source));
    }
    for (const source of needed.keys()) imply({ name: providerParts(source).type }, source);

    for (const [callName, child] of children) {
      for (const { inChild, inParent } of module.calls.get(callName)?.providers ?? []) {
        const source = providerSourceOf(child.module, inChild.name);
        const origin = this.#origin(keyOf(path, inParent), source);
        this.#entries.set(keyOf(child.path, inChild), { name: fullName(inChild), source, path: child.path, origin });
      }
      this.#addModule(child);
    }
  }

  #origin(key: string, source: ProviderSource): string | undefined {
    const entry = this.#entries.get(key);
    return entry?.source === source ? (entry.origin ?? key) : undefined;
  }
}

/** Every provider that one module uses, with that module's own constraints on it. */
function constraintsOf(module: Module): Map<ProviderSource, readonly Constraint[]> {
  const needed = new Map<ProviderSource, readonly Constraint[]>();
  for (const { source, versionConstraint } of [...module.requiredProviders.values(), ...module.providers.values()]) {
    const constraints = versionConstraint ? parseConstraints(versionConstraint) : undefined;
    needed.set(source, [...(needed.get(source) ?? []), ...(constraints ?? [])]);
  }
  for (const { providerSource } of providerUsers(module)) {
    if (!needed.has(providerSource)) needed.set(providerSource, []);
  }
  return needed;
}
