import { PHRASES, errorOf } from "@yuba/diagnostics";
import { DEFAULT_WORKSPACE, sameState, type Backend, type Snapshot } from "@yuba/state";
import { withBackend, type BackendChoice } from "../storage/backend.js";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";
import { withStore, type LockingOptions, type Storage } from "../storage/session.js";
import { ensureWorkspace, storeSelection } from "../storage/workspaces.js";

/** What `init` asks before it copies a state to another backend. */
export interface MigrationQuestion {
  /** Declining to "copy" or "overwrite" one state sets up the new backend without it. Declining the others cancels. */
  readonly kind: "copy" | "overwrite" | "all-workspaces" | "current-workspace";
  readonly question: string;
  readonly detail: string;
}

export interface MigrationOptions extends LockingOptions {
  /** Asked before any state is copied to another backend. Without it, the need to copy one is an error. */
  readonly confirmMigration?: (question: MigrationQuestion) => boolean | Promise<boolean>;
}

interface Route {
  readonly from: BackendChoice;
  readonly to: BackendChoice;
  readonly encryption: Storage["encryption"];
  /** The source is the working directory's own files, which must not be taken for the state once it has moved. */
  readonly emptySource: boolean;
}

const holdsSomething = (snapshot: Snapshot | undefined): snapshot is Snapshot =>
  snapshot !== undefined && snapshot.state.instances.size + snapshot.state.outputs.size > 0;

function hasWorkspaces(backend: Backend): boolean {
  try {
    return Boolean(backend.store("other"));
  } catch {
    return false;
  }
}

/** Copies the states of one backend to another. */
export function migrate(context: Context, report: Report, route: Route, options: MigrationOptions): Promise<void> {
  return withBackend(context, report, route.from, (source) =>
    withBackend(context, report, route.to, (target) =>
      new Migration(context, report, route, options, source, target).run(),
    ),
  );
}

class Migration {
  constructor(
    private readonly context: Context,
    private readonly report: Report,
    private readonly route: Route,
    private readonly options: MigrationOptions,
    private readonly source: Backend,
    private readonly target: Backend,
  ) {}

  async run(): Promise<void> {
    const {
      context,
      report,
      route: { from, to, emptySource },
    } = this;
    const names = await this.source.workspaces();
    const [first] = names;
    if (first === undefined) return;
    if (names.length === 1 && (first === DEFAULT_WORKSPACE || !hasWorkspaces(this.source))) {
      await this.#copy(first, DEFAULT_WORKSPACE, false);
      if (first !== DEFAULT_WORKSPACE) storeSelection(context, DEFAULT_WORKSPACE);
      return;
    }
    if (emptySource && !(await this.#anyState(names))) return;
    const current = context.workspace();
    const all = hasWorkspaces(this.target);
    const question: MigrationQuestion = all
      ? {
          kind: "all-workspaces",
          question: `Do you want to copy every workspace to the "${to.type}" backend?`,
          detail: `The "${from.type}" backend has: ${names.join(", ")}. A state of the same name in the new backend is overwritten.`,
        }
      : {
          kind: "current-workspace",
          question: `Do you want to copy only workspace "${current}"?`,
          detail: `The "${to.type}" backend has no workspaces. The others stay in the "${from.type}" backend.`,
        };
    if (!(await this.#confirm(question)))
      report.stop(
        errorOf(
          "not-approved",
          "Migration cancelled",
          "Nothing was copied, and the previous backend is still the one that is set up.",
        ),
      );
    if (all) for (const name of names) await this.#copy(name, name, true);
    else await this.#copy(current, DEFAULT_WORKSPACE, false).then(() => storeSelection(context, DEFAULT_WORKSPACE));
  }

  async #anyState(names: readonly string[]): Promise<boolean> {
    for (const name of names) if (holdsSomething(await this.#read(this.source, name))) return true;
    return false;
  }

  #read(backend: Backend, workspace: string): Promise<Snapshot | undefined> {
    return withStore(
      this.context,
      this.report,
      backend.store(workspace),
      this.route.encryption.state,
      {},
      async ({ snapshot }) => snapshot,
    );
  }

  async #confirm(question: MigrationQuestion): Promise<boolean> {
    const { confirmMigration, signal } = this.options;
    if (!confirmMigration)
      this.report.stop(
        errorOf(
          "not-approved",
          "Approval required to copy the state",
          'There is a state to copy to the new backend, and no way to ask. Run "yuba init" with input, or with -force-copy.',
        ),
      );
    const answer = await confirmMigration(question);
    if (signal?.aborted) this.report.stop(errorOf("interrupted", "Interrupted", "Nothing more was copied."));
    return answer;
  }

  async #copy(name: string, newName: string, approved: boolean): Promise<void> {
    const {
      context,
      report,
      route: { from, to, encryption, emptySource },
    } = this;
    const [source, target] = [this.source.store(name), this.target.store(newName)];
    if (source.id === target.id) return;
    const locking = { ...this.options, operation: "OperationTypeMigrate" };
    // What may exist outside the state may do so whichever backend has it.
    const doubts = await withStore(context, report, source, encryption.state, {}, async ({ inDoubt }) => inDoubt);
    if (doubts.length > 0)
      await withStore(context, report, target, encryption.state, locking, (session) => session.addDoubts(doubts));
    if (!holdsSomething(await this.#read(this.source, name)))
      return newName === DEFAULT_WORKSPACE
        ? undefined
        : ensureWorkspace(context, report, this.target, newName, encryption, this.options);
    // Two sets of settings can name one place, whose lock could not be taken twice.
    const [mine, theirs] = [await this.#read(this.source, name), await this.#read(this.target, newName)];
    if (mine?.lineage === theirs?.lineage && sameState(mine!.state, theirs!.state)) return;
    await withStore(context, report, source, encryption.state, locking, ({ snapshot }) =>
      withStore(context, report, target, encryption.state, locking, async (session) => {
        if (!snapshot) return;
        const question: MigrationQuestion = holdsSomething(session.snapshot)
          ? {
              kind: "overwrite",
              question: `${PHRASES.copyState} That replaces the one that it has.`,
              detail: `The previous "${from.type}" backend has ${snapshot.state.instances.size} instance(s) in ${source.id}, and the new "${to.type}" backend already has ${session.snapshot.state.instances.size} in ${target.id}. Any other answer keeps the latter.`,
            }
          : {
              kind: "copy",
              question: PHRASES.copyState,
              detail: `The previous "${from.type}" backend has a state, and the new "${to.type}" backend has none. Any other answer starts with an empty one.`,
            };
        if (!approved && !(await this.#confirm(question))) return;
        await session.save(snapshot.state, { lineage: snapshot.lineage, serial: snapshot.serial, force: true });
        context.emit({ type: "state-copied", workspace: name });
        if (!emptySource) return;
        await source.backup?.(async (stored) => stored);
        await source.write(new Uint8Array());
      }),
    );
  }
}
