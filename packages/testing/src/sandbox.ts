import { BUILTIN_PROVIDER, formatAddress } from "@yuba/addresses";
import { diagnosticsOf, type Result } from "@yuba/diagnostics";
import type { TestBed } from "@yuba/engine";
import { emptyState, type Recorder, type State, type StoredInstance } from "@yuba/state";
import { openWorkingState, type WorkingState } from "./storage.js";
import type { Subject } from "./subject.js";

/** The state that one module has within one test file. */
export class Sandbox {
  state: State = emptyState;
  /** The last run that applied to it. Its variables and providers serve the clean-up. */
  last: Subject | undefined;
  /** What exists at this moment, even in the middle of an apply. */
  live = new Map<string, StoredInstance>();
  /** What is being created at this moment. */
  readonly pending = new Set<string>();
  /** What a real provider made and no real provider has deleted. A mock can drop these from the state, but no more. */
  readonly real = new Map<string, StoredInstance>();
  readonly #bed: TestBed;
  #working: WorkingState | undefined;

  constructor(bed: TestBed) {
    this.#bed = bed;
  }

  /** Records an apply. `mocked` comes to hold the instances that no real provider handles in it. */
  async change(
    subject: Subject,
    mocked: ReadonlySet<string>,
    apply: (recorder: Recorder) => Promise<Result<State>>,
  ): Promise<Result<State>> {
    const { session } = (this.#working ??= await openWorkingState(this.#bed));
    this.last = subject;
    const { value: state, diagnostics } = await apply({
      begin: (base) => {
        // The refresh may have found some of them gone.
        for (const name of this.live.keys()) if (!base.instances.has(name)) this.real.delete(name);
        return session.begin(base);
      },
      intend: (intent) => {
        if (intent.action === "create") this.pending.add(formatAddress(intent.address));
        return session.intend(intent);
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
    [this.state, this.live] = [state, new Map(state.instances)];
    this.pending.clear();
    const unsaved = await session.save(state).then(() => [], diagnosticsOf);
    return { value: state, diagnostics: [...diagnostics, ...unsaved] };
  }

  /** With `keep`, the working copy stays on disk for the next test run to find. */
  async close(keep: boolean): Promise<void> {
    await this.#working?.close(keep);
  }
}
