import { atOnce, ITEMS_PER_STEP, type Steps } from "./pace.js";

/** What a node depends on. A graph is any set of nodes with such a function; nothing here recurses. */
export type Edges<T> = (node: T) => readonly T[];

/** The nodes of a graph in an order that they can be worked in, and its cycles. */
export interface Order<T> {
  /** Every node that was reached, after those it depends on. The members of a cycle stand together. */
  readonly order: readonly T[];
  /** Each group of nodes that all reach one another, and each node that depends on itself. */
  readonly cycles: readonly (readonly T[])[];
}

interface Visit<T> {
  readonly node: T;
  readonly edges: readonly T[];
  readonly index: number;
  lowest: number;
  nextEdge: number;
  placed: boolean;
}

/** Tarjan's algorithm. Nodes keep the order they were given in, as far as their dependencies allow. */
export function topologicalOrder<T>(nodes: Iterable<T>, edges: Edges<T>): Order<T> {
  return atOnce(topologicalOrderInSteps(nodes, edges));
}

/** `topologicalOrder` for `paced`. */
export function* topologicalOrderInSteps<T>(nodes: Iterable<T>, edges: Edges<T>): Steps<Order<T>> {
  const visits = new Map<T, Visit<T>>();
  const path: Visit<T>[] = [];
  const unplaced: Visit<T>[] = [];
  const order: T[] = [];
  const cycles: T[][] = [];

  const enter = (node: T): void => {
    const visit = { node, edges: edges(node), index: visits.size, lowest: visits.size, nextEdge: 0, placed: false };
    visits.set(node, visit);
    path.push(visit);
    unplaced.push(visit);
  };
  const placeGroup = (first: Visit<T>): void => {
    const group = unplaced.splice(unplaced.lastIndexOf(first));
    for (const member of group) {
      member.placed = true;
      order.push(member.node);
    }
    if (group.length > 1 || first.edges.includes(first.node)) cycles.push(group.map(({ node }) => node));
  };

  for (const start of nodes) {
    if (!visits.has(start)) enter(start);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      if (top.nextEdge < top.edges.length) {
        const next = top.edges[top.nextEdge++]!;
        const seen = visits.get(next);
        if (!seen) enter(next);
        else if (!seen.placed) top.lowest = Math.min(top.lowest, seen.index);
        continue;
      }
      path.pop();
      if (top.lowest === top.index) placeGroup(top);
      else path.at(-1)!.lowest = Math.min(path.at(-1)!.lowest, top.lowest);
      if (top.index % ITEMS_PER_STEP === 0) yield;
    }
  }
  return { order, cycles };
}

/** The given nodes and all that they depend on, however indirectly. */
export function reachable<T>(starts: Iterable<T>, edges: Edges<T>): Set<T> {
  const found = new Set(starts);
  for (const node of found) for (const next of edges(node)) found.add(next);
  return found;
}

/** The same graph the other way round: what depends on a node. */
export function reversed<T>(nodes: Iterable<T>, edges: Edges<T>): Edges<T> {
  const dependents = new Map<T, T[]>();
  for (const node of nodes) {
    for (const dependency of edges(node)) {
      const known = dependents.get(dependency);
      if (known) known.push(node);
      else dependents.set(dependency, [node]);
    }
  }
  return (node) => dependents.get(node) ?? [];
}

/** An acyclic graph without the edges that longer paths imply. Each answer costs a search, so it is for display. */
export function transitiveReduction<T>(edges: Edges<T>): Edges<T> {
  return (node) => {
    const direct = [...new Set(edges(node))];
    if (direct.length < 2) return direct;
    const implied = reachable(direct.flatMap(edges), edges);
    return direct.filter((dependency) => !implied.has(dependency));
  };
}
