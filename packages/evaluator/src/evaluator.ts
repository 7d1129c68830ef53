import {
  formatAddress,
  formatCallName,
  formatDeclaration,
  formatResourceName,
  inModule,
  parseModuleAddress,
  type CallAddress,
  type InstanceAddress,
  type ProviderAddress,
} from "@yuba/addresses";
import type { Condition } from "@yuba/config";
import { error, errorOf, type Diagnostic } from "@yuba/diagnostics";
import type { Expression, Namespace } from "@yuba/hcl";
import type { CheckStatus } from "@yuba/state";
import { boolType, convert, numberValue, stringValue, type Value } from "@yuba/values";
import { membersOf, noUses, removalOf } from "./blueprint/declarations.js";
import type {
  CallDeclaration,
  Declaration,
  ImportDeclaration,
  ModuleBlueprint,
  ResourceDeclaration,
} from "./blueprint/declarations.js";
import { metaBlock } from "./blueprint/link.js";
import { UsesCollector } from "./blueprint/uses.js";
import type { Cell } from "./cell.js";
import { checkCondition } from "./conditions.js";
import { FileWriters } from "./file-writers.js";
import { Frame } from "./frame.js";
import { gather } from "./gather.js";
import type { EvaluatorOptions } from "./host.js";
import { importTargets, type ImportTarget } from "./imports.js";
import type { Instance, Deletion, ProviderConfig } from "./instance.js";
import { ModuleInstance, Run } from "./module-instance.js";
import { callGroup, findModule, type Missing } from "./modules.js";
import { valueCell } from "./named-values.js";
import {
  callInstance,
  expandCall,
  triggeredActions,
  type CallInstance,
  type TriggeredAction,
} from "./provider-calls.js";
import { providerConfig } from "./provider-config.js";
import { providerMeta } from "./provider-meta.js";
import { provisionerSteps } from "./provisioning.js";
import { instanceOf, resourceCollection, resourceGroup } from "./resources.js";

/**
 * Evaluates a configuration on demand, each part once. Nothing here rejects: mistakes go to the host's `report`,
 * and whatever needed the part that failed gives nothing.
 */
export class Evaluator {
  readonly #root: ModuleInstance;
  readonly #modules = new Map<ModuleBlueprint, Promise<ModuleInstance[]>>();
  readonly #imports = new Map<ResourceDeclaration | ImportDeclaration, Cell<Map<string, ImportTarget>>>();

  constructor(options: EvaluatorOptions) {
    this.#root = new ModuleInstance(new Run(options), options.blueprint.root);
  }

  /** Evaluates the wanted declarations in every module instance. They must include all that they need. */
  async evaluateAll(wanted: (declaration: Declaration) => boolean = () => true): Promise<void> {
    const { run } = this.#root;
    const { checks, blueprint, phase } = run.options;
    if (phase === "plan")
      run.writers ??= new FileWriters(run.files, async (data) =>
        wanted(data) ? this.evaluateResource(data) : undefined,
      );
    await this.#evaluateModule(this.#root, wanted);
    for (const declaration of blueprint.declarations) if (wanted(declaration)) checks?.declare(declaration, []);
  }

  /** Waits for every instance of a resource, in every instance of its module. */
  async evaluateResource(declaration: ResourceDeclaration): Promise<void> {
    const modules = await this.#instancesOf(declaration.module);
    await this.#root.run.allOf(modules, (module) => resourceCollection(module, declaration));
  }

  /** A root output, variable validation or check block, by the address that `Host.evaluated` was given. */
  async evaluateNamed(address: string): Promise<Value | undefined> {
    const [, path = "", kind, name = ""] = /^(?:(.*)\.)?(output|var|check)\.([^.]+)$/s.exec(address) ?? [];
    const module = await findModule(this.#root, parseModuleAddress(path) ?? []);
    if (module === "failed") return undefined;
    const { outputs, variables, checks } = typeof module === "string" ? this.#root.blueprint : module.blueprint;
    const declaration = (kind === "output" ? outputs : kind === "var" ? variables : checks).get(name);
    if (typeof module !== "string" && declaration) return (await valueCell(module, declaration).ready)?.value;
    return this.#root.run.fail(
      errorOf(
        "stale-plan",
        "Configuration differs from the plan",
        `The plan has ${address}, but the configuration no longer does.`,
      ),
    );
  }

  /** Any expression, in the root module. `supplied` adds names, which hide the module's own. */
  async evaluate(
    expression: Expression,
    supplied?: ReadonlyMap<string, Value | Namespace>,
  ): Promise<Value | undefined> {
    const uses = noUses();
    new UsesCollector(this.#root.blueprint, uses, []).expression(expression, { supplied });
    const frame = new Frame(this.#root, { supplied });
    return (await gather(uses, frame)) && frame.evaluate(expression);
  }

  /** A condition from outside the configuration, judged as `evaluate` would. `summary` heads its failure. */
  async judge(
    rule: Condition,
    summary: string,
    supplied?: ReadonlyMap<string, Value | Namespace>,
  ): Promise<CheckStatus> {
    const uses = noUses();
    const collector = new UsesCollector(this.#root.blueprint, uses, []);
    for (const expression of [rule.condition, rule.errorMessage]) collector.expression(expression, { supplied });
    const frame = new Frame(this.#root, { supplied });
    if (!(await gather(uses, frame))) return "error";
    const found: Diagnostic[] = [];
    const status = await checkCondition(frame, { group: "postcondition", summary, severity: "error" }, rule, found, []);
    this.#root.run.report(found);
    return found.some(({ severity, code }) => severity === "error" && code !== "condition") ? "error" : status;
  }

  /** The instance at an address, or why the configuration does not have it. */
  async find(address: InstanceAddress): Promise<Instance | Missing | "no-resource" | "no-key"> {
    const module = await findModule(this.#root, address.module);
    if (typeof module === "string") return module;
    const declaration = module.blueprint.resources.get(formatResourceName(address));
    if (!declaration) return "no-resource";
    const { expansion } = resourceGroup(module, declaration);
    const expanded = expansion.done ? expansion.result : await expansion.ready;
    if (!expanded?.repeats) return expanded ? "unknown" : "failed";
    if (expanded.repeats.has(address.key)) return instanceOf(module, declaration, address.key);
    return expanded.after.deferred ? "unknown" : "no-key";
  }

  /** The instances of an action or a list, in every instance of its module. `supplied` holds the results of lists. */
  async callAddresses(declaration: CallDeclaration, supplied?: ReadonlyMap<string, Value>): Promise<CallAddress[]> {
    const { kind, type, name } = declaration.call;
    const found: CallAddress[] = [];
    for (const module of await this.#instancesOf(declaration.module)) {
      for (const key of (await expandCall(module, declaration, supplied))?.repeats?.keys() ?? [])
        found.push({ kind, module: module.address, type, name, key });
    }
    return found;
  }

  /** The action or list at an address, or why the configuration does not have it. */
  async findCall(
    address: CallAddress,
    supplied?: ReadonlyMap<string, Value>,
  ): Promise<CallInstance | Missing | "no-block" | "no-key"> {
    const module = await findModule(this.#root, address.module);
    if (typeof module === "string") return module;
    const declaration = module.blueprint.providerCalls.get(formatCallName(address));
    if (!declaration) return "no-block";
    const expansion = await expandCall(module, declaration, supplied);
    if (!expansion?.repeats) return expansion ? "unknown" : "failed";
    if (!expansion.repeats.has(address.key)) return "no-key";
    return (await callInstance(module, declaration, address, expansion, supplied)) ?? "failed";
  }

  /** The actions that creating or updating an instance calls for, in the order in which they run. Nothing after a mistake. */
  async triggeredActions(
    declaration: ResourceDeclaration,
    address: InstanceAddress,
    change: "create" | "update",
  ): Promise<readonly TriggeredAction[] | undefined> {
    const module = await findModule(this.#root, address.module);
    return typeof module === "string" ? undefined : triggeredActions(module, declaration, address.key, change);
  }

  /** The addresses of a module's instances. */
  async moduleInstances(module: ModuleBlueprint): Promise<readonly InstanceAddress["module"][]> {
    return (await this.#instancesOf(module)).map(({ address }) => address);
  }

  /** The blueprint must have the provider's block, and that block the key. */
  providerConfig(address: ProviderAddress): Promise<ProviderConfig | undefined> {
    return providerConfig(this.#root, address);
  }

  /** What the import blocks for a resource ask for, or what one block with no resource does, by address. */
  imports(
    declaration: ResourceDeclaration | ImportDeclaration,
  ): Promise<ReadonlyMap<string, ImportTarget> | undefined> {
    let cell = this.#imports.get(declaration);
    if (!cell) this.#imports.set(declaration, (cell = this.#root.run.cell(() => this.#collectImports(declaration))));
    return cell.ready;
  }

  /** Whether a resource's `prevent_destroy` holds for an instance, which may be an orphan. Nothing after a mistake. */
  async preventsDestroy(declaration: ResourceDeclaration, address: InstanceAddress): Promise<boolean | undefined> {
    const expression = declaration.resource.preventDestroy;
    if (!expression) return false;
    const { run } = this.#root;
    const uses = noUses();
    new UsesCollector(declaration.module, uses, []).expression(expression);
    const module = uses.bindings.length === 0 ? this.#root : await findModule(this.#root, address.module);
    const refuse = (detail: string): undefined => run.fail(error("Unusable prevent_destroy", detail, expression.range));
    if (typeof module === "string") {
      return refuse(
        `It cannot be evaluated for ${formatAddress(address)}, whose module instance is gone. Destroy the object before removing the instance.`,
      );
    }
    const frame = new Frame(module);
    const value = (await gather(uses, frame)) && (await frame.evaluate(expression));
    if (!value) return undefined;
    const converted = convert(value, boolType);
    if (converted.ok && converted.value.kind === "bool" && !value.containsMarks) return converted.value.value;
    return refuse("It must be true or false, known while planning, and neither sensitive nor ephemeral.");
  }

  /**
   * What an object needs in order to be deleted, which its module instance may no longer be there to give: its
   * module's `provider_meta`, and destroy provisioners, which may use only `self`, its key, `path` and `terraform`.
   */
  deletionOf(address: InstanceAddress): Deletion {
    const { run } = this.#root;
    const { blueprint } = run.options;
    const { key } = address;
    const repeat = {
      key: key === undefined ? undefined : typeof key === "number" ? numberValue(key) : stringValue(key),
    };
    const frameIn = (module: ModuleBlueprint): Frame => new Frame(new ModuleInstance(run, module), { repeat });
    const name = formatDeclaration(address);
    const declaration = blueprint.resources.get(name);
    const removal = declaration ? undefined : removalOf(blueprint, name);
    const owner = declaration?.resource ?? removal?.block;
    return {
      hasProvisioners: owner?.provisioners.some(({ when }) => when === "destroy") ?? false,
      provisioners: (self) =>
        owner ? provisionerSteps(frameIn((declaration ?? removal)!.module).withSelf(self), owner, "destroy") : [],
      meta: async (source) =>
        declaration && metaBlock(declaration.module, source) ? providerMeta(frameIn(declaration.module), source) : {},
    };
  }

  async #collectImports(
    declaration: ResourceDeclaration | ImportDeclaration,
  ): Promise<Map<string, ImportTarget> | undefined> {
    const found = new Map<string, ImportTarget>();
    for (const block of declaration.kind === "import" ? [declaration] : declaration.imports) {
      const targets = await importTargets(this.#root, block);
      if (!targets) return undefined;
      for (const target of targets) {
        const name = formatAddress(target.address);
        if (found.has(name))
          return this.#root.run.fail(
            error(
              "Duplicate import",
              `${name} is the target of more than one import. Remove all but one.`,
              target.range,
            ),
          );
        found.set(name, target);
      }
    }
    return found;
  }

  #instancesOf(blueprint: ModuleBlueprint): Promise<ModuleInstance[]> {
    const expandAll = async (parent: ModuleBlueprint): Promise<ModuleInstance[]> => {
      const groups = (await this.#instancesOf(parent)).map((caller) => callGroup(caller, blueprint));
      for (const { expansion } of groups) await expansion.ready;
      return groups.flatMap(({ members }) => [...members.values()]);
    };
    let instances = this.#modules.get(blueprint);
    if (!instances)
      this.#modules.set(
        blueprint,
        (instances = blueprint.parent ? expandAll(blueprint.parent) : Promise.resolve([this.#root])),
      );
    return instances;
  }

  async #evaluateModule(module: ModuleInstance, wanted: (declaration: Declaration) => boolean): Promise<void> {
    const { blueprint, run } = module;
    const cells = [...membersOf(blueprint), ...blueprint.checks.values()]
      .filter(wanted)
      .map((member) => (member.kind === "resource" ? resourceCollection(module, member) : valueCell(module, member)));
    const calls = [...blueprint.children.values()].filter((child) => wanted(child.expansion!));
    await Promise.all(
      calls.map(async (child) => {
        const { expansion, members } = callGroup(module, child);
        const expanded = await expansion.ready;
        if (expanded && !expanded.repeats) {
          for (const [declaration, address] of unexpandedIn(child, module.name))
            if (wanted(declaration)) run.options.host.unexpanded?.(declaration, address);
        }
        await run.inTurn([...members.values()], (instance) => this.#evaluateModule(instance, wanted));
      }),
    );
    for (const cell of cells) if (!cell.done) await cell.ready;
  }
}

function* unexpandedIn(module: ModuleBlueprint, caller: string): Generator<[ResourceDeclaration, string]> {
  const star = (kind: string | undefined): string => (kind === "count" || kind === "for_each" ? "[*]" : "");
  const { name, repetition } = module.expansion!.call;
  const address = inModule(caller, `module.${name}${star(repetition?.kind)}`);
  for (const [local, declaration] of module.resources)
    yield [declaration, `${address}.${local}${star(declaration.resource.repetition?.kind)}`];
  for (const child of module.children.values()) yield* unexpandedIn(child, address);
}
