import type { InstanceAddress, ProviderAddress } from "@yuba/addresses";
import type { Intent, Recorder, State, StoredInstance, StoredObject, StoredOutput } from "@yuba/state";

/** A change to one instance's objects. Whatever it does not mention stays. */
export interface Entry {
  readonly address: InstanceAddress;
  readonly name: string;
  /** Absent to keep the one that is recorded. */
  readonly provider?: ProviderAddress;
  /** By deposed key, and under `undefined` the current object. Nothing in an object's place removes it. */
  readonly objects: readonly (readonly [string | undefined, StoredObject | undefined])[];
}

const NONE: StoredInstance["deposed"] = new Map();

/** The prior state with the results so far laid over it, so that whatever did not run is still there. */
export class Ledger {
  readonly outputs: Map<string, StoredOutput>;
  readonly #instances: Map<string, StoredInstance>;
  readonly #recorder: Recorder | undefined;

  constructor({ instances, outputs }: State, recorder: Recorder | undefined) {
    this.#instances = new Map(instances);
    this.outputs = new Map(outputs);
    this.#recorder = recorder;
  }

  get instances(): State["instances"] {
    return this.#instances;
  }

  async intend(intent: Intent): Promise<void> {
    await this.#recorder?.intend(intent);
  }

  /** Takes effect at once, even if the journal then fails, and resolves when it would survive a crash. */
  async write({ address, name, provider, objects }: Entry, settles?: Intent): Promise<void> {
    const known = this.#instances.get(name);
    let { current, deposed } = known ?? { deposed: NONE };
    for (const [key, object] of objects) {
      if (key === undefined) current = object;
      else if (object) deposed = new Map(deposed).set(key, object);
      else deposed = new Map([...deposed].filter(([other]) => other !== key));
    }
    const instance =
      current || deposed.size > 0 ? { address, provider: provider ?? known!.provider, current, deposed } : undefined;
    if (instance) this.#instances.set(name, instance);
    else this.#instances.delete(name);
    await this.#recorder?.record(address, instance, settles);
  }

  unusedDeposedKey(name: string): string {
    for (;;) {
      const key = Math.floor(Math.random() * 2 ** 32)
        .toString(16)
        .padStart(8, "0");
      if (!this.#instances.get(name)?.deposed.has(key)) return key;
    }
  }
}
