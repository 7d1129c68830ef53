import type { NamedValue } from "@yuba/evaluator";
import type { OutputChange } from "@yuba/plans";
import type { StoredOutput } from "@yuba/state";
import {
  compareStrings,
  containsMark,
  equals,
  nullValue,
  removeMarks,
  unknownAsNull,
  unmarkDeep,
  type Value,
} from "@yuba/values";
import type { Scope } from "../scope.js";

export interface PlannedOutputs {
  readonly changes: readonly OutputChange[];
  /** For the prior state: an output that is already known takes its new value at once. */
  readonly refreshed: ReadonlyMap<string, StoredOutput>;
}

export function decideOutputs(
  { inputs, options, selection, purpose }: Scope,
  named: readonly NamedValue[],
  stored: ReadonlyMap<string, StoredOutput>,
): PlannedOutputs {
  const changes: OutputChange[] = [];
  const refreshed = new Map(stored);
  for (const { declaration, value: marked, after } of named) {
    if (declaration.kind !== "output" || declaration.module.parent || after.deferred) continue;
    const { name, sensitive, deprecated } = declaration.output;
    const [old, value] = [stored.get(name), unmarkDeep(marked)];
    const next = { value, sensitive, deprecated };
    changes.push({
      name,
      action: actionFor(old, next),
      before: old?.value ?? nullValue(),
      after: value,
      sensitive: sensitive || Boolean(old?.sensitive),
    });
    if (value.kind === "null") refreshed.delete(name);
    else if (value.whollyKnown) refreshed.set(name, next);
    // The import command stores this state as it is, and no apply follows.
    else if (options.adopt) refreshed.set(name, { ...next, value: unknownAsNull(value) });
  }
  for (const [name, { value, sensitive }] of selection.partial ? [] : stored) {
    if (purpose !== "destroy" && inputs.blueprint.root.outputs.has(name)) continue;
    changes.push({ name, action: "delete", before: value, after: nullValue(), sensitive });
  }
  return { changes: changes.sort((a, b) => compareStrings(a.name, b.name)), refreshed };
}

/** The outputs of called modules that applying must not compute again. A deprecation is added again where one is used. */
export function knownModuleOutputs(named: readonly NamedValue[]): Map<string, Value> {
  const known = new Map<string, Value>();
  for (const { declaration, module, address, value } of named) {
    if (declaration.kind === "output" && module.length > 0 && value.whollyKnown && !containsMark(value, "ephemeral"))
      known.set(
        address,
        removeMarks(value, (mark) => mark !== "sensitive"),
      );
  }
  return known;
}

function actionFor(old: StoredOutput | undefined, next: StoredOutput): OutputChange["action"] {
  const sameNote = (old?.deprecated ?? "") === (next.deprecated ?? "");
  if (next.value.kind === "null" && (old?.value.kind ?? "null") === "null" && sameNote) return "no-op";
  if (!old) return "create";
  return sameNote && old.sensitive === next.sensitive && isEqual(old.value, next.value) ? "no-op" : "update";
}

function isEqual(a: Value, b: Value): boolean {
  const result = b.whollyKnown && equals(a, b);
  return result && result.kind === "bool" && result.value;
}
