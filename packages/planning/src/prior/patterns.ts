import type { InstanceKey } from "@yuba/addresses";

export const ANY = Symbol("any key");

/** An address as steps from the root: `module.NAME` for each call, then perhaps a resource's name. */
export type Pattern = readonly { readonly name: string; readonly key: InstanceKey | typeof ANY }[];

export function declarationOf(pattern: Pattern): string {
  return pattern.map(({ name }) => name).join(".");
}

/** The same with another key in its last step. */
export function withKey(pattern: Pattern, key: Pattern[number]["key"]): Pattern {
  return pattern.with(-1, { name: pattern.at(-1)!.name, key });
}

/** Whether some address could start with `prefix` and also fit `pattern`. */
export function startsWith(pattern: Pattern, prefix: Pattern): boolean {
  return prefix.every(({ name, key }, at) => {
    const step = pattern[at];
    return step?.name === name && (key === step.key || key === ANY || step.key === ANY);
  });
}

/** Things filed under patterns, so that finding those that bear on one pattern costs only what is found. */
export class PatternIndex<T> {
  #items: Set<T> | undefined;
  #branches: Map<string, Map<Pattern[number]["key"], PatternIndex<T>>> | undefined;

  add(pattern: Pattern, item: T): void {
    (this.#at(pattern).#items ??= new Set()).add(item);
  }

  delete(pattern: Pattern, item: T): void {
    this.#at(pattern).#items?.delete(item);
  }

  /** Whatever is filed at a pattern that this one starts with, or that starts with this one. */
  along(pattern: Pattern, depth = 0, found: T[] = []): T[] {
    for (const item of this.#items ?? []) found.push(item);
    const step = pattern[depth];
    for (const byKey of step ? [this.#branches?.get(step.name)] : (this.#branches?.values() ?? [])) {
      const next = !step || step.key === ANY ? (byKey?.values() ?? []) : [byKey?.get(step.key), byKey?.get(ANY)];
      for (const index of next) index?.along(pattern, depth + 1, found);
    }
    return found;
  }

  #at(pattern: Pattern): PatternIndex<T> {
    return pattern.reduce((index: PatternIndex<T>, { name, key }) => {
      const branches = (index.#branches ??= new Map<string, Map<typeof key, PatternIndex<T>>>());
      const byKey = branches.get(name) ?? branches.set(name, new Map()).get(name)!;
      return byKey.get(key) ?? byKey.set(key, new PatternIndex()).get(key)!;
    }, this);
  }
}
