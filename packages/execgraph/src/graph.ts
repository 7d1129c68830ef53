/** The kinds of thing that one operation can hand to another. */
export type ResultKind = "providerConfig" | "provider" | "desired" | "object" | "plan" | "lease";

interface Signature {
  /** In the order of the saved form. */
  readonly operands: Readonly<Record<string, ResultKind>>;
  /** The last operand, if it may be left out. */
  readonly optional?: string;
  readonly result?: ResultKind;
  /** It releases something, so it runs even when what it waits for has failed. */
  readonly cleanup?: boolean;
}

/** What each kind of operation takes and gives. The types of the builder and the runner are derived from it. */
export const SIGNATURES = {
  providerConfig: { operands: {}, result: "providerConfig" },
  openProvider: { operands: { config: "providerConfig" }, result: "provider" },
  closeProvider: { operands: { provider: "provider" }, cleanup: true },
  desired: { operands: {}, result: "desired" },
  prior: { operands: {}, result: "object" },
  precondition: { operands: { desired: "desired" } },
  finalPlan: {
    operands: { provider: "provider", desired: "desired", prior: "object" },
    optional: "prior",
    result: "plan",
  },
  /** Names the place that an object will take when its replacement exists. Until then it stays the current one. */
  depose: { operands: { prior: "object" }, result: "object" },
  create: {
    operands: { provider: "provider", plan: "plan", replaced: "object" },
    optional: "replaced",
    result: "object",
  },
  update: { operands: { provider: "provider", plan: "plan" }, result: "object" },
  delete: { operands: { provider: "provider", object: "object" } },
  forget: { operands: {} },
  read: { operands: { provider: "provider", desired: "desired" }, result: "object" },
  openEphemeral: { operands: { provider: "provider", desired: "desired" }, result: "lease" },
  ephemeralState: { operands: { lease: "lease" }, result: "object" },
  closeEphemeral: { operands: { lease: "lease" }, cleanup: true },
  provision: { operands: { desired: "desired", object: "object" }, result: "object" },
  provisionDestroy: { operands: { object: "object" }, result: "object" },
  postcondition: { operands: { desired: "desired", object: "object" } },
  /** Runs an action. Its subject is the name of one of the plan's invocations. */
  invoke: { operands: { provider: "provider" } },
  check: { operands: {} },
  output: { operands: {} },
  removeOutput: { operands: {} },
  join: { operands: {} },
} as const satisfies Record<string, Signature>;

type Signatures = typeof SIGNATURES;

/** What an operation does. */
export type OperationKind = keyof Signatures;

export function signatureOf(kind: OperationKind): Signature {
  return SIGNATURES[kind];
}

/** The kind of result that an operation gives; `undefined` if it gives none. */
export type ResultOf<K extends OperationKind> = Signatures[K] extends { result: infer R } ? R : undefined;

type Named<K extends OperationKind> = Signatures[K]["operands"];
type Optional<K extends OperationKind> = Signatures[K] extends { optional: infer Name } ? Name : never;

/** An operation's operands by name, each being what `As` has for its kind of result. */
export type Operands<K extends OperationKind, As extends Record<ResultKind, unknown>> = {
  readonly [Name in Exclude<keyof Named<K>, Optional<K>>]: As[Named<K>[Name] & ResultKind];
} & { readonly [Name in keyof Named<K> & Optional<K>]?: As[Named<K>[Name] & ResultKind] };

/** An operation names what it works on and holds no value, so a graph never holds a secret. */
export type Operation = {
  [K in OperationKind]: {
    readonly kind: K;
    /** The address of an instance, a provider or a check, or an output's name. A join may have none. */
    readonly subject: string;
    /** The key of the deposed object, when it is one that an earlier run left. */
    readonly deposed?: string;
    /** The earlier operations whose results it takes, by index. */
    readonly operands: Operands<K, Record<ResultKind, number>>;
    /** The earlier operations that it only waits for. */
    readonly after: readonly number[];
  };
}[OperationKind];

/** Each operation refers only to earlier ones, so a graph cannot hold a cycle. */
export interface ExecutionGraph {
  readonly operations: readonly Operation[];
}

/** Shared, since most operations take nothing. */
export const NO_OPERANDS: Record<string, never> = {};

/** The same operands, with each one exchanged for something else. */
export function mapOperands<From, To>(
  operands: Readonly<Record<string, From | undefined>>,
  exchange: (operand: From) => To,
): Record<string, To> {
  if (operands === NO_OPERANDS) return NO_OPERANDS;
  const mapped: Record<string, To> = {};
  for (const name in operands) if (operands[name] !== undefined) mapped[name] = exchange(operands[name]);
  return mapped;
}

/** The indexes of all that an operation waits for, its operands included. */
export function inputsOf({ operands, after }: Operation): readonly number[] {
  return operands === NO_OPERANDS ? after : Object.values<number>(operands).concat(after);
}
