import type { Value } from "@yuba/values";
import type { Dependency } from "./dependency.js";

export interface Evaluated {
  /** Absent for a resource instance that neither the plan nor the state has. */
  readonly value: Value | undefined;
  readonly after: Dependency;
}

const STARTED = Promise.resolve();

/** Something computed once. It ends with no result if it, or something that it needs, failed and said why. */
export class Cell<T> {
  result: T | undefined;
  done = false;
  readonly ready: Promise<T | undefined>;

  /** The work starts from an empty stack, so a long chain of cells cannot overflow it. */
  constructor(compute: () => Promise<T | undefined>, onThrow: (thrown: unknown) => undefined) {
    this.ready = STARTED.then(compute).then(
      (result) => this.#settle(result),
      (thrown) => this.#settle(onThrow(thrown)),
    );
  }

  #settle(result: T | undefined): T | undefined {
    this.done = true;
    return (this.result = result);
  }
}
