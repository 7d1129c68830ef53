import type { Edges } from "./graph.js";
import { Heap } from "./heap.js";
import { eachInSteps, paced, type Steps } from "./pace.js";

/** How a walk is bounded. */
export interface WalkOptions {
  /** How many visits may be under way at once. Unlimited by default. */
  readonly concurrency?: number;
}

interface Stop<T> {
  readonly node: T;
  readonly rank: number;
  dependents: Stop<T>[] | undefined;
  unsettled: number;
  blocked: boolean;
}

/**
 * Visits each node once all that it depends on has settled. A visit answers whether it succeeded; `blocked` tells
 * it that something it depends on did not. When slots are short, nodes given earlier go first. A visit that throws
 * has failed, and the walk rejects with the first such error once everything else has settled.
 */
export function walk<T>(
  nodes: readonly T[],
  edges: Edges<T>,
  visit: (node: T, blocked: boolean) => boolean | Promise<boolean>,
  { concurrency = Infinity }: WalkOptions = {},
): Promise<void> {
  if (!(concurrency >= 1)) throw new RangeError("a walk needs room for at least one visit");
  return paced(link(nodes, edges)).then((stops) => visitAll(stops, visit, concurrency));
}

function visitAll<T>(
  stops: readonly Stop<T>[],
  visit: (node: T, blocked: boolean) => boolean | Promise<boolean>,
  concurrency: number,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const ready = new Heap<Stop<T>>((a, b) => a.rank < b.rank);
    for (const stop of stops) if (stop.unsettled === 0) ready.add(stop);
    const errors: unknown[] = [];
    let [running, settled] = [0, 0];

    const settle = (stop: Stop<T>, succeeded: boolean): void => {
      settled++;
      for (const dependent of stop.dependents ?? []) {
        dependent.blocked ||= !succeeded;
        if (--dependent.unsettled === 0) ready.add(dependent);
      }
    };
    const fail = (error: unknown): false => {
      errors.push(error);
      return false;
    };
    const begin = ({ node, blocked }: Stop<T>): boolean | Promise<boolean> => {
      try {
        return visit(node, blocked);
      } catch (error) {
        return fail(error);
      }
    };
    const finish = (stop: Stop<T>, succeeded: boolean): void => {
      running--;
      settle(stop, succeeded);
      advance();
    };
    const advance = (): void => {
      while (running < concurrency) {
        const stop = ready.take();
        if (!stop) break;
        const outcome = begin(stop);
        if (typeof outcome === "boolean") {
          settle(stop, outcome);
          continue;
        }
        running++;
        outcome.then(
          (succeeded) => finish(stop, succeeded),
          (error) => finish(stop, fail(error)),
        );
      }
      if (running > 0) return;
      if (errors.length > 0) reject(errors[0]);
      else if (settled < stops.length) reject(new Error("the graph has a cycle"));
      else resolve();
    };
    advance();
  });
}

function* link<T>(nodes: readonly T[], edges: Edges<T>): Steps<Stop<T>[]> {
  const stops: Stop<T>[] = [];
  const byNode = new Map<T, Stop<T>>();
  yield* eachInSteps(nodes, (node) => {
    const stop = { node, rank: stops.length, dependents: undefined, unsettled: 0, blocked: false };
    stops.push(stop);
    byNode.set(node, stop);
  });
  yield* eachInSteps(stops, (stop) => {
    for (const dependency of edges(stop.node)) {
      const earlier = byNode.get(dependency);
      if (!earlier) throw new Error("an edge leads to a node that is not in the graph");
      // Most have one dependent, and an array that has grown by a push holds room for seventeen.
      if (earlier.dependents) earlier.dependents.push(stop);
      else earlier.dependents = [stop];
      stop.unsettled++;
    }
  });
  return stops;
}
