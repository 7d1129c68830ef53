import type { InstanceAddress } from "@yuba/addresses";
import { hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { isMapping, type Value } from "@yuba/values";

/** The attribute by which a person would know an object. It is never a secret. */
export interface Identifier {
  readonly key: string;
  readonly value: string;
}

/** One piece of work on one object. The same `Task` is in each of its events. */
export interface Task {
  readonly action:
    | "plan"
    | "refresh"
    | "import"
    | "read"
    | "create"
    | "update"
    | "delete"
    | "forget"
    | "open"
    | "renew"
    | "close"
    | "provision";
  readonly phase: "plan" | "apply";
  readonly address: InstanceAddress;
  readonly deposed?: string;
  /** The object's id before the work, or the id being imported. */
  readonly id?: Identifier;
  /** The provisioner's type, for "provision". */
  readonly provisioner?: string;
}

/** The start, the output or the end of a task. */
export type ProgressEvent =
  | { readonly type: "start"; readonly task: Task }
  /** When a change is complete, its result is already safe in the journal. */
  | { readonly type: "complete"; readonly task: Task; readonly milliseconds: number; readonly id?: Identifier }
  | { readonly type: "failed"; readonly task: Task; readonly milliseconds: number }
  /** A line that a provisioner printed. */
  | { readonly type: "output"; readonly task: Task; readonly line: string }
  /** An ephemeral resource that cannot be opened until the plan is applied. */
  | {
      readonly type: "postponed";
      readonly task: Task;
      readonly reason: "unknown configuration" | "pending dependencies";
    };

/** Hears each event as it happens. */
export type ProgressListener = (event: ProgressEvent) => void;

/** An object's `id` or else its `name`, unless that is secret. */
export function identifierOf(object: Value | undefined): Identifier | undefined {
  if (!object || !isMapping(object) || object.marks.length > 0) return undefined;
  for (const key of ["id", "name"]) {
    const found = object.entries.get(key);
    if (found?.kind === "string" && !found.containsMarks) return { key, value: found.value };
  }
  return undefined;
}

/** A task under way. Making one announces its start. */
export class Activity {
  readonly task: Task;
  readonly #listener: ProgressListener | undefined;
  readonly #began = performance.now();

  constructor(listener: ProgressListener | undefined, task: Task) {
    this.task = task;
    this.#listener = listener;
    listener?.({ type: "start", task });
  }

  /** Announces work that ends with its own answer. */
  static async around<T extends { readonly diagnostics: readonly Diagnostic[] }>(
    listener: ProgressListener | undefined,
    task: Task,
    work: () => Promise<T>,
    objectOf?: (answer: T) => Value | undefined,
  ): Promise<T> {
    const activity = new Activity(listener, task);
    const answer = await work();
    activity.end(!hasErrors(answer.diagnostics), objectOf?.(answer));
    return answer;
  }

  print(line: string): void {
    this.#listener?.({ type: "output", task: this.task, line });
  }

  end(succeeded: boolean, object?: Value): void {
    if (!this.#listener) return;
    const [task, milliseconds] = [this.task, performance.now() - this.#began];
    this.#listener(
      succeeded
        ? { type: "complete", task, milliseconds, id: identifierOf(object) }
        : { type: "failed", task, milliseconds },
    );
  }
}
