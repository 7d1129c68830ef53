import { walk } from "@yuba/dag";
import { inputsOf, signatureOf, type ExecutionGraph, type Operation } from "./graph.js";

/** What each kind of result is. The runner only passes them along. */
export interface ResultTypes {
  readonly providerConfig: object;
  readonly provider: object;
  readonly desired: object;
  readonly object: object;
  readonly plan: object;
  readonly lease: object;
}

/** The operation being run. Serving lower indexes first finishes one instance before starting on many. */
export interface Site {
  readonly subject: string;
  readonly deposed?: string;
  readonly index: number;
}

/** `undefined` or `false` says that the operation failed, and that the implementation has reported why. */
type Outcome<T = true> = T | undefined | false | Promise<T | undefined | false>;

/** Every effect of a graph. A failure stops only what depends on it; the two closing operations run regardless. */
export interface Operations<R extends ResultTypes> {
  providerConfig(site: Site): Outcome<R["providerConfig"]>;
  openProvider(site: Site, config: R["providerConfig"]): Outcome<R["provider"]>;
  closeProvider(site: Site, provider: R["provider"]): Outcome;
  desired(site: Site): Outcome<R["desired"]>;
  prior(site: Site): Outcome<R["object"]>;
  precondition(site: Site, desired: R["desired"]): Outcome;
  finalPlan(site: Site, provider: R["provider"], desired: R["desired"], prior?: R["object"]): Outcome<R["plan"]>;
  /** Names the place that an object will take when its replacement exists. Until then it stays the current one. */
  depose(site: Site, prior: R["object"]): Outcome<R["object"]>;
  create(site: Site, provider: R["provider"], plan: R["plan"], replaced?: R["object"]): Outcome<R["object"]>;
  update(site: Site, provider: R["provider"], plan: R["plan"]): Outcome<R["object"]>;
  delete(site: Site, provider: R["provider"], object: R["object"]): Outcome;
  forget(site: Site): Outcome;
  read(site: Site, provider: R["provider"], desired: R["desired"]): Outcome<R["object"]>;
  openEphemeral(site: Site, provider: R["provider"], desired: R["desired"]): Outcome<R["lease"]>;
  ephemeralState(site: Site, lease: R["lease"]): Outcome<R["object"]>;
  closeEphemeral(site: Site, lease: R["lease"]): Outcome;
  provision(site: Site, desired: R["desired"], object: R["object"]): Outcome<R["object"]>;
  provisionDestroy(site: Site, object: R["object"]): Outcome<R["object"]>;
  postcondition(site: Site, desired: R["desired"], object: R["object"]): Outcome;
  check(site: Site): Outcome;
  output(site: Site): Outcome;
  removeOutput(site: Site): Outcome;
}

export interface RunOptions {
  /** Once it aborts, only the closing operations start. */
  readonly signal?: AbortSignal;
  /** How many operations may be under way. By default there is no limit here, and `Operations` bounds its slow parts. */
  readonly concurrency?: number;
  /** Takes what an operation throws, which then counts as failed. Without it, the run rejects at its end. */
  readonly onError?: (error: unknown, operation: Operation) => void;
}

type Method = (site: Site, ...operands: unknown[]) => Outcome<unknown>;

/** Runs each operation when its inputs are ready. Answers whether every one of them succeeded. */
export async function runGraph<R extends ResultTypes>(
  { operations }: ExecutionGraph,
  effects: Operations<R>,
  { signal, concurrency, onError }: RunOptions = {},
): Promise<boolean> {
  const results = new Array<unknown>(operations.length).fill(undefined);
  // A result is dropped once its last taker has it, so that memory follows the work in flight.
  const takers = new Uint32Array(operations.length);
  for (const { operands } of operations) for (const operand of operands) takers[operand]!++;
  const take = (operand: number): unknown => {
    const result = results[operand];
    if (--takers[operand]! === 0) results[operand] = undefined;
    return result;
  };
  let succeeded = 0;

  const visit = (index: number, blocked: boolean): boolean | Promise<boolean> => {
    const operation = operations[index]!;
    const { kind, subject, deposed } = operation;
    const operands = operation.operands.map(take);
    if (signatureOf(kind).cleanup ? !operands.every(Boolean) : blocked || signal?.aborted) return false;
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
      const outcome = (effects[kind] as Method)({ subject, deposed, index }, ...operands);
      return outcome instanceof Promise ? outcome.then(keep, fail) : keep(outcome);
    } catch (error) {
      return fail(error);
    }
  };

  await walk([...operations.keys()], (index) => inputsOf(operations[index]!), visit, { concurrency });
  return succeeded === operations.length;
}
