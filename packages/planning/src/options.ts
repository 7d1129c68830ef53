import type { InstanceAddress, Selector } from "@yuba/addresses";
import type { Blueprint, Settings } from "@yuba/evaluator";
import type { ProgressListener, ProviderPool, SlotOptions } from "@yuba/lifecycle";
import type { Plan } from "@yuba/plans";
import type { Provider } from "@yuba/providers";
import type { State } from "@yuba/state";

export interface ValidationInputs {
  readonly blueprint: Blueprint;
  /** The caller closes it. */
  readonly providers: ProviderPool;
  readonly settings: Settings;
}

export interface PlanInputs extends ValidationInputs {
  readonly state: State;
  /** RFC 3339, in UTC: the moment that `plantimestamp` gives. */
  readonly timestamp: string;
  readonly onProgress?: ProgressListener;
  readonly log?: (message: string) => void;
  /** Stands something else in for the provider of one instance, as a test's override does. */
  readonly override?: (address: InstanceAddress, provider: Provider) => Provider;
}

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
  /** "resource" makes work wait for every instance of what it refers to, as OpenTofu does. "instance" by default. */
  readonly order?: "instance" | "resource";
  /** Adds one existing object to the prior state, and otherwise only reads data sources: the `import` command. */
  readonly adopt?: { readonly address: InstanceAddress; readonly id: string };
}
