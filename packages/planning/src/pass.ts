import { formatAddress, formatDeclaration, formatModule, formatResource, shortProviderSource } from "@yuba/addresses";
import type { InstanceAddress, ProviderAddress } from "@yuba/addresses";
import { hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { CheckLog, Evaluator } from "@yuba/evaluator";
import type {
  Desired,
  EvaluatorOptions,
  Instance,
  NamedValue,
  Relations,
  Resolution,
  ResourceDeclaration,
} from "@yuba/evaluator";
import {
  fromStored,
  type Conversation,
  type LiveObject,
  type Outcome,
  type PlannedObject,
  type Slots,
} from "@yuba/lifecycle";
import type { DeferredChange, ResourceChange } from "@yuba/plans";
import { blockType, markSensitive, type ResourceSchema } from "@yuba/providers";
import type { StoredInstance, StoredObject } from "@yuba/state";
import { mark, unknownValue, type Value } from "@yuba/values";
import { Connections, type Configured } from "./connections.js";
import type { InstanceWork } from "./graph/work.js";
import type { Moves } from "./moves/apply.js";
import type { PlanInputs, PlanOptions } from "./options.js";
import type { Selection } from "./selection.js";

/** What the passes of one plan share. */
export interface Planning {
  readonly inputs: PlanInputs;
  readonly options: PlanOptions;
  readonly relations: Relations;
  readonly slots: Slots;
  readonly configured: Configured;
  /** The stored objects that are known to be under the present schema. */
  readonly upgraded: WeakMap<StoredObject, LiveObject>;
  /** Kept only when a plan may take several passes over the same objects, so that no provider is asked twice. */
  readonly answers?: {
    readonly refreshed: WeakMap<StoredObject, Outcome<LiveObject>>;
    readonly planned: Map<
      string,
      { readonly asked: readonly (Value | boolean | undefined)[]; readonly outcome: Outcome<PlannedObject | Value> }
    >;
  };
}

export interface PassOptions extends Pick<EvaluatorOptions, "conditions" | "unknownKeys" | "existing"> {
  /** "refresh" plans no changes; "before-destroy" plans them only to learn values. */
  readonly purpose: "change" | "refresh" | "before-destroy" | "destroy";
  readonly refreshes: (name: string) => boolean;
  readonly moves: Moves;
  readonly selection: Selection;
  readonly resolve: (pass: Pass, instance: Instance) => Promise<Resolution | undefined> | Resolution;
}

/** One walk over the configuration and the state, and all that it has found so far. */
export class Pass {
  readonly evaluator: Evaluator;
  readonly connections: Connections;
  readonly checks: CheckLog;
  readonly diagnostics: Diagnostic[] = [];
  /** Becomes the prior state. */
  readonly instances: Map<string, StoredInstance>;
  /** Whether refreshing changed anything in it. */
  refreshChangedState = false;
  skippedRefreshes = 0;
  /** The moves were wrong, so what was planned from them would only mislead. */
  misled = false;
  /** An object that could not be planned. There must be an error to say why. */
  failed: string | undefined;
  /** By address, followed for a deposed object by its key. */
  readonly changes = new Map<string, ResourceChange>();
  readonly drift: ResourceChange[] = [];
  readonly deferred: DeferredChange[] = [];
  readonly work: InstanceWork[] = [];
  readonly named: NamedValue[] = [];
  /** The instances that moved from another type and have been converted. */
  readonly converted = new Set<string>();
  /** The last value of each object that turned out to be gone. */
  readonly vanished = new Map<string, Value>();
  /** The resources in which some object is updated, replaced or made again. */
  readonly disturbed = new Set<string>();
  /** For each resource block, the module instances in which it has a change. */
  readonly pending = new Map<string, Set<string>>();
  /** The resource blocks for whose changes some read was put off. */
  readonly awaited = new Set<string>();
  /** In the order in which ephemeral resources were opened. */
  readonly closers: (() => Promise<void>)[] = [];
  readonly #memos = new Map<object, Map<object, unknown>>();

  constructor(
    readonly planning: Planning,
    readonly options: PassOptions,
  ) {
    const { blueprint, settings, providers } = planning.inputs;
    this.instances = new Map(options.moves.instances);
    this.checks = new CheckLog(blueprint);
    this.evaluator = new Evaluator({
      blueprint,
      settings,
      phase: "plan",
      conditions: options.conditions,
      unknownKeys: options.unknownKeys,
      existing: options.existing,
      checks: this.checks,
      host: {
        report: (diagnostics) => this.report(diagnostics),
        resolve: async (instance) => (await options.resolve(this, instance)) ?? void (this.failed = instance.name),
        provider: async (address, configured) =>
          configured ? this.connections.open(address) : providers.unconfigured(address.source),
        evaluated: (named) => this.named.push(named),
        unexpanded: (declaration, address) => this.#noteDeferral(declaration, address, "instance_count_unknown"),
      },
    });
    this.connections = new Connections(
      this.evaluator,
      providers,
      planning.configured,
      (found) => this.report(found),
      options.unknownKeys === "defer",
    );
  }

  /** Answers whether all is well. */
  report(diagnostics: readonly Diagnostic[]): boolean {
    for (const diagnostic of diagnostics) this.diagnostics.push(diagnostic);
    return !hasErrors(diagnostics);
  }

  reportMoves(diagnostics: readonly Diagnostic[]): void {
    if (!this.report(diagnostics)) this.misled = true;
  }

  /** Computes something once in this pass for each subject. */
  once<S extends object, T>(compute: (pass: Pass, subject: S) => T, subject: S): T {
    const results = this.#memos.get(compute) ?? this.#memos.set(compute, new Map()).get(compute)!;
    if (!results.has(subject)) results.set(subject, compute(this, subject));
    return results.get(subject) as T;
  }

  async converse(
    address: InstanceAddress,
    name: string,
    providerAddress: ProviderAddress,
    schema: ResourceSchema,
    meta: { readonly value?: Value } | undefined,
  ): Promise<Conversation | undefined> {
    const { override, log } = this.planning.inputs;
    const opened = meta && (await this.connections.open(providerAddress));
    if (!opened) return void (this.failed = name);
    const provider = override?.(address, opened) ?? opened;
    return {
      provider,
      type: address.type,
      schema,
      address: name,
      providerName: shortProviderSource(providerAddress.source),
      meta: meta.value,
      log,
    };
  }

  async converseAbout(desired: Desired): Promise<Conversation | undefined> {
    const { address, name } = desired.instance;
    return this.converse(address, name, desired.provider, desired.schema, await desired.meta());
  }

  /** Sets or removes one object of an instance in the prior state. */
  store(
    address: InstanceAddress,
    name: string,
    provider: ProviderAddress,
    object: StoredObject | undefined,
    deposedKey?: string,
  ): void {
    const known = this.instances.get(name);
    let deposed = known?.deposed ?? NO_DEPOSED;
    if (deposedKey !== undefined)
      deposed = new Map(
        [...deposed].flatMap(([key, old]) => (key !== deposedKey ? [[key, old]] : object ? [[key, object]] : [])),
      );
    const current = deposedKey === undefined ? object : known?.current;
    if (current || deposed.size > 0) this.instances.set(name, { address, provider, current, deposed });
    else this.instances.delete(name);
  }

  /** `lingers`: it is a delete that comes after everything that depends on the object. */
  addChange(name: string, change: ResourceChange, lingers = false): void {
    const { address, deposed, action } = change;
    const previousAddress = this.options.moves.origins.get(name)?.address;
    this.changes.set(deposed ? `${name} ${deposed}` : name, previousAddress ? { ...change, previousAddress } : change);
    // Such a delete follows a read anyway. It may also wait for what is deferred, which may wait for that read.
    if (action === "no-op" || (lingers && this.options.unknownKeys === "defer")) return;
    const declaration = formatDeclaration(address);
    this.pending.set(declaration, (this.pending.get(declaration) ?? new Set()).add(formatModule(address.module)));
    if (action === "update" || action.includes("-then-") || (action === "create" && this.vanished.has(name)))
      this.disturbed.add(formatResource(address));
  }

  /** Leaves an instance for a later plan. */
  defer({ declaration, name }: Instance, reason: DeferredChange["reason"]): Resolution {
    this.#noteDeferral(declaration, name, reason);
    const value = unknownValue(blockType(declaration.schema!.block));
    return { value: declaration.resource.mode === "ephemeral" ? mark(value, "ephemeral") : value, deferred: true };
  }

  /** Why an instance must wait for a later plan whatever its provider would say, if it must. */
  async reasonToDefer(desired: Desired): Promise<DeferredChange["reason"] | undefined> {
    if (this.options.unknownKeys !== "defer") return undefined;
    return (await this.connections.isDeferred(desired.provider))
      ? "provider_config_unknown"
      : desired.after.deferred
        ? "deferred_prereq"
        : undefined;
  }

  /** An instance as the state has it, for what refers to one that this pass leaves alone. */
  asStored({ name, declaration: { schema } }: Instance): Resolution {
    const stored = this.instances.get(name)?.current;
    if (!stored || !schema) return {};
    const live = this.planning.upgraded.get(stored);
    const readable = stored.schemaVersion === schema.version && stored.attributes !== undefined;
    const value = (live ?? (readable ? fromStored(stored, schema) : undefined))?.value;
    return { value: value ? markSensitive(value, schema.block) : unknownValue(blockType(schema.block)) };
  }

  async closeEphemerals(): Promise<void> {
    for (const close of this.closers.splice(0).reverse()) await close();
  }

  #noteDeferral({ resource }: ResourceDeclaration, address: string, reason: DeferredChange["reason"]): void {
    const { mode, type, name, providerSource: provider } = resource;
    if (this.options.unknownKeys === "defer") this.deferred.push({ address, mode, type, name, provider, reason });
  }
}

const NO_DEPOSED: StoredInstance["deposed"] = new Map();

export function nameOf({ address, deposed }: Pick<ResourceChange, "address" | "deposed">): string {
  return deposed ? `${formatAddress(address)} (deposed object ${deposed})` : formatAddress(address);
}

/** The entry for an existing object whose removal must wait. */
export function deferralOf(
  object: Pick<ResourceChange, "address" | "deposed" | "provider">,
  reason: DeferredChange["reason"],
): DeferredChange {
  const { mode, type, name } = object.address;
  return { address: nameOf(object), mode, type, name, provider: object.provider.source, reason };
}
