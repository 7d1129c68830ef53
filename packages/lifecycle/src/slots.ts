import type { ProviderSource } from "@yuba/addresses";
import { breathe, Limiter } from "@yuba/dag";

/** The limits on work with providers, and how to stop it. */
export interface SlotOptions {
  /** How many objects may be worked on at once. 10 by default. */
  readonly parallelism?: number;
  /** Lower limits for single providers. Work that waits for one of these holds no other slot. */
  readonly providerParallelism?: ReadonlyMap<ProviderSource, number>;
  /** Once it aborts, work that has not begun never does. */
  readonly signal?: AbortSignal;
  /** Gives the limiter for one provider, or for all, where several runs keep to the limits together. */
  readonly limiter?: (size: number, source?: ProviderSource) => Limiter;
  /** Wraps each piece of work on an instance, as a tracer does. */
  readonly around?: <T>(address: string, work: () => Promise<T>) => Promise<T>;
}

/** Bounds the work that providers and provisioners are given at once. */
export class Slots {
  readonly #all: Limiter;
  readonly #byProvider: ReadonlyMap<ProviderSource, Limiter>;
  readonly #around: SlotOptions["around"];
  readonly #signal: AbortSignal | undefined;

  constructor({
    parallelism = 10,
    providerParallelism = new Map(),
    signal,
    around,
    limiter = (size) => new Limiter(size),
  }: SlotOptions = {}) {
    this.#all = limiter(parallelism);
    this.#byProvider = new Map([...providerParallelism].map(([source, limit]) => [source, limiter(limit, source)]));
    this.#signal = signal;
    this.#around = around;
  }

  /** Gives nothing if the run was interrupted before a slot came free. Lower ranks go first. */
  run<T>(
    source: ProviderSource | undefined,
    address: string,
    rank: number,
    work: () => Promise<T>,
  ): Promise<T | undefined> {
    const start = (): Promise<T> | undefined =>
      this.#signal?.aborted ? undefined : (this.#around?.(address, work) ?? work());
    // A provider in this process may answer without ever letting the event loop turn.
    const begin = (): Promise<T | undefined> | undefined => breathe()?.then(start) ?? start();
    const inSlot = (): Promise<T | undefined> => this.#all.run(begin, rank);
    return (source !== undefined && this.#byProvider.get(source)?.run(inSlot, rank)) || inSlot();
  }
}
