import type { Variable } from "@yuba/config";
import type { Diagnostic } from "@yuba/diagnostics";
import type { Applied, Cause, EngineEvent, EngineOptions, InitOptions, PlanOptions, Proposal } from "@yuba/engine";

/** Where the roots are, and the surroundings of each one's engine. A root is named by its path from `directory`. */
export interface RootsOptions extends Pick<
  EngineOptions,
  | "variables"
  | "variableSources"
  | "providers"
  | "workspace"
  | "env"
  | "homeDirectory"
  | "log"
  | "providerLog"
  | "trace"
> {
  readonly directory: string;
  /** The roots to work on, as folders or patterns with `*`. By default every one at or below `directory`. */
  readonly roots?: readonly string[];
  /** Asked for a required variable that has no value, one question at a time. */
  readonly askVariable?: (variable: Variable, root: string) => Promise<string | undefined>;
  /** Events can be logged whole, as they show no secret. A throw or a rejection here is ignored. */
  readonly onEvent?: (event: RootsEvent) => void;
}

/** What the roots tell of their work as it goes. */
export type RootsEvent =
  | { readonly type: "engine"; readonly root: string; readonly event: EngineEvent }
  /** A root's turn has begun or ended. `done` of `total` roots are through this phase. */
  | {
      readonly type: "root-started" | "root-finished";
      readonly root: string;
      readonly phase: "init" | "validate" | "plan" | "apply" | "read";
      readonly done: number;
      readonly total: number;
    }
  /** A plan has been made as part of `apply`, before it is put up for approval. */
  | { readonly type: "planned"; readonly proposal: RootsProposal; readonly round: number };

/** What `init` sets up in each root. */
export type RootsInitOptions = Omit<InitOptions, "fromModule">;

/** What to plan. The limits hold for all roots together. */
export type RootsPlanOptions = Omit<
  PlanOptions,
  "targets" | "excludes" | "replace" | "invoke" | "allowEmpty" | "generateConfigOut"
>;

/** What to plan, and who approves it. */
export interface RootsApplyOptions extends RootsPlanOptions {
  /**
   * Sees each plan that would change something, while every state is locked. Only `true` approves. Without it, a plan
   * that deletes or replaces is refused unless the mode is "destroy".
   */
  readonly approve?: (proposal: RootsProposal) => boolean | Promise<boolean>;
  /** `approve` shows the plan to a person, whose approval then settles the creates in doubt that it names. */
  readonly attended?: boolean;
  /** Plans and applies in rounds until nothing is deferred. */
  readonly converge?: boolean;
}

/** One root's part of a plan. */
export interface RootPlan {
  readonly name: string;
  /** The roots of this plan that it reads. */
  readonly reads: readonly string[];
  /** The root behind each of its `terraform_remote_state` instances that leads to one. */
  readonly links: ReadonlyMap<string, string>;
  /** For review. It rests on the other roots' plans, so it is applied and saved only with them. */
  readonly proposal: Proposal;
}

/** A link in a chain of causes, with the root that it is in. */
export interface RootCause extends Omit<Cause, "because"> {
  readonly root: string;
  readonly because: readonly RootCause[];
}

/** One plan of many roots. */
export interface RootsProposal extends Pick<Proposal, "summary" | "hasChanges" | "applyable"> {
  readonly mode: NonNullable<PlanOptions["mode"]>;
  /** Each after those that it reads. */
  readonly roots: readonly RootPlan[];
  /** Some root could not be planned, so the plan can be shown but not saved or applied. */
  readonly errored: boolean;
  /** Why the plan may not show all that follows from it. They are saved with it. */
  readonly gaps: readonly Diagnostic[];
  /** All the warnings that planning gave. */
  readonly diagnostics: readonly Diagnostic[];
  /** The text of `show -json`, with each root's usual document under `roots`. It holds sensitive values. */
  json(): Promise<string>;
  /** As `Proposal.why`, across roots. `ROOT:ADDRESS` asks in one root, and a bare address in all that have it. */
  why(address: string): Promise<readonly RootCause[]>;
  /** The bytes of a plan file. `Roots.loadPlan` reads them. */
  save(): Promise<Uint8Array>;
}

/** What an apply did, also when it failed part of the way. */
export interface RootsApplied {
  /** The roots in which it began. */
  readonly roots: ReadonlyMap<string, Applied>;
  readonly counts: Applied["counts"];
}
