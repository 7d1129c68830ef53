import type { InstanceKey } from "@yuba/addresses";
import { reachable } from "@yuba/dag";
import { compareStrings } from "@yuba/values";
import { keyFor } from "../namespaces.js";
import { isRepeated } from "./uses.js";
import type { Blueprint, Declaration, ResourceDeclaration } from "./declarations.js";

type Resources = ReadonlySet<ResourceDeclaration>;

const NONE: Resources = new Set();

/** How resource blocks bear on one another. This is the coarse grain, which decides what is in a plan. */
export class Relations {
  readonly #upstream = new Map<Declaration, Resources>();
  readonly #names = new Map<Resources, readonly string[]>();

  /** What an import's id refers to counts only while planning. */
  constructor({ declarations }: Blueprint, phase: "plan" | "apply" = "plan") {
    for (const declaration of declarations) {
      if (phase === "plan" || declaration.kind !== "import")
        this.#upstream.set(declaration, this.#collect(declaration));
    }
  }

  /** Every resource that a declaration depends on, however indirectly. */
  upstream(declaration: Declaration): Resources {
    return this.#upstream.get(declaration) ?? NONE;
  }

  /** The same, as a state records them. */
  dependencies(declaration: Declaration): readonly string[] {
    const resources = this.upstream(declaration);
    let names = this.#names.get(resources);
    if (!names)
      this.#names.set(resources, (names = Array.from(resources, ({ address }) => address).sort(compareStrings)));
    return names;
  }

  /** All that inherits `create_before_destroy` from these blocks, because they depend on it. */
  inheritCreateFirstFrom(blocks: readonly ResourceDeclaration[]): ReadonlySet<Declaration> {
    return reachable(
      blocks.flatMap(({ needs }) => needs),
      ({ needs }) => needs,
    );
  }

  /** The resources whose pending changes make a data source or an ephemeral resource wait for apply. */
  heldBackBy(declaration: ResourceDeclaration): readonly ResourceDeclaration[] {
    const { resource, needs, explicit } = declaration;
    const found = new Set<Declaration>();
    const addUpstream = (from: Declaration): void => this.upstream(from).forEach((upstream) => found.add(upstream));
    if (resource.preconditions.length + resource.postconditions.length > 0) addUpstream(declaration);
    for (const need of needs) if (need.kind === "resource" && need.resource.mode === "managed") found.add(need);
    for (const named of explicit) {
      if (named.kind === "resource") found.add(named);
      else addUpstream(named);
    }
    for (let module = declaration.module; module.parent; module = module.parent) {
      for (const named of module.expansion!.explicit) {
        found.add(named);
        addUpstream(named);
      }
    }
    return [...found].filter(
      (other): other is ResourceDeclaration => other.kind === "resource" && other.resource.mode !== resource.mode,
    );
  }

  /** The resources that a declaration names only with literal keys, as in `a.b[0]`, and those keys. */
  literalKeys(declaration: Declaration): ReadonlyMap<Declaration, readonly InstanceKey[]> {
    const repetition = declaration.kind === "resource" ? declaration.repetitionUses.bindings : [];
    const keys = new Map<Declaration, InstanceKey[]>();
    const whole = new Set<Declaration>();
    for (const binding of [...declaration.uses.bindings, ...repetition]) {
      if (binding.kind !== "resource") continue;
      const { target, key } = binding;
      const kind = target.resource.repetition?.kind;
      if (key?.kind !== "literal" || !isRepeated(kind)) whole.add(target);
      else keys.set(target, [...(keys.get(target) ?? []), keyFor(kind, key.value)]);
    }
    return new Map([...keys].filter(([target]) => !whole.has(target)));
  }

  /** Shares a set wherever nothing is added to it, as along a chain of locals. */
  #collect({ needs }: Declaration): Resources {
    const parts = [...new Set(needs.map((need) => this.upstream(need)))].filter(({ size }) => size > 0);
    const direct = needs.filter((need) => need.kind === "resource");
    if (direct.length === 0 && parts.length <= 1) return parts[0] ?? NONE;
    const all = new Set(direct);
    for (const part of parts) for (const resource of part) all.add(resource);
    return all;
  }
}
