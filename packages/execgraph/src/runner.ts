import { walk } from "@yuba/dag";
import { inputsOf, mapOperands, signatureOf } from "./graph.js";
import type { ExecutionGraph, Operands, Operation, OperationKind, ResultKind, ResultOf } from "./graph.js";

/** What each kind of result is. The runner only passes them along. */
export type ResultTypes = Readonly<Record<ResultKind, object>>;

/** The operation being run. Serving lower indexes first finishes one instance before starting on many. */
export interface Site {
  readonly subject: string;
  readonly deposed?: string;
  readonly index: number;
}

/** `undefined` or `false` says that the operation failed, and that the implementation has reported why. */
type Outcome<T> = T | undefined | false | Promise<T | undefined | false>;

/** Every effect of a graph. A failure stops only what depends on it; the two closing operations run regardless. */
export type Operations<R extends ResultTypes> = {
  readonly [K in Exclude<OperationKind, "join">]: (
    site: Site,
    operands: Operands<K, R>,
  ) => Outcome<ResultOf<K> extends ResultKind ? R[ResultOf<K>] : true>;
};

/** How `runGraph` runs. */
export interface RunOptions {
  /** Once it aborts, only the closing operations start. */
  readonly signal?: AbortSignal;
  /** How many operations may be under way. By default there is no limit here, and `Operations` bounds its slow parts. */
  readonly concurrency?: number;
  /** Takes what an operation throws, which then counts as failed. Without it, the run rejects at its end. */
  readonly onError?: (error: unknown, operation: Operation) => void;
}

type Method = (site: Site, operands: object) => Outcome<unknown>;

/** Runs each operation when its inputs are ready. Answers whether every one of them succeeded. */
export async function runGraph<R extends ResultTypes>(
  { operations }: ExecutionGraph,
  effects: Operations<R>,
  { signal, concurrency, onError }: RunOptions = {},
): Promise<boolean> {
  const results = new Array<unknown>(operations.length).fill(undefined);
  // A result is dropped once its last taker has it, so that memory follows the work in flight.
  const takers = new Uint32Array(operations.length);
  for (const { operands } of operations) for (const operand of Object.values<number>(operands)) takers[operand]!++;
  const take = (operand: number): unknown => {
    const result = results[operand];
    if (--takers[operand]! === 0) results[operand] = undefined;
    return result;
  };
  let succeeded = 0;

  const visit = (index: number, blocked: boolean): boolean | Promise<boolean> => {
    const operation = operations[index]!;
    const { kind, subject, deposed } = operation;
    const operands = mapOperands(operation.operands, take);
    if (signatureOf(kind).cleanup ? !Object.values(operands).every(Boolean) : blocked || signal?.aborted) return false;
    const keep = (result: unknown): boolean => {
      if (!result) return false;
      if (takers[index]! > 0) results[index] = result;
      succeeded++;
      return true;
    };
    const fail = (error: unknown): false => {
      if (!onError) throw error;
      onError(error, operation);
      return false;
    };
    if (kind === "join") return keep(true);
    try {
      const outcome = (effects[kind] as Method)({ subject, deposed, index }, operands);
      return outcome instanceof Promise ? outcome.then(keep, fail) : keep(outcome);
    } catch (error) {
      return fail(error);
    }
  };

  await walk([...operations.keys()], (index) => inputsOf(operations[index]!), visit, { concurrency });
  return succeeded === operations.length;
}
