import { formatAddress, formatProvider, formatResource } from "@yuba/addresses";
import type { InstanceAddress, ModuleAddress, ProviderAddress } from "@yuba/addresses";
import { DiagnosticError, errorOf, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { CheckLog, Evaluator } from "@yuba/evaluator";
import type {
  Blueprint,
  Host,
  Instance,
  ProviderConfig,
  Resolution,
  ResourceDeclaration,
  Settings,
} from "@yuba/evaluator";
import type { Site } from "@yuba/execgraph";
import { Activity, Slots, conversationAbout, fromStored } from "@yuba/lifecycle";
import type {
  Conversation,
  ConversationOptions,
  ProgressListener,
  ProviderPool,
  SlotOptions,
  Task,
} from "@yuba/lifecycle";
import { schemaKey, type Invocation, type Plan, type ResourceChange } from "@yuba/plans";
import { locateDiagnostics, type Provider } from "@yuba/providers";
import type { EmptyResource, Recorder } from "@yuba/state";
import { unknownValue, type Value } from "@yuba/values";
import { Ledger } from "./ledger.js";

/** A plan, and all that it takes to carry it out. */
export interface ApplyInputs extends SlotOptions, ConversationOptions {
  readonly plan: Plan;
  /** Of the configuration that the plan was made from. */
  readonly blueprint: Blueprint;
  /** The caller closes it. */
  readonly providers: ProviderPool;
  readonly settings: Settings;
  /** Keeps each result safe before anything builds on it. */
  readonly recorder?: Recorder;
  /** Passes on the output of a provisioner or an action that has sensitive arguments. */
  readonly showSensitive?: boolean;
  readonly onProgress?: ProgressListener;
  readonly onAction?: (event: ActionEvent) => void;
}

/** The start, the output or the end of one run of an action. */
export interface ActionEvent extends Pick<Invocation, "action" | "trigger"> {
  readonly type: "action";
  readonly stage: "start" | "output" | "complete" | "failed";
  /** What the provider said, for "output". It may hold many lines. */
  readonly message?: string;
}

export function invalidPlan(why: string): DiagnosticError {
  return new DiagnosticError(errorOf("unreadable-plan", "Invalid plan", `${why} Make a new plan.`));
}

/** What the operations of one apply share. */
export class Run {
  readonly evaluator: Evaluator;
  /** Reports nothing. */
  readonly lenientEvaluator: Evaluator;
  readonly checks: CheckLog;
  readonly ledger: Ledger;
  readonly slots: Slots;
  readonly diagnostics: Diagnostic[] = [];
  /** The final value of each instance that has one by now. */
  readonly values = new Map<string, Value>();
  /** By address: the resources whose turn came, and those that a provider was then asked to change. */
  readonly reached = new Map<string, EmptyResource>();
  readonly attempted = new Set<string>();
  readonly #changes = new Map<string, ResourceChange>();
  readonly #forFunctions = new Map<string, Promise<Provider | undefined>>();

  constructor(
    readonly inputs: ApplyInputs,
    /** Aborts on an interrupt, and when results can no longer be kept safe. */
    readonly halt: AbortController,
  ) {
    const { plan, blueprint, settings } = inputs;
    this.checks = new CheckLog(blueprint, plan.checks);
    this.ledger = new Ledger(plan.priorState, inputs.recorder);
    this.slots = new Slots({ ...inputs, signal: halt.signal });
    for (const change of plan.changes) this.#changes.set(keyOf(formatAddress(change.address), change.deposed), change);
    const host: Host = {
      report: () => undefined,
      resolve: (instance) => this.#resolve(instance),
      provider: (address, configured) => this.#providerForFunctions(address, configured),
    };
    const existing = untouched(plan, this.#changes);
    const options = { blueprint, existing, phase: "apply", unknownKeys: "unknown" } as const;
    // The plan was made with these, whatever a file that they read holds by now.
    const remembered = settings.remembered ?? new Map<string, Value>();
    for (const [address, value] of plan.moduleOutputs ?? []) remembered.set(address, value);
    this.lenientEvaluator = new Evaluator({
      ...options,
      host,
      settings: { ...settings, remembered: new Map(remembered) },
    });
    this.evaluator = new Evaluator({
      ...options,
      settings: { ...settings, remembered },
      conditions: plan.mode === "normal" ? "error" : "skip",
      checks: this.checks,
      host: {
        ...host,
        report: (diagnostics) => this.report(diagnostics),
        empty: (declaration, module) => this.reach(declaration, module),
      },
    });
  }

  /** Answers whether all is well. */
  report(diagnostics: readonly Diagnostic[]): boolean {
    for (const diagnostic of diagnostics) this.diagnostics.push(diagnostic);
    return !hasErrors(diagnostics);
  }

  reach({ resource: { mode, type, name }, provider }: ResourceDeclaration, module: ModuleAddress): void {
    const address = { module, mode, type, name };
    if (mode !== "ephemeral" && provider)
      this.reached.set(formatResource(address), { address, provider: provider.declaration.provider });
  }

  changeAt({ subject, deposed }: Site): ResourceChange {
    const change = this.#changes.get(keyOf(subject, deposed));
    if (!change) throw invalidPlan(`Its graph works on ${subject}, for which it has no change.`);
    return change;
  }

  converse(site: Site, provider: Provider, meta: Value | undefined): Conversation {
    const { blueprint, plan } = this.inputs;
    const change = this.changeAt(site);
    const [{ address }, { source }] = [change, change.provider];
    const schema =
      blueprint.schemas.get(source)?.resource(address.mode, address.type) ??
      plan.schemas.get(schemaKey(source, address))!;
    return conversationAbout({ address, name: site.subject, source }, { provider, schema, meta }, this.inputs);
  }

  begin(task: Omit<Task, "phase">): Activity {
    return new Activity(this.inputs.onProgress, { phase: "apply", ...task });
  }

  async openProvider({ address, value, body }: ProviderConfig): Promise<Provider | undefined> {
    const { value: provider, diagnostics } = await this.inputs.providers.open(address, value);
    this.report(locateDiagnostics(diagnostics, body, formatProvider(address)));
    return provider;
  }

  /** Waits for the journal. If that fails nothing more may start, since its result could be lost. */
  async safely(write: Promise<void>): Promise<void> {
    try {
      await write;
    } catch (thrown) {
      this.halt.abort();
      throw thrown;
    }
  }

  /** The graph has run whatever changes an instance before anything refers to it. */
  #resolve({ name, declaration: { schema } }: Instance): Resolution {
    const { plan } = this.inputs;
    const change = plan.mode === "destroy" ? undefined : this.#changes.get(name);
    const value = this.values.get(name) ?? (change?.action === "open" ? unknownValue() : change?.after);
    const stored = value ? undefined : plan.priorState.instances.get(name)?.current;
    return { value: stored && schema ? fromStored(stored, schema) : value };
  }

  /** Functions get providers of their own, as the graph may close the others at any moment. */
  #providerForFunctions(address: ProviderAddress, configured: boolean): Promise<Provider | undefined> {
    const open = async (): Promise<Provider | undefined> => {
      if (!configured) return this.inputs.providers.start(address.source);
      const config = await this.evaluator.providerConfig(address);
      return config && this.openProvider(config);
    };
    const name = configured ? formatProvider(address) : address.source;
    return this.#forFunctions.get(name) ?? this.#forFunctions.set(name, open()).get(name)!;
  }
}

/** The objects that a plan neither changes nor has left for a later one. Only a partial plan leaves orphans among them. */
function untouched(plan: Plan, changes: ReadonlyMap<string, ResourceChange>): InstanceAddress[] | undefined {
  if (plan.mode !== "refresh-only" && plan.targets.length + plan.excludes.length === 0) return undefined;
  const deferred = new Set(plan.deferred.map(({ address }) => address));
  return [...plan.priorState.instances].flatMap(([name, { address }]) =>
    changes.has(name) || deferred.has(name) ? [] : address,
  );
}

const keyOf = (name: string, deposed: string | undefined): string => (deposed ? `${name} ${deposed}` : name);
