import { inputsOf, type ExecutionGraph, type OperationKind } from "@yuba/execgraph";
import type { Task } from "./view.js";

/** The operations that a person counts, by the action of the task that does each. */
const COUNTED: Readonly<Partial<Record<OperationKind, Task["action"]>>> = {
  create: "create",
  update: "update",
  delete: "delete",
  forget: "forget",
  read: "read",
};

/** These are not counted, but take long enough for what comes after them to be seen waiting. */
const PROVISIONING = new Set<OperationKind>(["provision", "provisionDestroy"]);

/**
 * Follows an execution graph from the outside, through the tasks that start and end. An operation that has no task is
 * taken to be over once its inputs are. Every operation and edge is visited once in a whole run.
 */
export class Countdown {
  total = 0;
  done = 0;
  failed = 0;
  /** Those that cannot run, because something before them failed. */
  skipped = 0;
  /** Those that wait for nothing but a free slot, in the order in which they came to. */
  readonly ready = new Set<number>();
  readonly #graph: ExecutionGraph;
  readonly #users: number[][];
  readonly #missing: Int32Array;
  readonly #settled: Uint8Array;
  /** For each operation, how many counted ones come after it. Each of those is credited to one input only. */
  readonly #weights: Int32Array;
  readonly #unstarted = new Map<string, number[]>();
  readonly #running = new Map<Task, number>();
  /** How many of the counted ones are running. */
  #started = 0;

  constructor(graph: ExecutionGraph) {
    const { operations } = (this.#graph = graph);
    this.#users = operations.map(() => []);
    this.#missing = new Int32Array(operations.length);
    this.#settled = new Uint8Array(operations.length);
    this.#weights = new Int32Array(operations.length);
    const depths = new Int32Array(operations.length);
    const deepest = new Int32Array(operations.length).fill(-1);
    operations.forEach((operation, index) => {
      const { kind, subject } = operation;
      for (const input of inputsOf(operation)) {
        this.#users[input]!.push(index);
        this.#missing[index]!++;
        if (depths[input]! >= depths[index]!) [depths[index], deepest[index]] = [depths[input]!, input];
      }
      const action = PROVISIONING.has(kind) ? "provision" : COUNTED[kind];
      if (!action) return;
      if (COUNTED[kind]) this.total++;
      depths[index]!++;
      const key = `${action} ${subject}`;
      this.#unstarted.set(key, [...(this.#unstarted.get(key) ?? []), index]);
    });
    for (let index = operations.length - 1; index >= 0; index--) {
      if (deepest[index]! >= 0)
        this.#weights[deepest[index]!]! += this.#weights[index]! + (this.#isCounted(index) ? 1 : 0);
    }
    this.#release(operations.flatMap((_, index) => (this.#missing[index] === 0 ? index : [])));
  }

  /** Those that wait for another operation. */
  get blocked(): number {
    return this.total - this.done - this.failed - this.skipped - this.ready.size - this.#started;
  }

  #isCounted(index: number): boolean {
    return this.#graph.operations[index]!.kind in COUNTED;
  }

  subject(index: number): string {
    return this.#graph.operations[index]!.subject;
  }

  start(task: Task, subject: string): void {
    const candidates = this.#unstarted.get(`${task.action} ${subject}`) ?? [];
    const [index] = candidates.splice(
      Math.max(
        0,
        candidates.findIndex((one) => this.ready.has(one)),
      ),
      1,
    );
    if (index === undefined || this.#settled[index]) return;
    this.ready.delete(index);
    this.#settled[index] = 1;
    this.#running.set(task, index);
    if (this.#isCounted(index)) this.#started++;
  }

  end(task: Task, succeeded: boolean): void {
    const index = this.#running.get(task);
    if (index === undefined) return;
    this.#running.delete(task);
    const counted = this.#isCounted(index);
    if (counted) this.#started--;
    // A provisioner may be allowed to fail.
    if (succeeded || !counted) {
      if (counted) this.done++;
      this.#release(this.#users[index]!.filter((user) => --this.#missing[user]! === 0));
      return;
    }
    this.failed++;
    const stack = this.#users[index]!.slice();
    for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
      if (this.#settled[next]) continue;
      this.#settled[next] = 1;
      if (this.#isCounted(next)) this.skipped++;
      for (const user of this.#users[next]!) stack.push(user);
    }
  }

  /** A lower bound on how many wait for this task. */
  waitingFor(task: Task): number {
    return this.#weights[this.#running.get(task) ?? -1] ?? 0;
  }

  #release(queue: number[]): void {
    for (const index of queue) {
      if (this.#settled[index]) continue;
      if (this.#isCounted(index)) this.ready.add(index);
      else if (PROVISIONING.has(this.#graph.operations[index]!.kind)) continue;
      else for (const user of this.#users[index]!) if (--this.#missing[user]! === 0) queue.push(user);
    }
  }
}
