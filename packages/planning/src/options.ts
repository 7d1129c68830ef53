import type { CallAddress, InstanceAddress, Selector } from "@yuba/addresses";
import type { Blueprint, Settings } from "@yuba/evaluator";
import type { ConversationOptions, ProgressListener, ProviderPool, SlotOptions } from "@yuba/lifecycle";
import type { Plan, ResourceChange } from "@yuba/plans";
import type { State } from "@yuba/state";

/** A configuration, and what it takes to evaluate it. */
export interface ValidationInputs {
  readonly blueprint: Blueprint;
  /** The caller closes it. */
  readonly providers: ProviderPool;
  readonly settings: Settings;
}

/** What a plan is made from. */
export interface PlanInputs extends ValidationInputs, ConversationOptions {
  readonly state: State;
  /** RFC 3339, in UTC: the moment that `plantimestamp` gives. */
  readonly timestamp: string;
  readonly onProgress?: ProgressListener;
}

/** What kind of plan to make. */
export interface PlanOptions extends SlotOptions {
  /** "normal" by default. */
  readonly mode?: Plan["mode"];
  /** "changed" reads only the objects that would change, and what they depend on. True by default. */
  readonly refresh?: boolean | "changed";
  readonly targets?: readonly Selector[];
  readonly excludes?: readonly Selector[];
  readonly replace?: readonly InstanceAddress[];
  /** Leave for a later plan whatever has unknown keys or an unknown provider configuration, instead of failing. */
  readonly allowDeferral?: boolean;
  /** The file that blocks will be written to for imports that have none. Without it such an import is an error. */
  readonly generateConfig?: string;
  /**
   * "resource", the default, starts work when OpenTofu would. "instance" starts it as soon as the very instances that it
   * refers to are done.
   */
  readonly order?: "instance" | "resource";
  /**
   * The changes that earlier rounds of one apply have made. Their objects are not changed again, and they still fire
   * the `replace_triggered_by` of what was deferred.
   */
  readonly earlier?: readonly ResourceChange[];
  /** Plans only to run this action, or with no key all of its instances. What it refers to is refreshed, and not changed. */
  readonly invoke?: CallAddress;
  /** Adds one existing object to the prior state, and otherwise only reads data sources: the `import` command. */
  readonly adopt?: { readonly address: InstanceAddress; readonly id: string };
}
