import type { Dependency } from "@yuba/evaluator";
import type { Action } from "@yuba/plans";

/** What the graph needs to know of one object. Every address is text. */
export interface InstanceWork {
  readonly address: string;
  readonly deposed?: string;
  /** The block, as `dependencies` name it. */
  readonly declaration: string;
  /** The module instance; empty for the root. */
  readonly module: string;
  readonly action: Action;
  readonly provider: string;
  /** What its configuration waits for. */
  readonly after?: Dependency;
  /** The blocks that the existing object depends on, or that the new one will. */
  readonly dependencies?: readonly string[];
  /** Those of them that the existing object was not made with. */
  readonly newDependencies?: ReadonlySet<string>;
  /** Its delete comes after the changes to what depends on it, not before. */
  readonly createBeforeDestroy?: boolean;
  /** What uses the old object is left for a later plan, and so is deleting it once it is replaced. */
  readonly leavesDeposed?: boolean;
  /** It is forgotten only once what depends on it has been deleted, as a data source is in a destroy. */
  readonly outlivesUsers?: boolean;
  readonly preconditions?: boolean;
  readonly postconditions?: boolean;
  readonly createProvisioners?: boolean;
  readonly destroyProvisioners?: boolean;
  /** A check's data source, which is read once every change has been made. */
  readonly last?: boolean;
}

export interface NamedWork {
  readonly kind: "check" | "output" | "removeOutput";
  readonly subject: string;
  readonly after?: Dependency;
}

export interface GraphInput {
  readonly instances: readonly InstanceWork[];
  /** What each provider instance's configuration waits for. */
  readonly providers?: ReadonlyMap<string, Dependency>;
  readonly named?: readonly NamedWork[];
  /** Everything is being destroyed, so no order among deletes may be given up. */
  readonly destroying?: boolean;
}
