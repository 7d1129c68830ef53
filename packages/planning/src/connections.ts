import { formatProvider, type InstanceAddress, type ProviderAddress } from "@yuba/addresses";
import { diagnosticsOf, type Diagnostic } from "@yuba/diagnostics";
import type { Evaluator, ProviderConfig } from "@yuba/evaluator";
import { conversationAbout, type Conversation } from "@yuba/lifecycle";
import { locateDiagnostics, type Provider, type ResourceSchema } from "@yuba/providers";
import { identical, type Value } from "@yuba/values";
import type { Memory } from "./memory.js";
import type { PlanInputs } from "./options.js";

/** Where an object is kept, and who manages it. */
export interface Place {
  readonly address: InstanceAddress;
  /** The address as text. */
  readonly name: string;
  readonly provider: ProviderAddress;
  readonly deposed?: string;
}

/** Opens each provider instance that one walk turns out to need. */
export class Connections {
  /** Of those that were opened, by address. */
  readonly configs = new Map<string, ProviderConfig>();
  readonly #opened = new Map<string, Promise<Provider | undefined>>();
  readonly #names = new Map<ProviderAddress, string>();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly inputs: PlanInputs,
    private readonly memory: Memory,
    private readonly report: (diagnostics: readonly Diagnostic[]) => void,
    readonly allowDeferral: boolean,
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

  /** Nothing if the provider cannot be opened or `meta` is absent; either has been reported. */
  async converse(
    { address, name, provider: manager }: Place,
    schema: ResourceSchema,
    meta: { readonly value?: Value } | undefined,
  ): Promise<Conversation | undefined> {
    const provider = meta && (await this.open(manager));
    const subject = { address, name, source: manager.source };
    return provider && conversationAbout(subject, { provider, schema, meta: meta.value }, this.inputs);
  }

  open(address: ProviderAddress): Promise<Provider | undefined> {
    const name = this.nameOf(address);
    if (!this.#opened.has(name)) {
      const reportThrown = (thrown: unknown): undefined => {
        this.report(diagnosticsOf(thrown));
      };
      this.#opened.set(name, this.#open(name, address).catch(reportThrown));
    }
    return this.#opened.get(name)!;
  }

  /** One that an earlier walk opened is used again if its configuration is the same. */
  async #open(name: string, address: ProviderAddress): Promise<Provider | undefined> {
    const [{ providers }, { configured }] = [this.inputs, this.memory];
    const config = await this.evaluator.providerConfig(address);
    if (!config) return undefined;
    this.configs.set(name, config);
    const earlier = configured.get(name);
    if (earlier && identical(earlier.config, config.value)) return earlier.provider;
    if (earlier) await providers.close(earlier.provider);
    const { value: provider, diagnostics } = await providers.open(address, config.value, {
      allowDeferral: this.allowDeferral,
    });
    this.report(locateDiagnostics(diagnostics, config.body, name));
    if (provider) configured.set(name, { config: config.value, provider });
    else configured.delete(name);
    return provider;
  }
}
