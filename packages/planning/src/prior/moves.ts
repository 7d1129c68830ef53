import { formatAddress, formatDeclaration, formatModule, formatResource, formatResourceName } from "@yuba/addresses";
import type { InstanceAddress, InstanceKey } from "@yuba/addresses";
import type { Repetition } from "@yuba/config";
import { warning, type Result } from "@yuba/diagnostics";
import type { Blueprint, ModuleBlueprint } from "@yuba/evaluator";
import type { StoredInstance } from "@yuba/state";
import { ANY, declarationOf, startsWith, type Pattern, type Statement } from "./move-statements.js";

/** A state's instances once its moves have been made. */
export interface Moves {
  readonly instances: ReadonlyMap<string, StoredInstance>;
  /** Each instance that moved as it was before, by its new address. */
  readonly origins: ReadonlyMap<string, StoredInstance>;
}

function stepsOf(address: InstanceAddress): Pattern {
  return [
    ...address.module.map(({ name, key }) => ({ name: `module.${name}`, key })),
    { name: formatResourceName(address), key: address.key },
  ];
}

/** A state's instances while they are being moved, indexed so that a move costs only what it touches. */
class Mover implements Moves {
  readonly instances: Map<string, StoredInstance>;
  readonly origins = new Map<string, StoredInstance>();
  readonly blocked = new Set<string>();
  readonly byDeclaration = new Map<string, Map<InstanceKey, Set<string>>>();
  /** How many instances each module instance and each resource holds directly. */
  readonly #population = new Map<string, number>();

  constructor(instances: ReadonlyMap<string, StoredInstance>) {
    this.instances = new Map(instances);
    for (const [name, { address }] of instances) this.#index(name, address, 1);
  }

  addressesIn(declaration: string, key: InstanceKey | typeof ANY = ANY): InstanceAddress[] {
    const byKey = this.byDeclaration.get(declaration) ?? new Map<InstanceKey, Set<string>>();
    const names = key === ANY ? [...byKey.values()].flatMap((set) => [...set]) : [...(byKey.get(key) ?? [])];
    return names.map((name) => this.instances.get(name)!.address);
  }

  addressesUnder(module: string): InstanceAddress[] {
    return [...this.byDeclaration.keys()]
      .filter((name) => name.startsWith(`${module}.`))
      .flatMap((name) => this.addressesIn(name));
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
    const declaration = formatDeclaration(address);
    const byKey = this.byDeclaration.get(declaration) ?? new Map<InstanceKey, Set<string>>();
    const names = byKey.get(address.key) ?? new Set();
    this.byDeclaration.set(declaration, byKey.set(address.key, names));
    if (change > 0) names.add(name);
    else names.delete(name);
    for (const unit of [moduleOf(address), formatResource(address)])
      this.#population.set(unit, (this.#population.get(unit) ?? 0) + change);
  }
}

const moduleOf = (address: InstanceAddress): string => formatModule(address.module);

/** Applies the `moved` blocks, and then the moves between no key and `[0]` that adding or removing `count` implies. */
export function applyMoves(
  blueprint: Blueprint,
  statements: readonly Statement[],
  instances: ReadonlyMap<string, StoredInstance>,
): Result<Moves> {
  const mover = new Mover(instances);
  for (const statement of statements) applyStatement(mover, statement);

  const named = new Map<string, Pattern[]>();
  for (const end of statements.flatMap(({ source, destination }) => [source, destination])) {
    (named.get(declarationOf(end)) ?? named.set(declarationOf(end), []).get(declarationOf(end))!).push(
      end.with(-1, { ...end.at(-1)!, key: ANY }),
    );
  }
  // Where the author has said how something moves, nothing is assumed.
  const unspoken = (declaration: string) => (address: InstanceAddress) =>
    !named.get(declaration)?.some((end) => startsWith(stepsOf(address), end));
  const implyModuleMoves = (module: ModuleBlueprint): void => {
    const depth = module.configuration.path.length - 1;
    const keys = module.expansion && impliedKeys(module.expansion.call.repetition);
    const stray = keys
      ? mover.addressesUnder(module.address).filter((address) => address.module[depth]!.key === keys.from)
      : [];
    const rekeyed = (address: InstanceAddress): InstanceAddress => ({
      ...address,
      module: address.module.with(depth, { ...address.module[depth]!, key: keys!.to }),
    });
    mover.move(
      stray.filter(unspoken(module.address)).map((address) => [address, rekeyed(address)]),
      moduleOf,
    );
    module.children.forEach(implyModuleMoves);
  };
  implyModuleMoves(blueprint.root);
  for (const [name, { resource }] of blueprint.resources) {
    const keys = impliedKeys(resource.repetition);
    const stray = keys
      ? [...(mover.byDeclaration.get(name)?.get(keys.from) ?? [])].map((found) => mover.instances.get(found)!.address)
      : [];
    mover.move(
      stray.filter(unspoken(name)).map((address) => [address, { ...address, key: keys!.to }]),
      formatAddress,
    );
  }

  const detail = `The state already has objects at:\n${[...mover.blocked].sort().join("\n")}\n\nThe objects that could not move are planned to be destroyed. To keep them, move or remove the others first with "yuba state".`;
  return {
    value: mover,
    diagnostics: mover.blocked.size > 0 ? [warning("Some objects cannot move", detail)] : [],
  };
}

function impliedKeys(
  repetition: Repetition | undefined,
): { readonly from: InstanceKey; readonly to: InstanceKey } | undefined {
  if (repetition?.kind === "for_each") return undefined;
  return repetition?.kind === "count" ? { from: undefined, to: 0 } : { from: 0, to: undefined };
}

function applyStatement(mover: Mover, { source, to, whole, module }: Statement): void {
  const depth = module.configuration.path.length;
  const { key } = source.at(-1)!;
  const declaration = declarationOf(source);
  const candidates =
    to.kind === "module"
      ? mover.addressesUnder(declaration)
      : mover.addressesIn(declaration, key === undefined ? ANY : key);
  const destination = (address: InstanceAddress): InstanceAddress => {
    const inside = [...address.module.slice(0, depth), ...to.module];
    if (to.kind === "resource")
      return { module: inside, mode: to.mode, type: to.type, name: to.name, key: whole ? address.key : to.key };
    const call = whole ? inside.with(-1, { ...inside.at(-1)!, key: address.module[source.length - 1]!.key }) : inside;
    return { ...address, module: [...call, ...address.module.slice(source.length)] };
  };
  const pairs = candidates
    .filter((address) => startsWith(stepsOf(address), source))
    .map((address) => [address, destination(address)] as const);
  mover.move(pairs, to.kind === "module" ? moduleOf : whole ? formatResource : formatAddress);
}
