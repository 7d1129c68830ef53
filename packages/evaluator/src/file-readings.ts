import type { FunctionDefinition } from "@yuba/hcl";
import type { Dependency } from "./dependency.js";

/**
 * Lets instances share what they read from files. A resource may write a file for those that depend on it, so a
 * reading serves only what waits for nothing that has finished since.
 */
export class FileReadings {
  #finished = 0;
  #begun = 0;
  readonly #functions = new Map<FunctionDefinition, FunctionDefinition>();

  /** Notes that the work on an instance is over, and gives its place in the order of finishing. */
  finish(): number {
    return ++this.#finished;
  }

  /** Forgets what was read, unless all of that came after this place in the order of finishing. */
  renewAfter(finished: number): void {
    if (finished <= this.#begun) return;
    this.#functions.clear();
    this.#begun = this.#finished;
  }

  /** The form of a function that suits an expression which waits for `after`. */
  formOf(definition: FunctionDefinition, after: Dependency): FunctionDefinition {
    if (!definition.settled) return definition;
    this.renewAfter(after.finished ?? 0);
    const form = this.#functions.get(definition) ?? definition.settled();
    this.#functions.set(definition, form);
    return form;
  }
}
