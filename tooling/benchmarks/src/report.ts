// From samples to medians, verdicts and tables.
import type { Figure, Pass } from "./measure.js";
import type { Workload } from "./workloads.js";

export interface Row {
  readonly workload: string;
  readonly phase: string;
  /** The CLI's first, then each peer's. */
  readonly figures: readonly Figure[];
  /** Over the faster peer; absent when there are no peers. */
  readonly speedUp: number | undefined;
  readonly goal: number;
  /** The time that would just meet the goal, and that of the providers' calls with no engine. */
  readonly allowedSeconds: number;
  readonly floorSeconds: number;
}

const median = (numbers: readonly number[]): number => numbers.toSorted((a, b) => a - b)[numbers.length >> 1] ?? NaN;

/** `samples` holds every pass of each tool, the CLI's first. */
export function summarize(
  name: string,
  workload: Pick<Workload, "goal" | "peers">,
  samples: readonly (readonly Pass[])[],
  floors: readonly Pass[] = [],
): Row[] {
  // A cache must not hide a slow first run with the large provider, so that run may be no slower than the peers'.
  const goals: Partial<Record<string, number>> = { ...(workload.peers && { "first validate": 1 }), ...workload.goal };
  return [...(samples[0]?.[0]?.keys() ?? [])].flatMap((phase) => {
    const goal = goals[phase];
    if (goal === undefined) return [];
    const medianOf = (passes: readonly Pass[]): Figure => {
      const taken = passes.flatMap((pass) => pass.get(phase) ?? []);
      return {
        seconds: median(taken.map(({ seconds }) => seconds)),
        megabytes: median(taken.map(({ megabytes }) => megabytes)),
      };
    };
    const figures = samples.map(medianOf);
    const [own = NaN, ...peers] = figures.map(({ seconds }) => seconds);
    const best = Math.min(...peers);
    const speedUp = peers.length > 0 ? best / own : undefined;
    return [
      {
        workload: name,
        phase,
        figures,
        speedUp,
        goal,
        allowedSeconds: best / goal,
        floorSeconds: medianOf(floors).seconds,
      },
    ];
  });
}

export const isShort = ({ speedUp, goal }: Row): boolean => speedUp !== undefined && speedUp < goal;

export function headings(tools: readonly string[]): string[] {
  return [
    "workload",
    "phase",
    ...tools,
    ...(tools.length > 1 ? ["speed-up", "goal", "goal allows", "calls alone"] : []),
  ];
}

export function cells(row: Row): string[] {
  const figures = row.figures.map(({ seconds, megabytes }) => `${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`);
  if (row.speedUp === undefined) return [row.workload, row.phase, ...figures];
  const verdict = [`${row.speedUp.toFixed(1)}×`, `${row.goal}×${isShort(row) ? " (missed)" : ""}`];
  const bounds = [row.allowedSeconds, row.floorSeconds].map((seconds) => `${seconds.toFixed(2)} s`);
  return [row.workload, row.phase, ...figures, ...verdict, ...bounds];
}

export function markdownTable(tools: readonly string[], rows: readonly Row[]): string {
  const head = headings(tools);
  return [head, head.map(() => "---"), ...rows.map(cells)].map((line) => `| ${line.join(" | ")} |`).join("\n");
}
