import { setMaxListeners } from "node:events";
import { isAbsolute, relative, resolve, sep } from "node:path";
import type { VariableSource } from "@yuba/config";
import { Limiter, walk, type Edges } from "@yuba/dag";
import { DiagnosticError, didYouMean, error, errorOf } from "@yuba/diagnostics";
import { Commons, Engine, type EngineOptions, type HeldState, type HoldOptions, type RemoteRead } from "@yuba/engine";
import type { RunOptions } from "@yuba/engine";
import { findRoots, type Found } from "./find.js";
import type { RootsEvent, RootsOptions } from "./model.js";
import { listOf, type Report } from "./report.js";

export type Phase = Extract<RootsEvent, { phase: string }>["phase"];
type Foresee = (root: string, read: RemoteRead) => ReturnType<NonNullable<EngineOptions["foresee"]>>;

export type Holds = ReadonlyMap<string, HeldState>;

/** The engines of one request, one for each root. */
export class Fleet {
  readonly report: Report;
  /** Answers for every `terraform_remote_state`. Each phase sets its own. */
  foresee: Foresee = () => undefined;
  readonly #options: RootsOptions;
  readonly #run: RunOptions;
  readonly #commons = new Commons();
  readonly #engines = new Map<string, Engine>();
  readonly #questions = new Limiter(1);

  constructor(options: RootsOptions, report: Report, run: RunOptions = {}) {
    this.#options = options;
    this.report = report;
    this.#run = run;
    // Every root that is at work listens to it.
    if (run.signal) setMaxListeners(0, run.signal);
  }

  emit(event: RootsEvent): void {
    (async () => this.#options.onEvent?.(event))().catch(() => {});
  }

  engine(root: string): Engine {
    const { askVariable, onEvent } = this.#options;
    const engine =
      this.#engines.get(root) ??
      this.bystander(root, {
        askVariable: askVariable && ((variable) => this.#questions.run(() => askVariable(variable, root))),
        onEvent: onEvent && ((event) => this.emit({ type: "engine", root, event })),
        foresee: (read) => this.foresee(root, read),
      });
    this.#engines.set(root, engine);
    return engine;
  }

  /** An engine that asks nothing and tells nothing, for a folder that is only looked at. */
  bystander(folder: string, more: Partial<EngineOptions> = {}): Engine {
    const { directory: top, roots: _, variableSources, ...shared } = this.#options;
    const directory = resolve(top, folder);
    const seenFromRoot = (source: VariableSource): VariableSource =>
      source.kind !== "file" || isAbsolute(source.filename)
        ? source
        : { ...source, filename: relative(directory, resolve(top, source.filename)).replaceAll(sep, "/") };
    return new Engine({
      ...shared,
      askVariable: undefined,
      onEvent: undefined,
      directory,
      variableSources: variableSources?.map(seenFromRoot),
      commons: this.#commons,
      ...more,
    });
  }

  async find(): Promise<Found> {
    const { directory, roots, env } = this.#options;
    const found = await findRoots(directory, roots, (folder) => this.bystander(folder).module("."));
    const dataDirectories = new Set(
      Array.from(found.chosen.keys(), (root) => resolve(directory, root, env?.TF_DATA_DIR || ".")),
    );
    if (dataDirectories.size < found.chosen.size) {
      const detail =
        "TF_DATA_DIR leads several roots to one folder, where they would take each other's backends. Unset it, or give a folder inside each root.";
      throw new DiagnosticError(error("Roots cannot share a data directory", detail));
    }
    this.declare([...found.chosen.values()].flatMap((module) => [...(module?.variables.keys() ?? [])]));
    return found;
  }

  /** Takes the names of the roots' variables, so that a value goes only to the roots that declare it. */
  declare(names: Iterable<string>): void {
    for (const name of names) this.#commons.variables.add(name);
  }

  checkVariables(): void {
    const { variableSources = [], variables = {} } = this.#options;
    const declared = this.#commons.variables;
    const given = [
      ...variableSources.flatMap((source) => (source.kind === "flag" || source.kind === "value" ? source.name : [])),
      ...Object.keys(variables).filter((name) => variables[name] !== undefined),
    ];
    const strays = given.filter((name) => !declared.has(name));
    if (strays.length === 0) return;
    const detail = (name: string): string =>
      `${JSON.stringify(name)} is given a value, but no root declares such a variable.${didYouMean(name, declared)}`;
    throw new DiagnosticError(strays.map((name) => error("Variable is not declared", detail(name))));
  }

  /** Once every root has been planned. */
  checkLimits(): void {
    const strays = Object.keys(this.#run.providerParallelism ?? {}).filter(
      (name) => !this.#commons.limitedProviders.has(name),
    );
    this.report.add(
      strays.map((name) =>
        error("Unknown provider", `A limit is set for "${name}", but no root uses such a provider.`),
      ),
    );
  }

  /**
   * Gives each root its turn, once those that it waits for have succeeded. Only a root whose turn it is runs providers,
   * so their number is bounded. Gives the roots that had no turn because another failed.
   */
  async inTurns(
    phase: Phase,
    roots: readonly string[],
    waitsFor: Edges<string>,
    work: (root: string) => Promise<boolean>,
  ): Promise<string[]> {
    const { parallelism = 10, signal } = this.#run;
    const [skipped, unbegun] = [[] as string[], [] as string[]];
    let done = 0;
    const visit = async (root: string, blocked: boolean): Promise<boolean> => {
      if (signal?.aborted || blocked) {
        (signal?.aborted ? unbegun : skipped).push(root);
        return false;
      }
      this.emit({ type: "root-started", root, phase, done, total: roots.length });
      const succeeded = await work(root);
      this.emit({ type: "root-finished", root, phase, done: ++done, total: roots.length });
      return succeeded;
    };
    await walk(roots, waitsFor, visit, { concurrency: parallelism });
    if (unbegun.length > 0)
      this.report.add([
        errorOf(
          "interrupted",
          "Interrupted",
          `These roots were not reached:${listOf(unbegun.sort())}Run the command again to do the rest.`,
        ),
      ]);
    return skipped.sort();
  }

  /** Locks every state, in the order given, and holds them all for the length of `work`. */
  async holding<T>(
    purposes: readonly (readonly [root: string, purpose: HoldOptions["purpose"]])[],
    work: (holds: Holds) => Promise<T>,
  ): Promise<T | undefined> {
    const { lock, lockTimeoutMs, signal } = this.#run;
    const holds = new Map<string, HeldState>();
    const rest = async (): Promise<T | undefined> => {
      if (holds.size === purposes.length) return this.report.attempt(() => work(holds));
      const [root, purpose] = purposes[holds.size]!;
      const use = (held: HeldState): Promise<T | undefined> => {
        holds.set(root, held);
        this.report.add(held.diagnostics, root);
        return rest();
      };
      const { value, diagnostics } = await this.engine(root).hold(use, { lock, lockTimeoutMs, signal, purpose });
      this.report.add(diagnostics, root);
      return value;
    };
    return rest();
  }
}
