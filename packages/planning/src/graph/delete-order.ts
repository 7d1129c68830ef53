import { topologicalOrder } from "@yuba/dag";
import type { GraphBuilder, Step } from "@yuba/execgraph";
import { lingers, type Decision } from "../decision.js";
import type { InstanceSteps, Span } from "./instances.js";

/**
 * A state and a configuration can disagree about what depends on what, and then these orders cannot all hold.
 * The weakest give way first. An order that is not listed never does.
 */
export const STRENGTH = {
  /** An action that comes before a replacement also comes before its delete, unless what it waits for needs that done. */
  actionBeforeDelete: 0,
  /** An old object that outlives its replacement waits for a check's read of it, unless some change waits for the delete. */
  lingerAfterCheckReads: 1,
  /** An old object that outlives its replacement also waits for changes to what it depends on. */
  lingerAfterDependencyChanges: 2,
  /** The configuration adds a dependency that the existing object was not made with. */
  newDependency: 3,
  betweenProviders: 4,
  deleteBeforeDependentChanges: 5,
  deleteBeforeDependencyChanges: 6,
  /** A state names only blocks, so this may be the deposed object or its successor. In a cycle it is the successor. */
  currentUsesDeposed: 7,
  /** The recorded dependencies themselves go round in a circle, as an apply that fails while reversing one leaves them. */
  recorded: 8,
} as const;

const moduleOf = (declaration: string): string => /^(module\.[^.]+\.)*/.exec(declaration)![0];

/** The spans of one kind in one resource block, and the barriers through which other blocks wait for them or hold them up. */
class Gate {
  readonly #all: Span[] = [];
  readonly #byModule = new Map<string, Span[]>();
  readonly #barriers = new Map<string, Step>();

  constructor(private readonly builder: GraphBuilder) {}

  add({ module }: Decision, span: Span): void {
    this.#all.push(span);
    (this.#byModule.get(module) ?? this.#byModule.set(module, []).get(module)!).push(span);
  }

  /** The spans start only after `step`. With a module instance, only those in it. */
  holdFor(step: Step, module: string | undefined, strength?: number): void {
    const barrier = this.#barrier("before", module);
    if (barrier) this.builder.order(step, barrier, strength);
  }

  /** `step` starts only after the spans. */
  precede(step: Step, module: string | undefined, strength?: number): void {
    const barrier = this.#barrier("after", module);
    if (barrier) this.builder.order(barrier, step, strength);
  }

  #barrier(side: "before" | "after", module: string | undefined): Step | undefined {
    const spans = module === undefined ? this.#all : this.#byModule.get(module);
    if (!spans?.length) return undefined;
    const key = `${side} ${module ?? "*"}`;
    let barrier = this.#barriers.get(key);
    if (barrier) return barrier;
    this.#barriers.set(key, (barrier = this.builder.add("join", "")));
    for (const { first, last } of spans) {
      if (side === "before") this.builder.order(barrier, first);
      else this.builder.order(last, barrier);
    }
    return barrier;
  }
}

interface Block {
  readonly module: string;
  readonly provider: string;
  readonly changes: Gate;
  /** The deletes that come before changes, and those that come after them. */
  readonly earlyDeletes: Gate;
  readonly lateDeletes: Gate;
  /** The deletes of objects that an earlier run deposed. They come after changes too. */
  readonly deposedDeletes: Gate;
}

/** Orders deletes among themselves and against changes, by the dependencies that the state records. */
export function orderDeletes(builder: GraphBuilder, all: readonly InstanceSteps[], destroying: boolean): void {
  const instances = all.filter(({ change, deletion }) => change ?? deletion);
  if (!instances.some(({ deletion }) => deletion)) return;
  const blocks = groupByBlock(builder, instances);
  const circular = circularBlocks(instances);
  const currentChanges = new Map(
    instances.flatMap(({ decision, change }) => (change ? [[decision.address, change]] : [])),
  );

  for (const { decision, change, deletion } of instances) {
    const successor = decision.deposed && currentChanges.get(decision.address);
    if (successor && deletion) builder.order(successor.last, deletion.first);
    for (const name of decision.dependencies ?? []) {
      const block = blocks.get(name);
      if (!block || name === decision.declaration) continue;
      const module = block.module === blocks.get(decision.declaration)!.module ? decision.module : undefined;
      const limit = decision.newDependencies?.has(name)
        ? STRENGTH.newDependency
        : block.provider !== decision.provider && !destroying
          ? STRENGTH.betweenProviders
          : undefined;
      const atMost = (strength: number): number => Math.min(strength, limit ?? strength);
      if (change && decision.last) block.lateDeletes.holdFor(change.last, module, STRENGTH.lingerAfterCheckReads);
      else if (change) {
        block.earlyDeletes.precede(change.first, module, atMost(STRENGTH.deleteBeforeDependentChanges));
        block.lateDeletes.holdFor(change.last, module);
        block.deposedDeletes.holdFor(change.last, module);
      }
      if (!deletion) continue;
      const amongDeletes = circular.has(name) && circular.has(decision.declaration) ? atMost(STRENGTH.recorded) : limit;
      block.earlyDeletes.holdFor(deletion.last, module, amongDeletes);
      block.lateDeletes.holdFor(deletion.last, module, amongDeletes);
      const mayBeSuccessor = amongDeletes === STRENGTH.recorded && !decision.deposed;
      block.deposedDeletes.holdFor(deletion.last, module, mayBeSuccessor ? STRENGTH.currentUsesDeposed : amongDeletes);
      if (lingers(decision)) block.changes.precede(deletion.first, module, STRENGTH.lingerAfterDependencyChanges);
      else block.changes.holdFor(deletion.last, module, atMost(STRENGTH.deleteBeforeDependencyChanges));
    }
  }
}

function groupByBlock(builder: GraphBuilder, instances: readonly InstanceSteps[]): Map<string, Block> {
  const blocks = new Map<string, Block>();
  for (const { decision, change, deletion } of instances) {
    const { declaration, provider } = decision;
    let block = blocks.get(declaration);
    if (!block) {
      const gate = (): Gate => new Gate(builder);
      block = {
        module: moduleOf(declaration),
        provider,
        changes: gate(),
        earlyDeletes: gate(),
        lateDeletes: gate(),
        deposedDeletes: gate(),
      };
      blocks.set(declaration, block);
    }
    if (change) block.changes.add(decision, change);
    if (deletion)
      (decision.deposed ? block.deposedDeletes : lingers(decision) ? block.lateDeletes : block.earlyDeletes).add(
        decision,
        deletion,
      );
  }
  return blocks;
}

/** The blocks whose doomed objects are recorded as depending on one another in a circle. */
function circularBlocks(instances: readonly InstanceSteps[]): Set<string> {
  const edges = new Map<string, Set<string>>();
  for (const {
    decision: { declaration, dependencies = [] },
    deletion,
  } of instances) {
    if (!deletion) continue;
    const names = edges.get(declaration) ?? edges.set(declaration, new Set()).get(declaration)!;
    for (const name of dependencies) names.add(name);
  }
  return new Set(topologicalOrder(edges.keys(), (name) => [...(edges.get(name) ?? [])]).cycles.flat());
}
