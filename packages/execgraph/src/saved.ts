import { SIGNATURES, signatureOf, type ExecutionGraph, type Operation, type OperationKind } from "./graph.js";

const FORMAT_VERSION = 1;

export class InvalidGraphError extends Error {
  override readonly name = "InvalidGraphError";
}

/** JSON text: a table of constants, and each operation as `[kind, subject, operands, after, deposed?]`. */
export function saveGraph({ operations }: ExecutionGraph): string {
  const constants = new Map<string, number>();
  const constant = (text: string): number => constants.get(text) ?? constants.set(text, constants.size).size - 1;
  const rows = operations.map(({ kind, subject, operands, after, deposed }) => {
    const row = [constant(kind), constant(subject), operands, after];
    return deposed === undefined ? row : [...row, constant(deposed)];
  });
  return JSON.stringify({ version: FORMAT_VERSION, constants: [...constants.keys()], operations: rows });
}

/** Reads what `saveGraph` wrote, and checks that every operand is an earlier result of the right kind. */
export function loadGraph(text: string): ExecutionGraph {
  const { version, constants, operations: rows } = parse(text);
  if (version !== FORMAT_VERSION)
    throw new InvalidGraphError(`its format version is ${version}, not ${FORMAT_VERSION}`);
  if (!Array.isArray(constants) || !Array.isArray(rows)) throw new InvalidGraphError("it has no list of operations");
  const operations: Operation[] = [];
  for (const row of rows as unknown[]) {
    const operation = readRow(row, constants, operations.length);
    if (!operation || !operandsFit(operation, operations)) {
      throw new InvalidGraphError(`operation ${operations.length} is malformed`);
    }
    operations.push(operation);
  }
  return { operations };
}

function parse(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw new InvalidGraphError("it is not JSON");
  }
}

function readRow(row: unknown, constants: readonly unknown[], index: number): Operation | undefined {
  if (!Array.isArray(row)) return undefined;
  const [kind, subject, deposed] = [constants[row[0]], constants[row[1]], constants[row[4]]];
  const earlier = (list: unknown): list is number[] =>
    Array.isArray(list) && list.every((item) => Number.isInteger(item) && item >= 0 && item < index);
  if (typeof kind !== "string" || !Object.hasOwn(SIGNATURES, kind) || typeof subject !== "string") return undefined;
  if (!earlier(row[2]) || !earlier(row[3]) || row.length > 4 !== (typeof deposed === "string")) return undefined;
  const operation = { kind: kind as OperationKind, subject, operands: row[2], after: row[3] };
  return typeof deposed === "string" ? { ...operation, deposed } : operation;
}

function operandsFit({ kind, operands }: Operation, earlier: readonly Operation[]): boolean {
  const { operands: wanted, optional = 0 } = signatureOf(kind);
  return (
    operands.length >= wanted.length - optional &&
    operands.every((operand, at) => signatureOf(earlier[operand]!.kind).result === wanted[at])
  );
}
