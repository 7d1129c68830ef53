import { formatProvider, shortProviderSource, type ProviderAddress, type ProviderSource } from "@yuba/addresses";
import { DiagnosticError, errorOf, hasErrors } from "@yuba/diagnostics";
import type { Provider, ProviderFactory, ProviderSchema } from "@yuba/providers";
import { unmarkDeep, type Value } from "@yuba/values";
import type { Outcome } from "./conversation.js";

/** What a `ProviderPool` starts its providers from. */
export interface PoolOptions {
  readonly factories: ReadonlyMap<ProviderSource, ProviderFactory>;
  /** Stands something else in for a provider instance before it is configured, as a test's mock does. */
  readonly substitute?: (address: ProviderAddress, provider: Provider) => Provider;
}

/**
 * The providers that one phase has running. The first of each source starts when its schema is wanted, serves
 * validation, and is then handed to the first instance that is opened, so that no process starts in vain.
 */
export class ProviderPool {
  readonly #options: PoolOptions;
  readonly #spares = new Map<ProviderSource, Provider>();
  readonly #schemas = new Map<ProviderSource, Promise<ProviderSchema>>();
  /** Each provider that was handed out or kept as a spare, and the one behind it. */
  readonly #running = new Map<Provider, Provider>();

  constructor(options: PoolOptions) {
    this.#options = options;
  }

  /** A provider that has not been configured, for validation and functions. */
  unconfigured(source: ProviderSource): Provider {
    let spare = this.#spares.get(source);
    if (!spare) this.#spares.set(source, (spare = this.start(source)));
    return spare;
  }

  /** With `live`, the provider is asked again even if a cache had answered. */
  schema(source: ProviderSource, { live = false }: { readonly live?: boolean } = {}): Promise<ProviderSchema> {
    let schema = live ? undefined : this.#schemas.get(source);
    if (!schema) this.#schemas.set(source, (schema = (async () => this.unconfigured(source).schema({ live }))()));
    return schema;
  }

  /** Validates and configures one instance. It runs until `close` or `closeAll`. */
  async open(
    address: ProviderAddress,
    config: Value,
    options: { readonly allowDeferral?: boolean } = {},
  ): Promise<Outcome<Provider>> {
    const real = this.unconfigured(address.source);
    this.#spares.delete(address.source);
    const provider = this.#options.substitute?.(address, real) ?? real;
    this.#running.delete(real);
    this.#running.set(provider, real);

    const plain = unmarkDeep(config);
    const diagnostics = [...(await provider.validateConfig(plain)).diagnostics];
    if (!hasErrors(diagnostics)) diagnostics.push(...(await provider.configure(plain, options)).diagnostics);
    const named = diagnostics.map((diagnostic) => ({ address: formatProvider(address), ...diagnostic }));
    return hasErrors(diagnostics) ? { diagnostics: named } : { value: provider, diagnostics: named };
  }

  async close(provider: Provider): Promise<void> {
    const real = this.#running.get(provider);
    this.#running.delete(provider);
    await real?.close();
  }

  /** Closes the providers that were started only for their schemas and that nothing is going to open. */
  async closeSpares(keep: ReadonlySet<ProviderSource>): Promise<void> {
    const unwanted = [...this.#spares].filter(([source]) => !keep.has(source));
    for (const [source] of unwanted) this.#spares.delete(source);
    await Promise.all(unwanted.map(([, spare]) => this.close(spare)));
  }

  /** Asks every running provider to cut short what it is doing. */
  async stop(): Promise<void> {
    await Promise.allSettled([...this.#running.values()].map((provider) => provider.stop()));
  }

  /** The pool can be used again afterwards, and still knows the schemas. */
  async closeAll(): Promise<void> {
    this.#spares.clear();
    await Promise.allSettled([...this.#running.keys()].map((provider) => this.close(provider)));
  }

  /** A further provider that is never configured, and runs until `closeAll`. */
  start(source: ProviderSource): Provider {
    const factory = this.#options.factories.get(source);
    if (!factory) {
      const detail = `${shortProviderSource(source)} is needed but not installed. Run "yuba init" to install it.`;
      throw new DiagnosticError(errorOf("not-initialized", "Provider not installed", detail));
    }
    const provider = factory();
    this.#running.set(provider, provider);
    return provider;
  }
}
