// Chooses which nodes of a graph to draw, and puts them in columns.
import type { GraphNode } from "../src/page-data.js";

const MOST_DRAWN_WHOLE = 30;
const MOST_STEPS = 3;
const MOST_PER_STEP = 8;

export const BOX = { width: 208, height: 54 };
const GAP = { x: 36, y: 12 };
const LANE = 4;
const MARGIN = 16;

export interface Spot {
  /** Absent where an edge only passes through a column. */
  readonly node?: number;
  readonly from: Spot[];
  readonly column: number;
  x: number;
  /** Of its middle. */
  y: number;
}

export interface Layout {
  readonly spots: readonly Spot[];
  readonly width: number;
  readonly height: number;
}

/** All of a small graph; of a large one, what is a few steps before and after the focus. `reach` multiplies both. */
export function neighbourhood(
  nodes: readonly GraphNode[],
  neededBy: readonly (readonly number[])[],
  focus: number | undefined,
  reach: number,
): Set<number> {
  if (nodes.length <= MOST_DRAWN_WHOLE * reach) return new Set(nodes.keys());
  if (focus === undefined) return new Set();
  const chosen = new Set([focus]);
  for (const next of [(node: number) => nodes[node]!.needs, (node: number) => neededBy[node]!]) {
    let ring = [focus];
    for (let step = 0; step < MOST_STEPS * reach && ring.length > 0; step++) {
      ring = [...new Set(ring.flatMap(next))].filter((node) => !chosen.has(node)).slice(0, MOST_PER_STEP * reach);
      for (const node of ring) chosen.add(node);
    }
  }
  return chosen;
}

export function layOut(nodes: readonly GraphNode[], chosen: ReadonlySet<number>): Layout {
  const columns = inColumns(nodes, chosen);
  const heightOf = ({ node }: Spot): number => (node === undefined ? LANE : BOX.height);
  let bottom = 0;
  for (const column of columns) {
    // Each sits as near as there is room to the middle of what it follows, which keeps most edges from crossing.
    for (const spot of column) spot.y = spot.from.reduce((sum, { y }) => sum + y / spot.from.length, 0);
    let free = MARGIN;
    for (const spot of column.sort((a, b) => a.y - b.y)) {
      spot.x = MARGIN + spot.column * (BOX.width + GAP.x);
      spot.y = Math.max(spot.y, free + heightOf(spot) / 2);
      free = spot.y + heightOf(spot) / 2 + GAP.y;
    }
    bottom = Math.max(bottom, free - GAP.y);
  }
  const width = 2 * MARGIN + columns.length * (BOX.width + GAP.x) - GAP.x;
  return { spots: columns.flat(), width, height: bottom + MARGIN };
}

function inColumns(nodes: readonly GraphNode[], chosen: ReadonlySet<number>): Spot[][] {
  const columns: Spot[][] = [];
  const add = (column: number, from: Spot[], node?: number): Spot => {
    const spot = { node, column, from, x: 0, y: 0 };
    (columns[column] ??= []).push(spot);
    return spot;
  };
  // For each node, its box and then the lane that its longer edges share.
  const tracks = new Map<number, Spot[]>();
  for (const node of [...chosen].sort((a, b) => a - b)) {
    const needed = nodes[node]!.needs.filter((other) => chosen.has(other)).map((other) => tracks.get(other)!);
    const column = Math.max(0, ...needed.map((track) => track[0]!.column + 1));
    const from = needed.map((track) => {
      while (track.at(-1)!.column < column - 1) track.push(add(track.at(-1)!.column + 1, [track.at(-1)!]));
      return track[column - 1 - track[0]!.column]!;
    });
    tracks.set(node, [add(column, from, node)]);
  }
  return columns;
}
