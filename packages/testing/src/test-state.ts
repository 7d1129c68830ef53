import { BUILTIN_PROVIDER, formatAddress } from "@yuba/addresses";
import { diagnosticsOf, warningOf, type Diagnostic } from "@yuba/diagnostics";
import type { Engine, Sandbox, SandboxOptions, TestInputs } from "@yuba/engine";
import { emptyState, type State, type StoredInstance } from "@yuba/state";
import { openWorkingState, type WorkingState } from "./storage.js";
import { StandIns, type Subject } from "./subject.js";

export interface Planned {
  /** Absent if planning got nowhere. */
  readonly sandbox: Sandbox | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** Applies the plan, and keeps whatever comes of it. */
  apply(): Promise<readonly Diagnostic[]>;
}

/** The state that one module has within one test file. */
export class TestState {
  state: State = emptyState;
  /** The last run that applied to it. Its variables and providers serve the clean-up. */
  last: Subject | undefined;
  /** What exists at this moment, even in the middle of an apply. */
  live = new Map<string, StoredInstance>();
  /** What is being created at this moment. */
  readonly pending = new Set<string>();
  /** What a real provider made and no real provider has deleted. A mock can drop these from the state, but no more. */
  readonly real = new Map<string, StoredInstance>();
  readonly #engine: Engine;
  readonly #inputs: TestInputs;
  #working: WorkingState | undefined;

  constructor(engine: Engine, inputs: TestInputs) {
    this.#engine = engine;
    this.#inputs = inputs;
  }

  /** Plans a subject against this state. */
  async plan(subject: Subject, options: Pick<SandboxOptions, "plan" | "validate">): Promise<Planned> {
    const { configuration, variables } = subject;
    const standIns = new StandIns(subject);
    const request = { ...options, configuration, variables: variables.given, state: this.state, standIns };
    const { value: sandbox, diagnostics } = await this.#engine.sandbox(request);
    return { sandbox, diagnostics, apply: () => this.#apply(subject, sandbox!, standIns.served) };
  }

  /** `mocked` comes to hold the instances that no real provider handles in this apply. */
  async #apply(subject: Subject, sandbox: Sandbox, mocked: ReadonlySet<string>): Promise<readonly Diagnostic[]> {
    const { session } = (this.#working ??= await openWorkingState(this.#inputs));
    this.last = subject;
    const { value, diagnostics } = await sandbox.apply({
      begin: (base) => {
        // The refresh may have found some of them gone.
        for (const name of this.live.keys()) if (!base.instances.has(name)) this.real.delete(name);
        return session.begin(base);
      },
      intend: async (intent) => {
        await session.intend(intent);
        if (intent.action === "create") this.pending.add(formatAddress(intent.address));
      },
      record: (address, instance, settles) => {
        const name = formatAddress(address);
        const isReal =
          !mocked.has(name) && address.mode === "managed" && instance?.provider.source !== BUILTIN_PROVIDER;
        if (settles) this.pending.delete(name);
        for (const objects of isReal ? [this.live, this.real] : [this.live]) {
          if (instance) objects.set(name, instance);
          else objects.delete(name);
        }
        return session.record(address, instance, settles);
      },
    });
    const state = value?.state ?? { ...this.state, instances: this.live };
    [this.state, this.live] = [state, new Map(state.instances)];
    const detail = `No answer came when these were created. Look for them, and delete them yourself:${[...this.pending].map((name) => `\n  - ${name}`).join("")}`;
    const doubts = this.pending.size > 0 ? [warningOf("in-doubt", "Objects may have been left behind", detail)] : [];
    this.pending.clear();
    const unsaved = await session.save(state).then(() => [], diagnosticsOf);
    return [...diagnostics, ...doubts, ...unsaved];
  }

  /** With `keep`, the working copy stays on disk for the next test run to find. */
  async close(keep: boolean): Promise<void> {
    await this.#working?.close(keep);
  }
}
