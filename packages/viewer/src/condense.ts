import type { GraphNode } from "./page-data.js";

/** A hidden node that gathers more than this is drawn after all, or edges would grow with the square of the nodes. */
const MOST_PASSED_ON = 8;

export interface Described extends Omit<GraphNode, "needs"> {
  readonly shown: boolean;
}

export interface Condensed<T> {
  readonly nodes: readonly GraphNode[];
  readonly indexes: ReadonlyMap<T, number>;
}

/** The nodes worth showing, joined directly where a path led through others. Each must come after those it needs. */
export function condense<T>(
  order: Iterable<T>,
  needsOf: (node: T) => readonly T[],
  describe: (node: T) => Described,
): Condensed<T> {
  const nodes: GraphNode[] = [];
  const indexes = new Map<T, number>();
  const standIns = new Map<T, readonly number[]>();
  const gathering = new Map<T, readonly number[]>();
  const place = (node: T, needs: readonly number[], { shown: _shown, ...described }: Described): readonly number[] => {
    indexes.set(node, nodes.push({ ...described, needs }) - 1);
    standIns.set(node, [nodes.length - 1]);
    return [nodes.length - 1];
  };
  const standInsFor = (node: T): readonly number[] =>
    standIns.get(node) ?? (gathering.has(node) ? place(node, gathering.get(node)!, describe(node)) : []);

  for (const node of order) {
    const needs = [...new Set(needsOf(node).flatMap(standInsFor))];
    const described = describe(node);
    if (described.shown) place(node, needs, described);
    else (needs.length > MOST_PASSED_ON ? gathering : standIns).set(node, needs);
  }
  return { nodes, indexes };
}
