import { formatDeclaration, modulePath } from "@yuba/addresses";
import { reachable, reversed, type Edges } from "@yuba/dag";
import type { Blueprint, Declaration, Relations, ResourceDeclaration } from "@yuba/evaluator";
import type { StoredInstance, StoredObject } from "@yuba/state";
import { compareStrings } from "@yuba/values";
import type { Place } from "../connections.js";
import type { Decision } from "../decision.js";
import type { PlanInputs } from "../options.js";
import type { Moves } from "./mover.js";

/** What a state says of how its objects depend on one another, set beside what the configuration says. */
export class History {
  /** The stored instances with their names, by block. */
  readonly blocks = new Map<string, (readonly [string, StoredInstance])[]>();
  readonly #recorded = new Map<string, Set<string>>();
  readonly #dependents: Edges<string>;
  /** The blocks that each block's objects have moved to. */
  readonly #renames = new Map<string, Set<string>>();
  readonly #orphansBehind: ReadonlyMap<Declaration, readonly string[]>;
  readonly #unreversed = new Map<ResourceDeclaration, readonly string[]>();

  constructor(
    private readonly inputs: PlanInputs,
    private readonly relations: Relations,
    private readonly moves: Moves,
  ) {
    for (const entry of moves.instances) {
      const [name, { address, current, deposed }] = entry;
      const block = formatDeclaration(address);
      (this.blocks.get(block) ?? this.blocks.set(block, []).get(block)!).push(entry);
      const recorded = this.#recorded.get(block) ?? this.#recorded.set(block, new Set()).get(block)!;
      for (const object of [current, ...deposed.values()]) object?.dependencies.forEach((other) => recorded.add(other));
      const origin = moves.origins.get(name);
      const from = origin ? formatDeclaration(origin.address) : block;
      if (from !== block) this.#renames.set(from, (this.#renames.get(from) ?? new Set()).add(block));
    }
    this.#dependents = reversed(this.#recorded.keys(), (block) => [...this.#recorded.get(block)!]);
    this.#orphansBehind = orphansBehind(inputs.blueprint, this.blocks);
  }

  /** What a block depends on while planning. A module that it waits for still holds the objects whose blocks are gone. */
  configuredDependencies(declaration: ResourceDeclaration): readonly string[] {
    const [declared, orphans] = [this.relations.dependencies(declaration), this.#orphansBehind.get(declaration)];
    return orphans ? [...declared, ...orphans].sort(compareStrings) : declared;
  }

  /** Until an object is changed it may depend on what it did before as well as on what it is going to. */
  refreshedDependencies(declaration: ResourceDeclaration, { dependencies: old }: StoredObject): readonly string[] {
    const configured = this.#withoutReversed(declaration);
    const same = configured.length === old.length && configured.every((name, at) => name === old[at]);
    return same ? configured : [...new Set([...configured, ...old])].sort(compareStrings);
  }

  /** What an existing object depends on, wherever that has moved to, and what configures its provider. */
  dependenciesOf(
    { name, provider, deposed }: Place,
    stored: StoredObject,
  ): Pick<Decision, "dependencies" | "newDependencies"> {
    const ofProvider = this.relations.dependencies(this.inputs.blueprint.provider(provider)!);
    const own = this.#withRenames(stored.dependencies);
    const dependencies = ofProvider.length === 0 ? own : [...new Set([...own, ...ofProvider])];

    const instance = this.moves.origins.get(name) ?? this.inputs.state.instances.get(name);
    const original = (deposed ? instance?.deposed.get(deposed) : instance?.current)?.dependencies;
    if (!original || original.length === stored.dependencies.length) return { dependencies };
    const known = new Set([...this.#withRenames(original), ...ofProvider]);
    return { dependencies, newDependencies: new Set(dependencies.filter((dependency) => !known.has(dependency))) };
  }

  #withRenames(names: readonly string[]): readonly string[] {
    return this.#renames.size === 0 ? names : names.flatMap((old) => [old, ...(this.#renames.get(old) ?? [])]);
  }

  /** Without the blocks whose objects still depend on this one: recording both ways round would lose which was true. */
  #withoutReversed(declaration: ResourceDeclaration): readonly string[] {
    let names = this.#unreversed.get(declaration);
    if (names) return names;
    names = this.configuredDependencies(declaration);
    const recorded = this.#recorded.get(declaration.address);
    if (!names.every((name) => recorded?.has(name))) {
      const dependents = reachable([declaration.address], this.#dependents);
      names = names.filter((name) => !dependents.has(name));
    }
    this.#unreversed.set(declaration, names);
    return names;
  }
}

/** For whatever waits for a whole module: the blocks that the state has in that module and the configuration has not. */
function orphansBehind(blueprint: Blueprint, blocks: History["blocks"]): Map<Declaration, string[]> {
  const found = new Map<Declaration, string[]>();
  let dependents: Edges<Declaration> | undefined;
  for (const [block, instances] of blocks) {
    if (blueprint.resources.has(block)) continue;
    const whole = blueprint.module(modulePath(instances[0]![1].address.module))?.whole;
    if (!whole) continue;
    dependents ??= reversed(blueprint.declarations, ({ needs }) => needs);
    for (const dependent of reachable<Declaration>([whole], dependents))
      (found.get(dependent) ?? found.set(dependent, []).get(dependent)!).push(block);
  }
  return found;
}
