import { inputsOf, type ExecutionGraph, type Operation, type OperationKind } from "@yuba/execgraph";
import { printable } from "@yuba/render";
import { condense, type Condensed, type Described } from "./condense.js";
import type { Kind } from "./page-data.js";
import { objectName } from "./rows.js";

/** The operations that touch the world or the state. The others only prepare or check them. */
const SHOWN: Partial<Record<OperationKind, readonly [note: string, kind?: Kind]>> = {
  create: ["create", "create"],
  update: ["update", "update"],
  delete: ["destroy", "delete"],
  forget: ["forget", "forget"],
  invoke: ["invoke", "invoke"],
  read: ["read", "read"],
  provision: ["run provisioners", "create"],
  provisionDestroy: ["run destroy provisioners", "delete"],
  openEphemeral: ["open"],
  closeEphemeral: ["close"],
  output: ["record", "output"],
  removeOutput: ["remove", "output"],
};

function nameOf({ kind, subject, deposed }: Operation): string {
  return kind === "output" || kind === "removeOutput" ? `output.${subject}` : objectName(subject, deposed);
}

/** The order of applying. `indexes` gives each entry's first operation. */
export function executionGraph(
  { operations }: ExecutionGraph,
  entries: ReadonlyMap<string, number>,
): Condensed<number> {
  const describe = (index: number): Described => {
    const operation = operations[index]!;
    const [note, kind] = SHOWN[operation.kind] ?? [];
    if (note === undefined) return { shown: false, label: "barrier", note: "waits for all" };
    const entry = entries.get(nameOf(operation));
    return {
      shown: true,
      label: printable(nameOf(operation)),
      note,
      entry,
      kind: entry === undefined ? undefined : kind,
    };
  };
  const inputs = (index: number): readonly number[] => inputsOf(operations[index]!);
  const { nodes } = condense(operations.keys(), inputs, describe);
  const indexes = new Map<number, number>();
  nodes.forEach(({ entry }, index) => {
    if (entry !== undefined && !indexes.has(entry)) indexes.set(entry, index);
  });
  return { nodes, indexes };
}
