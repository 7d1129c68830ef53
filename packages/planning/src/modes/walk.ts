import { formatAddress, formatModule } from "@yuba/addresses";
import { diagnosticsOf, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { CheckLog, Evaluator } from "@yuba/evaluator";
import type { Instance, NamedValue, Resolution, ResourceDeclaration } from "@yuba/evaluator";
import { markSensitive } from "@yuba/providers";
import type { Value } from "@yuba/values";
import { Connections } from "../connections.js";
import { lostKeyReason } from "../decide/action.js";
import { defer, type Finding } from "../decide/finding.js";
import { decideGenerated } from "../decide/generated.js";
import { planRequested, withTriggered } from "../decide/invocations.js";
import { decideManaged } from "../decide/managed.js";
import { asksSomethingNew, decideRead } from "../decide/read.js";
import { decideRemoval, type Unwanted } from "../decide/removal.js";
import type { Decision, PlannedInvocation } from "../decision.js";
import { checkImportTargetsExist, importsWithoutBlocks } from "../prior/imports.js";
import { checkMovedAreGone, checkMovesAreComplete } from "../prior/move-checks.js";
import { valueAsStored, type Prior } from "../prior/objects.js";
import type { Decided } from "../reconcile/deferrals.js";
import { doomedObjects } from "../reconcile/doomed.js";
import { currentOf, orphansOf, orphansWithoutBlock } from "../reconcile/orphans.js";
import type { Planning, Purpose, Scope } from "../scope.js";
import { Findings } from "./findings.js";
import type { Start } from "./start.js";

/** What one walk over the configuration and the state found. */
export interface Walked extends Decided {
  readonly scope: Scope;
  readonly priors: readonly Prior[];
  readonly named: readonly NamedValue[];
  /** The actions that `-invoke` asks for. */
  readonly invoked: readonly PlannedInvocation[];
  readonly checks: CheckLog;
  readonly diagnostics: readonly Diagnostic[];
  /** The moves were wrong, so what was planned from them would only mislead. */
  readonly misled: boolean;
}

function once<K, V>(compute: (key: K) => V): (key: K) => V {
  const results = new Map<K, V>();
  return (key) => (results.has(key) ? results : results.set(key, compute(key))).get(key)!;
}

/** Lets the evaluator drive: takes each instance that it desires and each orphan through the steps, and keeps their findings. */
export class Walk {
  readonly #scope: Scope;
  readonly #start: Start;
  readonly #found: Findings;
  readonly #checks: CheckLog;
  readonly #removals = new Map<string, Promise<Finding>>();

  constructor(planning: Planning, start: Start, purpose: Purpose, refreshes: Scope["refreshes"]) {
    const { inputs, options, memory } = planning;
    const { blueprint, settings, providers } = inputs;
    const { moves, selection } = start;
    const lenient = purpose === "destroy" || options.adopt !== undefined;
    const defers = !lenient && options.allowDeferral === true;
    const deletesAllOrphans = purpose !== "refresh" && !selection.partial;
    const found = (this.#found = new Findings(options.earlier));
    this.#start = start;
    this.#checks = new CheckLog(blueprint);
    const evaluator: Evaluator = new Evaluator({
      blueprint,
      settings,
      phase: "plan",
      conditions: purpose === "change" ? "error" : lenient ? "skip" : "warning",
      unknownKeys: lenient ? "unknown" : defers ? "defer" : "error",
      existing: deletesAllOrphans ? undefined : Array.from(moves.instances.values(), ({ address }) => address),
      checks: this.#checks,
      parallelism: options.parallelism,
      host: {
        report: found.report,
        resolve: (instance) => this.#resolve(instance),
        provider: async (address, configured) =>
          configured ? connections.open(address) : providers.unconfigured(address.source),
        evaluated: (named) => found.named.push(named),
        unexpanded({ resource: { mode, type, name, providerSource: provider } }, address) {
          if (defers)
            found.add({ deferred: { address, mode, type, name, provider, reason: "instance_count_unknown" } });
        },
      },
    });
    const connections = new Connections(evaluator, inputs, memory, found.report, defers);
    const requested = new Set(options.replace?.map(formatAddress));
    const changedEarlier = options.earlier?.filter(({ action, deposed }) => action !== "no-op" && !deposed);
    const settled = new Set(changedEarlier?.map(({ address }) => formatAddress(address)));
    this.#scope = { ...planning, ...start, purpose, refreshes, evaluator, connections, requested, settled };
  }

  /** `finish` works with what was found, if all is well. Ephemeral resources are closed after it, however it goes. */
  async run(finish?: (scope: Scope) => Promise<readonly Diagnostic[]>): Promise<Walked> {
    const [scope, found] = [this.#scope, this.#found];
    let misled = !found.report(this.#start.diagnostics);
    let decisions: readonly Decision[] = found.decisions;
    let invoked: readonly PlannedInvocation[] = [];
    try {
      if (scope.purpose === "destroy") await this.#removeAll(doomedObjects(scope));
      else misled = !found.report(await this.#visitEverything()) || misled;
      if (!hasErrors(found.diagnostics) && !scope.options.signal?.aborted) {
        if (scope.purpose === "change") decisions = found.take(await withTriggered(scope, decisions));
        if (scope.options.invoke) invoked = found.take(await planRequested(scope, scope.options.invoke));
        if (finish) found.report(await finish(scope));
      }
    } finally {
      for (const close of found.closers.toReversed()) await close();
    }
    const { priors, deferred, named, diagnostics, failed } = found;
    // A plan that quietly lacked an object would look complete.
    if (failed && !hasErrors(diagnostics) && !scope.options.signal?.aborted)
      found.report(diagnosticsOf(new Error(`${failed} could not be planned, and nothing said why`)));
    const converted = new Set(priors.flatMap(({ converted, place }) => (converted ? place.name : [])));
    if (!hasErrors(diagnostics)) found.report(checkMovesAreComplete(scope.moves, converted));
    return { scope, priors, decisions, invoked, deferred, named, diagnostics, misled, checks: this.#checks };
  }

  /** Gives what is wrong with the moves, which can be told only once everything is expanded. */
  async #visitEverything(): Promise<Diagnostic[]> {
    const scope = this.#scope;
    const { inputs, options, purpose, selection, evaluator, history } = scope;
    const { blueprint } = inputs;
    const generated = purpose === "change" ? importsWithoutBlocks(blueprint).filter(selection.wants) : [];
    await Promise.all([
      evaluator.evaluateAll(selection.wants),
      ...Array.from(options.adopt ? [] : history.blocks.keys(), (block) => {
        const declaration = blueprint.resources.get(block);
        return declaration ? this.#finishBlock(declaration) : this.#removeAll(orphansWithoutBlock(scope, block));
      }),
      ...generated.map(async (declaration) => this.#found.add(await decideGenerated(scope, declaration))),
    ]);
    if (purpose === "change") this.#found.report(await checkImportTargetsExist(scope));
    return checkMovedAreGone(this.#start.statements, blueprint, evaluator, selection);
  }

  async #resolve(instance: Instance): Promise<Resolution | undefined> {
    const scope = this.#scope;
    const { selection, purpose, options, moves } = scope;
    const { declaration, address, name } = instance;
    if (instance.leftover) return this.#resolveLeftover(instance);
    const taken = purpose === "destroy" ? address.mode === "ephemeral" : selection.takes(declaration, address);
    // The `import` command reads data sources, and leaves every other object as it is.
    const bystander = options.adopt && address.mode === "managed" && moves.instances.has(name);
    if (!taken || bystander) return { value: valueAsStored(scope, instance) };
    const finding = await this.#decide(instance);
    this.#found.add(finding.resolution ? finding : { ...finding, failed: name });
    return finding.resolution;
  }

  async #decide(instance: Instance): Promise<Finding> {
    const scope = this.#scope;
    const { connections } = scope;
    const desired = await instance.desire();
    if (!desired) return {};
    if (connections.allowDeferral) {
      if (await connections.isDeferred(desired.provider)) return defer(desired, "provider_config_unknown");
      if (desired.after.deferred) return defer(desired, "deferred_prereq");
    }
    return instance.address.mode === "managed"
      ? decideManaged(scope, this.#found.disturbances, desired)
      : decideRead(scope, this.#isHeldBack, desired);
  }

  /** References see an object whose key is gone from its block, unless this plan is going to delete it. */
  async #resolveLeftover(instance: Instance): Promise<Resolution> {
    const { purpose, selection, moves, options } = this.#scope;
    const { declaration, address, name } = instance;
    if (selection.takes(declaration, address) && !options.adopt) {
      if (purpose !== "refresh") return {};
      const reason = lostKeyReason(declaration.resource.repetition?.kind, address.key);
      const [finding] = await this.#removeAll(currentOf(name, moves.instances.get(name)!, reason));
      const { prior } = finding ?? {};
      if (prior) return { value: prior.object && markSensitive(prior.object.live.value, declaration.schema!.block) };
    }
    return { value: valueAsStored(this.#scope, instance) };
  }

  /** An object may be asked about both as an orphan and by a reference, and is decided once. */
  #removeAll(objects: readonly Unwanted[]): Promise<Finding[]> {
    const remove = async (unwanted: Unwanted): Promise<Finding> => {
      const finding = await decideRemoval(this.#scope, unwanted);
      this.#found.add(finding);
      return finding;
    };
    return Promise.all(
      objects.map((unwanted) => {
        const key = `${unwanted.name} ${unwanted.deposed}`;
        return this.#removals.get(key) ?? this.#removals.set(key, remove(unwanted)).get(key)!;
      }),
    );
  }

  /** Waits until all that becomes of a block's objects is known: its instances, its orphans and its deposed objects. */
  readonly #finishBlock = once(async (declaration: ResourceDeclaration): Promise<void> => {
    const [scope, found] = [this.#scope, this.#found];
    if (scope.selection.wants(declaration)) await scope.evaluator.evaluateResource(declaration);
    const decided = new Set(found.inBlock(declaration.address).map(({ address }) => address));
    await this.#removeAll(
      await orphansOf(scope, declaration, { decided, deferred: found.defersAny(declaration.resource) }),
    );
  });

  /** The module instances in which a block has a change that a read must wait for. Deposed objects do not count. */
  readonly #pendingIn = once(async (declaration: ResourceDeclaration): Promise<ReadonlySet<string>> => {
    await this.#finishBlock(declaration);
    const { allowDeferral } = this.#scope.connections;
    const pending = this.#found
      .inBlock(declaration.address)
      .filter(({ action, block, deposed, createBeforeDestroy }) => {
        // Such a delete follows a read anyway. It may also wait for what is deferred, which may wait for that read.
        const goesLast = !block && createBeforeDestroy;
        return action !== "no-op" && deposed === undefined && !(goesLast && allowDeferral);
      });
    return new Set(pending.map(({ module }) => module));
  });

  readonly #pendingUpstream = once((declaration: ResourceDeclaration) =>
    Promise.all(
      this.#scope.relations
        .heldBackBy(declaration)
        .map(async (other) => ({ other, modules: await this.#pendingIn(other) })),
    ),
  );

  /** A change in the same module counts only in the same instance of it; one in another module counts wherever it is. */
  readonly #isHeldBack = async (instance: Instance, config: Value): Promise<boolean> => {
    const { declaration, address } = instance;
    const { purpose, relations } = this.#scope;
    if (purpose === "refresh" || purpose === "destroy") return false;
    const afterProvisional = [...this.#found.provisional].some((other) => relations.upstream(declaration).has(other));
    if (afterProvisional && asksSomethingNew(this.#scope, instance, config)) return true;
    const here = formatModule(address.module);
    return (await this.#pendingUpstream(declaration)).some(({ other, modules }) =>
      other.module === declaration.module ? modules.has(here) : modules.size > 0,
    );
  };
}
