import type { Edges } from "./graph.js";
import { Heap } from "./heap.js";
import { eachInSteps, paced, type Steps } from "./pace.js";

/** How a walk is bounded. */
export interface WalkOptions {
  /** How many visits may be under way at once. Unlimited by default. */
  readonly concurrency?: number;
}

/** Nodes go by their place in the list. An object and an array for each would take several times the memory. */
interface Links {
  /** How many of a node's dependencies have yet to settle. */
  readonly unsettled: Uint32Array;
  /** A node's dependents form a chain: this is its first edge, or -1. */
  readonly firstEdge: Int32Array;
  readonly nextEdge: readonly number[];
  /** Where each edge leads. */
  readonly dependent: readonly number[];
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
  return paced(link(nodes, edges)).then((links) =>
    visitAll(links, (place, blocked) => visit(nodes[place]!, blocked), concurrency),
  );
}

function visitAll(
  { unsettled, firstEdge, nextEdge, dependent }: Links,
  visit: (place: number, blocked: boolean) => boolean | Promise<boolean>,
  concurrency: number,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const ready = new Heap<number>((a, b) => a < b);
    unsettled.forEach((count, place) => count === 0 && ready.add(place));
    const blocked = new Set<number>();
    const errors: unknown[] = [];
    let [running, settled] = [0, 0];

    const settle = (place: number, succeeded: boolean): void => {
      settled++;
      for (let edge = firstEdge[place]!; edge >= 0; edge = nextEdge[edge]!) {
        const next = dependent[edge]!;
        if (!succeeded) blocked.add(next);
        if (--unsettled[next]! === 0) ready.add(next);
      }
    };
    const fail = (error: unknown): false => {
      errors.push(error);
      return false;
    };
    const begin = (place: number): boolean | Promise<boolean> => {
      try {
        return visit(place, blocked.has(place));
      } catch (error) {
        return fail(error);
      }
    };
    const finish = (place: number, succeeded: boolean): void => {
      running--;
      settle(place, succeeded);
      advance();
    };
    const advance = (): void => {
      while (running < concurrency) {
        const place = ready.take();
        if (place === undefined) break;
        const outcome = begin(place);
        if (typeof outcome === "boolean") {
          settle(place, outcome);
          continue;
        }
        running++;
        outcome.then(
          (succeeded) => finish(place, succeeded),
          (error) => finish(place, fail(error)),
        );
      }
      if (running > 0) return;
      if (errors.length > 0) reject(errors[0]);
      else if (settled < unsettled.length) reject(new Error("the graph has a cycle"));
      else resolve();
    };
    advance();
  });
}

function* link<T>(nodes: readonly T[], edges: Edges<T>): Steps<Links> {
  const places = new Map<T, number>();
  yield* eachInSteps(nodes.keys(), (place) => places.set(nodes[place]!, place));
  const [unsettled, firstEdge] = [new Uint32Array(nodes.length), new Int32Array(nodes.length).fill(-1)];
  const [nextEdge, dependent]: [number[], number[]] = [[], []];
  yield* eachInSteps(nodes.keys(), (place) => {
    for (const dependency of edges(nodes[place]!)) {
      const earlier = places.get(dependency);
      if (earlier === undefined) throw new Error("an edge leads to a node that is not in the graph");
      nextEdge.push(firstEdge[earlier]!);
      firstEdge[earlier] = dependent.push(place) - 1;
      unsettled[place]!++;
    }
  });
  return { unsettled, firstEdge, nextEdge, dependent };
}
