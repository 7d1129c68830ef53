import { DiagnosticError, error } from "@yuba/diagnostics";
import { invalidCall } from "./arguments.js";
import { encodeRootsPlan } from "./file.js";
import type { Fleet } from "./fleet.js";
import type { RootsProposal } from "./model.js";
import { total } from "./total.js";
import { traceAcross } from "./why.js";

type Parts = Pick<RootsProposal, "mode" | "roots" | "errored" | "gaps" | "diagnostics">;

const made = new WeakSet<RootsProposal>();

export function propose(fleet: Fleet, parts: Parts): RootsProposal {
  const { roots, errored, gaps } = parts;
  const proposals = roots.map(({ proposal }) => proposal);
  const proposal: RootsProposal = {
    ...parts,
    summary: total(
      { add: 0, change: 0, remove: 0, import: 0, forget: 0 },
      proposals.map(({ summary }) => summary),
    ),
    hasChanges: proposals.some(({ hasChanges }) => hasChanges),
    applyable: !errored && proposals.some(({ applyable }) => applyable),
    async json() {
      // Each root's document stays text, since parsing it would round its numbers.
      const documents: string[] = [];
      for (const { name, proposal: own } of roots) documents.push(`${JSON.stringify(name)}:${await own.json()}`);
      const head = JSON.stringify({
        format_version: "1.0",
        errored,
        complete: !errored && gaps.length === 0 && proposals.every(({ plan }) => plan.deferred.length === 0),
        gaps: gaps.map(({ summary, detail }) => ({ summary, detail })),
        reads: Object.fromEntries(roots.map(({ name, reads }) => [name, reads])),
      });
      return `${head.slice(0, -1)},"roots":{${documents.join(",")}}}`;
    },
    why: (address) => traceAcross(roots, address),
    save: async () => encodeRootsPlan(fleet, whole(proposal)),
  };
  made.add(proposal);
  return proposal;
}

/** Refuses a plan that cannot be applied. */
export function whole(proposal: RootsProposal): RootsProposal {
  if (!made.has(proposal)) throw invalidCall("A proposal must come from Roots.plan or Roots.loadPlan.");
  if (!proposal.errored) return proposal;
  throw new DiagnosticError(
    error("The plan is incomplete", "Some root could not be planned. Mend the errors and plan again."),
  );
}
