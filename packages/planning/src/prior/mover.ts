import { formatAddress, formatModule, formatResource, formatResourceName, type InstanceAddress } from "@yuba/addresses";
import type { StoredInstance } from "@yuba/state";
import { PatternIndex, type Pattern } from "./patterns.js";

/** A state's instances once its moves have been made. */
export interface Moves {
  readonly instances: ReadonlyMap<string, StoredInstance>;
  /** Each instance that moved as it was before, by its new address. */
  readonly origins: ReadonlyMap<string, StoredInstance>;
}

export function stepsOf(address: InstanceAddress): Pattern {
  return [
    ...address.module.map(({ name, key }) => ({ name: `module.${name}`, key })),
    { name: formatResourceName(address), key: address.key },
  ];
}

/** A state's instances while they are being moved, indexed so that a move costs only what it touches. */
export class Mover implements Moves {
  readonly instances: Map<string, StoredInstance>;
  readonly origins = new Map<string, StoredInstance>();
  readonly blocked = new Set<string>();
  readonly #names = new PatternIndex<string>();
  /** How many instances each module instance and each resource holds directly. */
  readonly #population = new Map<string, number>();

  constructor(instances: ReadonlyMap<string, StoredInstance>) {
    this.instances = new Map(instances);
    for (const [name, { address }] of instances) this.#index(name, address, 1);
  }

  addressesAt(pattern: Pattern): InstanceAddress[] {
    return this.#names.along(pattern).map((name) => this.instances.get(name)!.address);
  }

  /** What is to move together stays where it is if its place, as `unit` names it, is taken. */
  move(
    pairs: readonly (readonly [InstanceAddress, InstanceAddress])[],
    unit: (address: InstanceAddress) => string,
  ): void {
    const free = pairs.filter(([from, to]) => {
      const taken = unit === formatAddress ? this.instances.has(unit(to)) : this.#population.get(unit(to));
      if (taken) this.blocked.add(`  - ${unit(to)}, where ${unit(from)} was to go`);
      return !taken;
    });
    for (const [from, to] of free) {
      const [oldName, newName] = [formatAddress(from), formatAddress(to)];
      const instance = this.instances.get(oldName)!;
      this.origins.set(newName, this.origins.get(oldName) ?? instance);
      this.origins.delete(oldName);
      this.instances.delete(oldName);
      this.instances.set(newName, { ...instance, address: to });
      this.#index(oldName, from, -1);
      this.#index(newName, to, 1);
    }
  }

  #index(name: string, address: InstanceAddress, change: 1 | -1): void {
    if (change > 0) this.#names.add(stepsOf(address), name);
    else this.#names.delete(stepsOf(address), name);
    for (const unit of [moduleOf(address), formatResource(address)])
      this.#population.set(unit, (this.#population.get(unit) ?? 0) + change);
  }
}

export const moduleOf = (address: InstanceAddress): string => formatModule(address.module);
