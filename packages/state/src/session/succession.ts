import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { sameState } from "../format/compare.js";
import type { Snapshot } from "../model.js";

function objection(stored: Snapshot, incoming: Snapshot): string | undefined {
  // There is nothing to lose in an empty state, and nothing to compare in one from before lineages.
  if (stored.state.instances.size + stored.state.outputs.size === 0) return undefined;
  if (!stored.lineage || !incoming.lineage) return undefined;
  if (stored.lineage !== incoming.lineage) {
    return `Its lineage is "${incoming.lineage}", and that of the stored state is "${stored.lineage}": they are unrelated.`;
  }
  if (incoming.serial < stored.serial) {
    return `Its serial is ${incoming.serial}, and that of the stored state is ${stored.serial}: it is older.`;
  }
  if (incoming.serial > stored.serial || sameState(stored.state, incoming.state)) return undefined;
  return `It differs from the stored state, but has the same serial, ${stored.serial}.`;
}

/** Refuses a state from elsewhere that does not follow from the stored one. */
export function checkSuccession(stored: Snapshot | undefined, incoming: Snapshot): void {
  const reason = stored && objection(stored, incoming);
  if (!reason) return;
  const detail = `${reason} To overwrite the stored state all the same, use -force.`;
  throw new DiagnosticError(errorOf("state-conflict", "This state cannot replace the stored one", detail));
}
