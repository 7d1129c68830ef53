/**
 * What must be applied before a value is final. This is the fine grain, which decides when work may start. Joins
 * are shared by everything that waits for the same things, so their number grows with instances and not with pairs.
 */
export type Dependency = (
  | { readonly kind: "instance"; readonly address: string }
  | { readonly kind: "join"; readonly members: readonly Dependency[] }
) & {
  /** Something in it has been left for a later plan. */
  readonly deferred?: boolean;
  /** How many instances the evaluator had finished with once it had the last of these. */
  readonly finished?: number;
};

/** The dependency of what waits for nothing. */
export const NOTHING: Dependency = { kind: "join", members: [], deferred: false };

/** Stands for instances that cannot be named yet. */
export const DEFERRED: Dependency = { kind: "join", members: [], deferred: true };

/** A dependency on all of these. */
export function join(dependencies: readonly Dependency[]): Dependency {
  const some = dependencies.filter((dependency) => dependency !== NOTHING);
  const members = some.length > 1 ? [...new Set(some)] : some;
  if (members.length <= 1) return members[0] ?? NOTHING;
  const finished = members.reduce((last, member) => Math.max(last, member.finished ?? 0), 0);
  return { kind: "join", members, deferred: members.some(({ deferred }) => deferred), finished };
}
