export type ResultKind = "providerConfig" | "provider" | "desired" | "object" | "plan" | "lease" | "nothing";

interface Signature {
  readonly operands: readonly ResultKind[];
  /** How many of the last operands may be left out. */
  readonly optional?: number;
  readonly result: ResultKind;
  /** It releases something, so it runs even when what it waits for has failed. */
  readonly cleanup?: boolean;
}

export const SIGNATURES = {
  providerConfig: { operands: [], result: "providerConfig" },
  openProvider: { operands: ["providerConfig"], result: "provider" },
  closeProvider: { operands: ["provider"], result: "nothing", cleanup: true },
  desired: { operands: [], result: "desired" },
  prior: { operands: [], result: "object" },
  precondition: { operands: ["desired"], result: "nothing" },
  finalPlan: { operands: ["provider", "desired", "object"], optional: 1, result: "plan" },
  depose: { operands: ["object"], result: "object" },
  create: { operands: ["provider", "plan", "object"], optional: 1, result: "object" },
  update: { operands: ["provider", "plan"], result: "object" },
  delete: { operands: ["provider", "object"], result: "nothing" },
  forget: { operands: [], result: "nothing" },
  read: { operands: ["provider", "desired"], result: "object" },
  openEphemeral: { operands: ["provider", "desired"], result: "lease" },
  ephemeralState: { operands: ["lease"], result: "object" },
  closeEphemeral: { operands: ["lease"], result: "nothing", cleanup: true },
  provision: { operands: ["desired", "object"], result: "object" },
  provisionDestroy: { operands: ["object"], result: "object" },
  postcondition: { operands: ["desired", "object"], result: "nothing" },
  check: { operands: [], result: "nothing" },
  output: { operands: [], result: "nothing" },
  removeOutput: { operands: [], result: "nothing" },
  join: { operands: [], result: "nothing" },
} as const satisfies Record<string, Signature>;

export type OperationKind = keyof typeof SIGNATURES;

export function signatureOf(kind: OperationKind): Signature {
  return SIGNATURES[kind];
}

/** An operation names what it works on and holds no value, so a graph never holds a secret. */
export interface Operation {
  readonly kind: OperationKind;
  /** The address of an instance, a provider or a check, or an output's name. A join may have none. */
  readonly subject: string;
  /** The key of the deposed object, when it is one that an earlier run left. */
  readonly deposed?: string;
  /** The earlier operations whose results it takes, by index. */
  readonly operands: readonly number[];
  /** The earlier operations that it only waits for. */
  readonly after: readonly number[];
}

/** Each operation refers only to earlier ones, so a graph cannot hold a cycle. */
export interface ExecutionGraph {
  readonly operations: readonly Operation[];
}

export function inputsOf({ operands, after }: Operation): readonly number[] {
  return after.length === 0 ? operands : operands.length === 0 ? after : operands.concat(after);
}
