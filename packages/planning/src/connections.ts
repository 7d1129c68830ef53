import { formatProvider, type ProviderAddress } from "@yuba/addresses";
import { diagnosticsOf, type Diagnostic } from "@yuba/diagnostics";
import type { Dependency, Evaluator } from "@yuba/evaluator";
import type { ProviderPool } from "@yuba/lifecycle";
import { locateDiagnostics, type Provider } from "@yuba/providers";
import { identical, type Value } from "@yuba/values";

/** The provider instances that planning has configured. A later pass reuses one whose configuration is the same. */
export type Configured = Map<string, { readonly config: Value; readonly provider: Provider }>;

/** Opens each provider instance that one pass turns out to need. */
export class Connections {
  /** What each one's configuration depends on. */
  readonly after = new Map<string, Dependency>();
  readonly #opened = new Map<string, Promise<Provider | undefined>>();
  readonly #names = new Map<ProviderAddress, string>();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly pool: ProviderPool,
    private readonly configured: Configured,
    private readonly report: (diagnostics: readonly Diagnostic[]) => void,
    private readonly allowDeferral: boolean,
  ) {}

  nameOf(address: ProviderAddress): string {
    let name = this.#names.get(address);
    if (name === undefined) this.#names.set(address, (name = formatProvider(address)));
    return name;
  }

  /** Whether what it manages must wait for a later plan. */
  async isDeferred(address: ProviderAddress): Promise<boolean> {
    const config = this.allowDeferral ? await this.evaluator.providerConfig(address) : undefined;
    return config !== undefined && (config.after.deferred || !config.value.whollyKnown);
  }

  open(address: ProviderAddress): Promise<Provider | undefined> {
    const name = this.nameOf(address);
    let provider = this.#opened.get(name);
    if (!provider)
      this.#opened.set(
        name,
        (provider = this.#open(name, address).catch((thrown) => void this.report(diagnosticsOf(thrown)))),
      );
    return provider;
  }

  async #open(name: string, address: ProviderAddress): Promise<Provider | undefined> {
    const config = await this.evaluator.providerConfig(address);
    if (!config) return undefined;
    this.after.set(name, config.after);
    const earlier = this.configured.get(name);
    if (earlier && identical(earlier.config, config.value)) return earlier.provider;
    if (earlier) await this.pool.close(earlier.provider);
    const { value: provider, diagnostics } = await this.pool.open(address, config.value, {
      allowDeferral: this.allowDeferral,
    });
    this.report(locateDiagnostics(diagnostics, config.body, name));
    if (provider) this.configured.set(name, { config: config.value, provider });
    else this.configured.delete(name);
    return provider;
  }
}
