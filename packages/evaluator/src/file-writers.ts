import type { Declaration, ResourceDeclaration } from "./blueprint/declarations.js";
import type { FileReadings } from "./file-readings.js";

function mayReadFiles(declaration: Declaration): boolean | undefined {
  if (declaration.kind !== "resource") return declaration.uses.readsFiles;
  return declaration.resource.mode === "data" || declaration.uses.readsFiles || declaration.repetitionUses.readsFiles;
}

/**
 * A data source may write files while planning, as by unpacking an archive. A value waits only for the instances that
 * it comes from, but what reads files must wait as in OpenTofu: for every data source that its block depends on.
 */
export class FileWriters {
  /** When the last data source that a declaration is or depends on finished; zero if there is none. */
  readonly #finished = new Map<Declaration, Promise<number>>();

  constructor(
    private readonly readings: FileReadings,
    private readonly readEveryInstance: (dataSource: ResourceDeclaration) => Promise<void>,
  ) {}

  /** Answers whether there were any to wait for. */
  async waitFor(reader: Declaration): Promise<boolean> {
    const last = mayReadFiles(reader) ? await this.#lastBefore(reader) : 0;
    this.readings.renewAfter(last);
    return last > 0;
  }

  async #lastBefore({ needs }: Declaration): Promise<number> {
    const finished = await Promise.all(needs.map((need) => this.#lastOf(need)));
    return finished.reduce((last, one) => Math.max(last, one), 0);
  }

  #lastOf(declaration: Declaration): Promise<number> {
    const compute = async (): Promise<number> => {
      const before = await this.#lastBefore(declaration);
      if (declaration.kind !== "resource" || declaration.resource.mode !== "data") return before;
      await this.readEveryInstance(declaration);
      return this.readings.finish();
    };
    // It starts from an empty stack, as a chain may be thousands long.
    const finished = this.#finished.get(declaration) ?? Promise.resolve().then(compute);
    this.#finished.set(declaration, finished);
    return finished;
  }
}
