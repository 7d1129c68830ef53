import { atOnce, eachInSteps, mapInSteps, type Steps } from "@yuba/dag";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { NO_OPERANDS, SIGNATURES, signatureOf } from "./graph.js";
import type { ExecutionGraph, Operation, OperationKind } from "./graph.js";

const FORMAT_VERSION = 1;

const invalid = (why: string): DiagnosticError =>
  new DiagnosticError(errorOf("unreadable-plan", "Invalid execution graph", why));

/** JSON text: a table of constants, and each operation as `[kind, subject, operands, after, deposed?]`. */
export function saveGraph(graph: ExecutionGraph): string {
  return atOnce(saveGraphInSteps(graph));
}

/** `saveGraph` for `paced`, from `@yuba/dag`. */
export function* saveGraphInSteps({ operations }: ExecutionGraph): Steps<string> {
  const constants = new Map<string, number>();
  const constant = (text: string): number => constants.get(text) ?? constants.set(text, constants.size).size - 1;
  const rows = yield* mapInSteps(operations, ({ kind, subject, operands, after, deposed }) => {
    const row = [constant(kind), constant(subject), inOrder(kind, operands), after];
    return JSON.stringify(deposed === undefined ? row : [...row, constant(deposed)]);
  });
  return `{"version":${FORMAT_VERSION},"constants":${JSON.stringify([...constants.keys()])},"operations":[${rows.join()}]}`;
}

function inOrder(kind: OperationKind, operands: Readonly<Record<string, number>>): number[] {
  return Object.keys(signatureOf(kind).operands).flatMap((name) => operands[name] ?? []);
}

/** Reads what `saveGraph` wrote. Throws a `DiagnosticError` unless each operand is an earlier result of the right kind. */
export function loadGraph(text: string): ExecutionGraph {
  return atOnce(loadGraphInSteps(text));
}

/** `loadGraph` for `paced`, from `@yuba/dag`. */
export function* loadGraphInSteps(text: string): Steps<ExecutionGraph> {
  const { version, constants, operations: rows } = parse(text);
  if (version !== FORMAT_VERSION) throw invalid(`its format version is ${version}, not ${FORMAT_VERSION}`);
  if (!Array.isArray(constants) || !Array.isArray(rows)) throw invalid("it has no list of operations");
  const operations: Operation[] = [];
  yield* eachInSteps(rows as unknown[], (row) => {
    const operation = readRow(row, constants, operations);
    if (!operation) throw invalid(`operation ${operations.length} is malformed`);
    operations.push(operation);
  });
  return { operations };
}

function parse(text: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw invalid("it is not JSON");
  }
}

function readRow(row: unknown, constants: readonly unknown[], earlier: readonly Operation[]): Operation | undefined {
  if (!Array.isArray(row)) return undefined;
  const [kind, subject, deposed] = [constants[row[0]], constants[row[1]], constants[row[4]]];
  const areEarlier = (list: unknown): list is number[] =>
    Array.isArray(list) && list.every((item) => Number.isInteger(item) && item >= 0 && item < earlier.length);
  if (typeof kind !== "string" || !Object.hasOwn(SIGNATURES, kind) || typeof subject !== "string") return undefined;
  if (!areEarlier(row[2]) || !areEarlier(row[3]) || row.length > 4 !== (typeof deposed === "string")) return undefined;
  const operands = nameOperands(kind as OperationKind, row[2], earlier);
  return operands && ({ kind, subject, operands, after: row[3], ...(row.length > 4 && { deposed }) } as Operation);
}

function nameOperands(
  kind: OperationKind,
  given: readonly number[],
  earlier: readonly Operation[],
): object | undefined {
  const { operands, optional } = signatureOf(kind);
  const wanted = Object.entries(operands);
  const fit =
    given.length <= wanted.length &&
    wanted.every(([name, result], at) =>
      at < given.length ? signatureOf(earlier[given[at]!]!.kind).result === result : name === optional,
    );
  if (!fit) return undefined;
  return given.length === 0 ? NO_OPERANDS : Object.fromEntries(given.map((index, at) => [wanted[at]![0], index]));
}
