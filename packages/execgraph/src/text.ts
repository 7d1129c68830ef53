import { reachable, transitiveReduction } from "@yuba/dag";
import { inputsOf, type ExecutionGraph, type Operation, type OperationKind } from "./graph.js";

/** Every operation, one a line: `r4 = create(provider: r1, plan: r3) a.b after r2`. */
export function formatGraph({ operations }: ExecutionGraph): string {
  const names = (indexes: readonly number[]): string => indexes.map((index) => `r${index}`).join(", ");
  const lines = operations.map(({ kind, subject, deposed, operands, after }, index) =>
    [
      `r${index} = ${kind}(${Object.entries(operands)
        .map(([name, operand]) => `${name}: r${operand}`)
        .join(", ")})`,
      subject,
      deposed && `(deposed ${deposed})`,
      after.length > 0 && `after ${names(after)}`,
    ]
      .filter(Boolean)
      .join(" "),
  );
  return lines.join("\n");
}

const VERBS: Partial<Record<OperationKind, string>> = {
  openEphemeral: "open",
  closeEphemeral: "close",
  openProvider: "open",
  closeProvider: "close",
};

/** An operation in a few words: `delete a.b (deposed)`. */
export function describeOperation({ operations }: ExecutionGraph, index: number): string {
  const { kind, subject, deposed, operands } = operations[index]!;
  const replaced = kind === "delete" && operations[operands.object]!.kind === "depose";
  return `${VERBS[kind] ?? kind} ${subject}${deposed ? ` (deposed ${deposed})` : replaced ? " (deposed)" : ""}`;
}

const EFFECTS = new Set<OperationKind>([
  "create",
  "update",
  "delete",
  "forget",
  "read",
  "invoke",
  "openEphemeral",
  "closeEphemeral",
]);

/**
 * Only the operations that touch the world, each with those that it directly follows:
 * `update a.b after create c.d`. With `providers`, opening and closing them count too.
 */
export function formatOrder(
  graph: ExecutionGraph,
  { providers = false }: { readonly providers?: boolean } = {},
): string {
  const { operations } = graph;
  const shown = ({ kind }: Operation): boolean => EFFECTS.has(kind) || (providers && kind in VERBS);
  const throughHidden = (index: number): readonly number[] =>
    shown(operations[index]!) ? [] : inputsOf(operations[index]!);
  const nearest = operations.map((operation) =>
    shown(operation)
      ? [...reachable(inputsOf(operation), throughHidden)].filter((index) => shown(operations[index]!))
      : [],
  );
  const follows = transitiveReduction((index: number) => nearest[index]!);
  const describe = (index: number): string => describeOperation(graph, index);
  const lines = operations.flatMap((operation, index) => {
    if (!shown(operation)) return [];
    const earlier = follows(index).toSorted((a, b) => a - b);
    return earlier.length === 0 ? describe(index) : `${describe(index)} after ${earlier.map(describe).join(", ")}`;
  });
  return lines.join("\n");
}
