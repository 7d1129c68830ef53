import { atOnce, eachInSteps, reachable, topologicalOrderInSteps, type Steps } from "@yuba/dag";
import { mapOperands, NO_OPERANDS } from "./graph.js";
import type { ExecutionGraph, Operands, Operation, OperationKind, ResultKind, ResultOf } from "./graph.js";

/** An operation under construction, which will give a result of kind `R`. */
export interface Step<R = unknown> {
  readonly kind: OperationKind;
  readonly subject: string;
  readonly deposed?: string;
  /** Never set: it lets the compiler tell one kind of step from another. */
  readonly gives?: [R];
}

type StepsByResult = { [R in ResultKind]: Step<R> };

/** A graph, with the strength of the strongest edge that was dropped for it; or the cycles that cannot be broken. */
export type Built =
  { readonly graph: ExecutionGraph; readonly gaveUp?: number } | { readonly cycles: readonly (readonly Step[])[] };

interface Node extends Step {
  readonly operands: Readonly<Record<string, Node | undefined>>;
  after: Node[] | undefined;
  /** The edges of `after` that may be dropped, by position. */
  strengths: Map<number, number> | undefined;
}

const NONE: readonly never[] = [];

function inputs({ operands, after }: Node): readonly Node[] {
  if (operands === NO_OPERANDS) return after ?? NONE;
  const taken = Object.values(operands).filter((operand) => operand !== undefined);
  return after ? taken.concat(after) : taken;
}

/** Takes operations and edges in any order, and puts them in one that runs. */
export class GraphBuilder {
  readonly #nodes: Node[] = [];

  /** Adds an operation. A step of the wrong kind among its operands does not compile. */
  add<K extends OperationKind>(
    kind: K,
    subject: string,
    ...rest: object extends Operands<K, StepsByResult>
      ? [operands?: undefined, deposed?: string]
      : [operands: Operands<K, StepsByResult>, deposed?: string]
  ): Step<ResultOf<K>>;
  add(kind: OperationKind, subject: string, operands: object = NO_OPERANDS, deposed?: string): Step {
    const node = { kind, subject, deposed, operands, after: undefined, strengths: undefined } as Node;
    this.#nodes.push(node);
    return node;
  }

  /** An edge with a strength is a preference: where edges form a cycle, the weakest in it are dropped. */
  order(earlier: Step, later: Step, strength?: number): void {
    const node = later as Node;
    const position = node.after?.length ?? 0;
    if (node.after) node.after.push(earlier as Node);
    else node.after = [earlier as Node];
    if (strength !== undefined) (node.strengths ??= new Map()).set(position, strength);
  }

  /** The graph, without the joins that join nothing or that nothing waits for; or the cycles that cannot be broken. */
  finish(): Built {
    return atOnce(this.finishInSteps());
  }

  /** `finish` for `paced`, from `@yuba/dag`. */
  *finishInSteps(): Steps<Built> {
    const work = this.#nodes.filter(({ kind }) => kind !== "join");
    let gaveUp: number | undefined;
    for (;;) {
      const { order, cycles } = yield* topologicalOrderInSteps(work, inputs);
      if (cycles.length === 0) return { graph: { operations: yield* number(order) }, gaveUp };
      const unbreakable = cycles.filter((cycle) => {
        const strength = weaken(cycle);
        if (strength !== undefined) gaveUp = Math.max(strength, gaveUp ?? strength);
        return strength === undefined;
      });
      if (unbreakable.length > 0) return { cycles: unbreakable };
    }
  }
}

/** Drops the weakest edges that help to hold a cycle together, and gives their strength; nothing if all are firm. */
function weaken(cycle: readonly Node[]): number | undefined {
  const members = new Set(cycle);
  const weak = cycle.flatMap((node) =>
    [...(node.strengths ?? [])]
      .filter(([at]) => members.has(node.after![at]!))
      .map(([at, strength]) => ({ node, at, strength })),
  );
  if (weak.length === 0) return undefined;
  const weakest = weak.reduce((least, { strength }) => Math.min(least, strength), Infinity);
  const doomed = weak.filter(({ strength }) => strength === weakest);
  const taken = doomed.map(({ node, at }) => {
    const earlier = node.after![at]!;
    node.after![at] = NOTHING;
    node.strengths!.delete(at);
    return earlier;
  });
  if (doomed.length * cycle.length > LARGEST_SEARCH) return weakest;
  // Most of those edges were bystanders. Each goes back unless it would close a cycle again.
  const within = (node: Node): readonly Node[] => inputs(node).filter((input) => members.has(input));

  doomed.forEach(({ node, at }, i) => {
    if (reachable([taken[i]!], within).has(node)) return;
    node.after![at] = taken[i]!;
    node.strengths!.set(at, weakest);
  });
  return weakest;
}

/** Beyond this, trying edges one by one would make a huge cycle quadratic, so all the weakest ones stay out. */
const LARGEST_SEARCH = 20_000_000;

const NOTHING: Node = { kind: "join", subject: "", operands: NO_OPERANDS, after: undefined, strengths: undefined };

function* number(order: readonly Node[]): Steps<Operation[]> {
  const operations: Operation[] = [];
  const indexes = new Map<Node, number>();
  yield* eachInSteps(order, (node) => {
    const { kind, subject, deposed } = node;
    const operands = mapOperands(node.operands, (operand) => indexes.get(operand)!);
    const after = node.after ? awaited(node.after, indexes, Object.values(operands)) : NONE;
    if (kind === "join" && after.length === 0) return;
    const operation = { kind, subject, ...(deposed && { deposed }), operands, after } as Operation;
    const passesOn = kind === "join" && after.length === 1 && subject === "";
    indexes.set(node, passesOn ? after[0]! : operations.push(operation) - 1);
  });
  return operations;
}

function awaited(nodes: readonly Node[], indexes: ReadonlyMap<Node, number>, operands: readonly number[]): number[] {
  const found = new Set<number>();
  for (const node of nodes) {
    const index = indexes.get(node);
    if (index !== undefined && !operands.includes(index)) found.add(index);
  }
  return [...found].sort((a, b) => a - b);
}
