import type { Engine, Outcome, RunOptions } from "@yuba/engine";
import type { Snapshot } from "@yuba/state";
import { compareStrings } from "@yuba/values";
import { applySaved, planAndApply } from "./apply.js";
import { APPLY, checked, invalidCall, PLAN, ROOTS, RUN } from "./arguments.js";
import { decodeRootsPlan } from "./file.js";
import { Fleet, type Phase } from "./fleet.js";
import { unknownLinks } from "./gaps.js";
import { findLinks } from "./links.js";
import type {
  RootsApplied,
  RootsApplyOptions,
  RootsInitOptions,
  RootsOptions,
  RootsPlanOptions,
  RootsProposal,
} from "./model.js";
import { planRoots, type LockedRoots } from "./plan.js";
import { propose, whole } from "./proposal.js";
import { outcomeOf } from "./report.js";

/**
 * Many root modules, worked on as one, each through its own engine. No request rejects: what goes wrong is in its
 * outcome, with the name of its root and with paths from the working directory.
 */
export class Roots {
  readonly #options: RootsOptions;

  /** Throws a `DiagnosticError` if the options are not valid. */
  constructor(options: RootsOptions) {
    this.#options = checked(ROOTS, options);
  }

  /** Sets up each root, one after another. */
  init(options: RootsInitOptions = {}): Promise<Outcome<ReadonlyMap<string, void>>> {
    return this.#inEach("init", { parallelism: 1, signal: options.signal }, (engine) => {
      if ("fromModule" in options && options.fromModule !== undefined)
        throw invalidCall("options.fromModule is for one root.");
      return engine.init(options);
    });
  }

  /** Checks each root's configuration by itself. */
  validate(options?: Parameters<Engine["validate"]>[0]): Promise<Outcome<ReadonlyMap<string, void>>> {
    return this.#inEach("validate", {}, (engine) => engine.validate(options));
  }

  /** Each root's stored state, or nothing if it has none. It takes no lock. */
  readStates(): Promise<Outcome<ReadonlyMap<string, Snapshot | undefined>>> {
    return this.#inEach("read", {}, (engine) => engine.readState());
  }

  /** The roots that each one reads, as far as is known without a plan. Each comes after those. */
  graph(): Promise<Outcome<ReadonlyMap<string, readonly string[]>>> {
    return outcomeOf(async (report) => {
      const fleet = new Fleet(this.#options, report);
      const graph = await findLinks(fleet, (await fleet.find()).chosen.keys());
      const unknown = graph.roots.flatMap((root) =>
        [...graph.storesReadBy(root)].flatMap(([address, store]) => (store ? [] : [[root, address] as const])),
      );
      report.add(unknownLinks(unknown));
      return new Map(graph.order().map((root) => [root, graph.reads(root)]));
    });
  }

  /** Works out what would change in every root, and changes nothing. */
  plan(options: RootsPlanOptions = {}): Promise<Outcome<RootsProposal>> {
    return outcomeOf((report) =>
      withLocks(new Fleet(this.#options, report, checked(PLAN, options)), "plan", (locked) =>
        planRoots(locked, new Set(locked.graph.roots), options),
      ),
    );
  }

  /** Plans and applies while every state is locked. `approve` comes between the two. */
  apply(options: RootsApplyOptions = {}): Promise<Outcome<RootsApplied>> {
    return outcomeOf((report) =>
      withLocks(new Fleet(this.#options, report, checked(APPLY, options)), "apply", (locked) =>
        planAndApply(locked, options),
      ),
    );
  }

  /** Reads what `RootsProposal.save` gave, whatever `roots` says. `name` is for messages. */
  loadPlan(bytes: Uint8Array, name = "the plan"): Promise<Outcome<RootsProposal>> {
    return outcomeOf(async (report) => {
      if (!ArrayBuffer.isView(bytes)) throw invalidCall("bytes must be a Uint8Array.");
      const fleet = new Fleet(this.#options, report);
      const contents = await decodeRootsPlan(fleet, bytes, name);
      report.add(contents.gaps);
      return propose(fleet, { ...contents, errored: false, diagnostics: contents.gaps });
    });
  }

  /** Applies a plan that was made earlier. If any root's state or providers have changed since, no root is changed. */
  applyPlan(proposal: RootsProposal, options: RunOptions = {}): Promise<Outcome<RootsApplied>> {
    return outcomeOf(async (report) => {
      const fleet = new Fleet(this.#options, report, checked(RUN, options));
      const roots = whole(proposal).roots.toSorted((a, b) => compareStrings(a.name, b.name));
      for (const part of roots) fleet.declare((await part.proposal.configuration()).module.variables.keys());
      fleet.checkVariables();
      return fleet.holding(
        roots.map((part) => [part.name, part.proposal]),
        (holds) => applySaved(fleet, holds, proposal, options),
      );
    });
  }

  #inEach<T>(
    phase: Phase,
    run: RunOptions,
    request: (engine: Engine) => Promise<Outcome<T>>,
  ): Promise<Outcome<Map<string, T>>> {
    return outcomeOf(async (report) => {
      const fleet = new Fleet(this.#options, report, run);
      const roots = [...(await fleet.find()).chosen.keys()];
      const outcomes = new Map<string, Outcome<T>>();
      await fleet.inTurns(
        phase,
        roots,
        () => [],
        async (root) => outcomes.set(root, await request(fleet.engine(root))).get(root)!.ok,
      );
      const values = new Map<string, T>();
      for (const root of roots) {
        const outcome = outcomes.get(root);
        report.add(outcome?.diagnostics ?? [], root);
        if (outcome?.ok) values.set(root, outcome.value);
      }
      if (!report.failed) fleet.checkVariables();
      return values;
    });
  }
}

async function withLocks<T>(
  fleet: Fleet,
  purpose: "plan" | "apply",
  work: (locked: LockedRoots) => Promise<T>,
): Promise<T | undefined> {
  const { chosen, leftOut } = await fleet.find();
  const graph = await findLinks(fleet, chosen.keys());
  fleet.checkVariables();
  return fleet.holding(
    graph.roots.map((root) => [root, purpose]),
    (holds) => work({ fleet, graph, holds, leftOut }),
  );
}
