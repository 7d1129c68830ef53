import { formatAddress, formatModule, formatResource, formatResourceName } from "@yuba/addresses";
import type { InstanceAddress, InstanceKey } from "@yuba/addresses";
import type { Repetition } from "@yuba/config";
import { warning, type Result } from "@yuba/diagnostics";
import type { Blueprint, ModuleBlueprint } from "@yuba/evaluator";
import type { StoredInstance } from "@yuba/state";
import type { Statement } from "./move-statements.js";
import { ANY, declarationOf, PatternIndex, type Pattern } from "./patterns.js";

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

const moduleOf = (address: InstanceAddress): string => formatModule(address.module);

/** Applies the `moved` blocks, and the moves between no key and `[0]` that adding or removing `count` implies. */
export function applyMoves(
  blueprint: Blueprint,
  statements: readonly Statement[],
  instances: ReadonlyMap<string, StoredInstance>,
): Result<Moves> {
  const implied = impliedMoves(blueprint.root);
  const isStray = (address: InstanceAddress): boolean => {
    let declaration = "";
    return stepsOf(address).some(({ name, key }) => {
      const move = implied.get((declaration += declaration ? `.${name}` : name));
      return move !== undefined && move.source.at(-1)!.key === key;
    });
  };
  if (statements.length === 0 && ![...instances.values()].some(({ address }) => isStray(address)))
    return { value: { instances, origins: new Map() }, diagnostics: [] };

  const mover = new Mover(instances);
  // A module takes its new key first, since a statement may name what is in it by that key, unless one uses the old.
  const ends = new PatternIndex<End>();
  for (const statement of statements)
    for (const pattern of [statement.source, statement.destination]) ends.add(pattern, { pattern, statement });
  for (const move of implied.values())
    if (move.ofModule) applyImplied(mover, move, (place) => ends.along(place).some((end) => reachesInto(end, place)));
  for (const statement of statements) applyStatement(mover, statement);
  // Nothing is assumed of a resource that a statement names, with any key, nor of a module instance that one names.
  for (const move of implied.values()) {
    applyImplied(mover, move, (place) =>
      ends
        .along(move.ofModule ? place : place.with(-1, { ...place.at(-1)!, key: ANY }))
        .some(({ pattern }) => pattern.length === place.length),
    );
  }

  const detail = `The state already has objects at:\n${[...mover.blocked].sort().join("\n")}\n\nThe objects that could not move are planned to be destroyed. To keep them, move or remove the others first with "yuba state".`;
  return {
    value: mover,
    diagnostics: mover.blocked.size > 0 ? [warning("Some objects cannot move", detail)] : [],
  };
}

interface End {
  readonly pattern: Pattern;
  readonly statement: Statement;
}

/** Whether an end that lies along a module instance's path names it, or something in it, from outside. */
const reachesInto = ({ pattern, statement }: End, place: Pattern): boolean =>
  pattern.length >= place.length && statement.module.configuration.path.length < place.length;

interface ImpliedMove {
  readonly source: Pattern;
  /** What the last step's key becomes. */
  readonly key: InstanceKey;
  readonly ofModule: boolean;
}

/** By declaration, with each call before what is in it. */
function impliedMoves(module: ModuleBlueprint, found = new Map<string, ImpliedMove>()): Map<string, ImpliedMove> {
  const here = module.configuration.path.map((name) => ({ name: `module.${name}`, key: ANY }) as const);
  const add = (name: string, repetition: Repetition | undefined, ofModule: boolean): void => {
    if (repetition?.kind === "for_each") return;
    const [from, key] = repetition?.kind === "count" ? [undefined, 0] : [0, undefined];
    const source = [...here, { name, key: from }];
    found.set(declarationOf(source), { source, key, ofModule });
  };
  for (const [name, { resource }] of module.resources) add(name, resource.repetition, false);
  for (const [name, child] of module.children) {
    add(`module.${name}`, child.configuration.call!.repetition, true);
    impliedMoves(child, found);
  }
  return found;
}

/** `isSpokenFor` is asked once about each resource or module instance that would move. */
function applyImplied(
  mover: Mover,
  { source, key, ofModule }: ImpliedMove,
  isSpokenFor: (place: Pattern) => boolean,
): void {
  const depth = source.length - 1;
  const verdicts = new Map<string, boolean>();
  const stray = mover.addressesAt(source).filter((address) => {
    const holder = formatModule(address.module.slice(0, depth));
    if (!verdicts.has(holder)) verdicts.set(holder, isSpokenFor(stepsOf(address).slice(0, source.length)));
    return !verdicts.get(holder);
  });
  const rekeyed = (address: InstanceAddress): InstanceAddress =>
    ofModule
      ? { ...address, module: address.module.with(depth, { ...address.module[depth]!, key }) }
      : { ...address, key };
  mover.move(
    stray.map((address) => [address, rekeyed(address)]),
    ofModule ? moduleOf : formatAddress,
  );
}

function applyStatement(mover: Mover, { source, to, whole, module }: Statement): void {
  const depth = module.configuration.path.length;
  const destination = (address: InstanceAddress): InstanceAddress => {
    const inside = [...address.module.slice(0, depth), ...to.module];
    if (to.kind === "resource")
      return { module: inside, mode: to.mode, type: to.type, name: to.name, key: whole ? address.key : to.key };
    const call = whole ? inside.with(-1, { ...inside.at(-1)!, key: address.module[source.length - 1]!.key }) : inside;
    return { ...address, module: [...call, ...address.module.slice(source.length)] };
  };
  const pairs = mover.addressesAt(source).map((address) => [address, destination(address)] as const);
  mover.move(pairs, to.kind === "module" ? moduleOf : whole ? formatResource : formatAddress);
}
