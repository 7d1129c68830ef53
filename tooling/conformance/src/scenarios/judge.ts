// Deciding whether a played scenario passed. Each function throws at the first step that did not.
import { differences, listed } from "../compare.js";
import type { Observation } from "./play.js";
import type { Seen } from "./verbs.js";

export interface Strictness {
  /** Also compares the parts of a plan's JSON that are not changes. */
  readonly full?: boolean;
  readonly verbose?: boolean;
}

export function compareSteps(
  expected: readonly Seen[],
  actual: readonly Observation[],
  { full, verbose = false }: Strictness = {},
): void {
  const pairs = new Map<string, unknown>();
  const compared = (seen: Seen | undefined): unknown => (full ? seen : { ...seen, full: null });
  actual.forEach(({ step, seen, output }, i) => {
    const found = differences(compared(expected[i]), compared(seen), pairs);
    if (found.length === 0) return;
    const heading = `step ${i + 1}, "${step.line}": ${found.length} difference(s)`;
    throw new Error([heading, ...listed(found, verbose), ...(verbose ? [gist(output)] : [])].join("\n"));
  });
}

/** Where OpenTofu is wrong, the `!` marks alone say what is right. */
export function checkMarks(actual: readonly Observation[]): void {
  actual.forEach(({ step, seen, output }, i) => {
    if ((seen.exit ?? 0) !== (step.fails ? 1 : 0))
      throw new Error(`step ${i + 1}, "${step.line}" exits ${seen.exit}\n${gist(output)}`);
  });
}

/** The diagnostics of a `-json` stream, or the end of plain output. */
export function gist(output: string): string {
  const lines = output.trim().split("\n");
  const diagnostics = lines.filter((line) => line.includes('"diagnostic"'));
  return (diagnostics.length > 0 ? diagnostics : lines.slice(-15))
    .map((line) => `      | ${line.slice(0, 600)}`)
    .join("\n");
}
