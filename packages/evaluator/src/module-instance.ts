import { formatKey, formatResource, inModule, type InstanceKey, type ModuleAddress } from "@yuba/addresses";
import { mapInTurn } from "@yuba/dag";
import { diagnosticsOf, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import type { FunctionAnswer } from "@yuba/providers";
import type { Mark, Value } from "@yuba/values";
import type { CallDeclaration, Declaration, ModuleBlueprint, ResourceDeclaration } from "./blueprint/declarations.js";
import { Cell, type Evaluated } from "./cell.js";
import { NOTHING, type Dependency } from "./dependency.js";
import { FileReadings } from "./file-readings.js";
import type { FileWriters } from "./file-writers.js";
import type { EvaluatorOptions } from "./host.js";
import type { ProviderConfig } from "./instance.js";

const LEAST_WIDTH = 64;

/** What all the module instances of one evaluator share. */
export class Run {
  readonly options: EvaluatorOptions;
  readonly validating: boolean;
  /** How many instances of resources and modules there are so far. */
  instances = 0;
  readonly files = new FileReadings();
  /** Only while a plan goes through the configuration. */
  writers: FileWriters | undefined;
  readonly functionAnswers = new Map<string, Cell<FunctionAnswer>>();
  readonly providerConfigs = new Map<string, Cell<ProviderConfig>>();
  /** The marks of deprecated outputs in modules that are not the user's own. */
  readonly remoteDeprecations = new Set<Mark>();
  /** The keys of `existing`, by resource. */
  readonly existingKeys = new Map<string, InstanceKey[]>();

  constructor(options: EvaluatorOptions) {
    this.options = options;
    this.validating = options.phase === "validate";
    for (const address of options.existing ?? []) {
      const resource = formatResource(address);
      (this.existingKeys.get(resource) ?? this.existingKeys.set(resource, []).get(resource)!).push(address.key);
    }
  }

  /** Answers whether all is well. */
  report(diagnostics: readonly Diagnostic[]): boolean {
    if (diagnostics.length === 0) return true;
    this.options.host.report(diagnostics);
    return !hasErrors(diagnostics);
  }

  /** Reports a mistake, and gives what the part that it spoils gives: nothing. */
  fail(...diagnostics: readonly Diagnostic[]): undefined {
    this.report(diagnostics);
    return undefined;
  }

  /** Works through the instances of one block. What any of them needs is begun on demand, so none waits for its turn. */
  inTurn<T, R>(instances: readonly T[], work: (instance: T) => Promise<R>): Promise<R[]> {
    return mapInTurn(instances, Math.max(LEAST_WIDTH, 2 * (this.options.parallelism ?? 0)), work);
  }

  /** The results of the cells of one block's instances, or nothing if any of them failed. */
  async allOf<T, R>(instances: readonly T[], cellOf: (instance: T) => Cell<R>): Promise<R[] | undefined> {
    const results = await this.inTurn(instances, (instance) => cellOf(instance).ready);
    return results.every((result) => result !== undefined) ? results : undefined;
  }

  cell<T>(compute: () => Promise<T | undefined>): Cell<T> {
    return new Cell(compute, this.#onThrow);
  }

  readonly #onThrow = (thrown: unknown): undefined => this.fail(...diagnosticsOf(thrown));
}

/** `count.index`, or `each.key` and `each.value`. */
export interface Repeat {
  readonly key?: Value;
  readonly value?: Value;
}

export interface Expansion {
  /** Absent while the keys are unknown. */
  readonly repeats: ReadonlyMap<InstanceKey, Repeat> | undefined;
  readonly after: Dependency;
}

/** The instances of one resource or module call in one module instance. */
export interface Group<Member> {
  readonly expansion: Cell<Expansion>;
  readonly members: Map<InstanceKey, Member>;
  /** All of them as one value. */
  collection?: Cell<Evaluated>;
}

/** One instance of a module, and all that has been computed in it so far. */
export class ModuleInstance {
  readonly run: Run;
  readonly blueprint: ModuleBlueprint;
  readonly address: ModuleAddress;
  /** The address as text. */
  readonly name: string;
  readonly parent: ModuleInstance | undefined;
  readonly repeat: Repeat | undefined;
  /** What its call waits for, and so everything in it. */
  readonly after: Dependency;
  readonly values = new Map<Declaration, Cell<Evaluated>>();
  readonly resources = new Map<ResourceDeclaration, Group<Cell<Evaluated>>>();
  readonly providerCalls = new Map<CallDeclaration, Cell<Expansion>>();
  readonly calls = new Map<ModuleBlueprint, Group<ModuleInstance>>();

  constructor(
    run: Run,
    blueprint: ModuleBlueprint,
    call?: { parent: ModuleInstance; key: InstanceKey; repeat: Repeat; after: Dependency },
  ) {
    const name = blueprint.configuration.path.at(-1)!;
    this.run = run;
    this.blueprint = blueprint;
    this.address = call ? [...call.parent.address, { name, key: call.key }] : [];
    this.name = call ? inModule(call.parent.name, `module.${name}${formatKey(call.key)}`) : "";
    this.parent = call?.parent;
    this.repeat = call?.repeat;
    this.after = call?.after ?? NOTHING;
  }

  /** The address of a declaration's instance in this module instance, without a resource's own key. */
  addressOf({ address, module }: Declaration): string {
    return inModule(this.name, module.address ? address.slice(module.address.length + 1) : address);
  }
}
