import { anySelector, formatDeclaration, type InstanceAddress, type Selector } from "@yuba/addresses";
import { reachable, reversed } from "@yuba/dag";
import type { Blueprint, Declaration, Relations, ResourceDeclaration } from "@yuba/evaluator";
import type { StoredInstance } from "@yuba/state";
import type { PlanOptions } from "./options.js";

/** A resource cannot be planned without its actions. */
const needs = (declaration: Declaration): readonly Declaration[] =>
  declaration.kind === "resource" ? [...declaration.needs, ...declaration.triggerNeeds] : declaration.needs;

/** What `-target` and `-exclude` leave in a plan. They pick whole blocks, and then instances of the blocks they name. */
export class Selection {
  /** Some of the configuration is left out. */
  readonly partial: boolean;
  readonly excluding: boolean;
  /** The blocks that the flags name, or name instances of. */
  readonly touched: ReadonlySet<Declaration>;
  readonly #selected: Pick<Selector, "contains" | "touches">;
  readonly #blueprint: Blueprint;
  readonly #excluded: ReadonlySet<Declaration> = new Set();
  readonly #wanted: ReadonlySet<Declaration> | undefined;

  constructor(
    blueprint: Blueprint,
    relations: Relations,
    { targets = [], excludes = [] }: PlanOptions,
    stored: Iterable<StoredInstance>,
    focus?: readonly Declaration[],
  ) {
    this.excluding = targets.length === 0 && !focus;
    this.#selected = anySelector(this.excluding ? excludes : targets);
    this.partial = targets.length + excludes.length > 0 || focus !== undefined;
    this.#blueprint = blueprint;
    const resources = [...blueprint.resources.values()];
    const touchedBy = (selector: Pick<Selector, "touches">): ResourceDeclaration[] =>
      resources.filter(({ module, resource }) => selector.touches(module.configuration.path, resource));
    const touched = touchedBy(this.#selected);
    this.touched = new Set(touched);
    if (focus) this.#wanted = reachable(focus, (declaration) => declaration.needs);
    if (focus || !this.partial) return;

    if (this.excluding) {
      const dependents = reversed(blueprint.declarations, needs);
      const whole = touchedBy(anySelector(excludes.filter((selector) => selector.takesWholeBlocks)));
      this.#excluded = reachable([...whole, ...touched.flatMap(dependents)], dependents);
    }
    const strays = [...stored].filter(
      (instance) => !blueprint.resources.has(formatDeclaration(instance.address)) || instance.deposed.size > 0,
    );
    const strayNeeds = strays
      .filter((instance) => this.takesStray(instance))
      .flatMap((instance) => this.#needsOfStray(instance));
    const imports = blueprint.declarations.filter(
      (declaration) => declaration.kind === "import" && !declaration.target && this.takesImport(declaration),
    );
    const roots = this.excluding ? resources.filter((declaration) => !this.#excluded.has(declaration)) : touched;
    const wanted = reachable<Declaration>([...roots, ...strayNeeds, ...imports], needs);
    // What is stored or judged at the end is brought up to date only if every resource behind it is.
    const followers = blueprint.declarations.filter((declaration) => {
      if (declaration.kind !== "validation" && !(declaration.kind === "output" && !declaration.module.parent))
        return false;
      const upstream = [...relations.upstream(declaration)];
      return upstream.length > 0 && upstream.every((resource) => wanted.has(resource));
    });
    this.#wanted = reachable([...wanted, ...followers], needs);
  }

  readonly wants = (declaration: Declaration): boolean => this.#wanted?.has(declaration) ?? true;

  /** Whether the flags themselves take an address in, leaving dependencies aside. */
  names(address: InstanceAddress): boolean {
    return this.#selected.contains(address) !== this.excluding;
  }

  takes(declaration: ResourceDeclaration, address: InstanceAddress): boolean {
    return this.wants(declaration) && (!this.touched.has(declaration) || this.names(address));
  }

  /** For an object that no block stands behind: one whose block is gone, or a deposed one. */
  takesStray(instance: StoredInstance): boolean {
    if (!this.partial) return true;
    return this.names(instance.address) && !this.#needsOfStray(instance).some((need) => this.#excluded.has(need));
  }

  takesImport(declaration: Extract<Declaration, { kind: "import" }>): boolean {
    return (
      !this.#excluded.has(declaration) && this.names({ ...declaration.block.to.resource, module: [], key: undefined })
    );
  }

  /** With no block of its own, an object still depends on its provider and on the call of its module. */
  #needsOfStray({ address, provider }: StoredInstance): Declaration[] {
    const call = this.#blueprint.module(address.module.map(({ name }) => name))?.expansion;
    return [this.#blueprint.provider(provider), call].filter((need) => need !== undefined);
  }
}
