import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PHRASES, didYouMean, error, warning } from "@yuba/diagnostics";
import { DEFAULT_WORKSPACE, emptyState, type Backend, type State } from "@yuba/state";
import { withBackend } from "./backend.js";
import { checked, flag, locking, options, state } from "../request/check.js";
import { checkedWorkspace, type Context } from "../request/context.js";
import { outcomeOf, type Outcome, type Report } from "../request/outcome.js";
import { listOf } from "./doubts.js";
import { currentStorage, withStore, type LockingOptions, type Storage } from "./session.js";

/** The backend's separate states for one configuration. */
export interface Workspaces {
  current(): Promise<Outcome<string>>;
  /** The default workspace first. */
  list(): Promise<Outcome<readonly string[]>>;
  /** It starts with `state`, or empty, and is not selected. */
  create(name: string, options?: LockingOptions & { readonly state?: State }): Promise<Outcome<void>>;
  /** Makes it the directory's workspace. The `workspace` option and `TF_WORKSPACE` still win over that. */
  select(name: string): Promise<Outcome<void>>;
  /** One that holds managed objects is refused without `force`, which forgets them. */
  delete(name: string, options?: LockingOptions & { readonly force?: boolean }): Promise<Outcome<void>>;
}

export function storeSelection(context: Context, name: string): void {
  if (!context.place) {
    context.selectedWorkspace = name;
    return;
  }
  mkdirSync(context.place.dataDirectory, { recursive: true });
  writeFileSync(join(context.place.dataDirectory, "environment"), name);
}

/** Leaves a workspace that is already there as it is. */
export async function ensureWorkspace(
  context: Context,
  report: Report,
  backend: Backend,
  name: string,
  encryption: Storage["encryption"],
  { state, ...locking }: LockingOptions & { readonly state?: State },
): Promise<void> {
  await backend.createWorkspace?.(name);
  if (backend.createWorkspace && !state) return;
  await withStore(
    context,
    report,
    backend.store(name),
    encryption.state,
    { ...locking, operation: "workspace-new" },
    async (session) => {
      if (!session.snapshot) await session.save(state ?? emptyState);
    },
  );
}

export function workspacesOf(context: Context): Workspaces {
  const request = <T>(
    work: (report: Report, backend: Backend, names: readonly string[], storage: Storage) => Promise<T>,
  ): Promise<Outcome<T>> =>
    outcomeOf(async (report) => {
      const storage = await currentStorage(context, report);
      return withBackend(context, report, storage.backend, async (backend) =>
        work(report, backend, await backend.workspaces(), storage),
      );
    });
  const mustExist = (report: Report, name: string, names: readonly string[]): void => {
    if (names.includes(checkedWorkspace(name))) return;
    report.stop(
      error(
        `Workspace "${name}" ${PHRASES.missingWorkspace}`,
        didYouMean(name, names).trim() || 'See "yuba workspace list", or create it with "yuba workspace new".',
      ),
    );
  };
  return {
    current: () => outcomeOf(async () => context.workspace()),
    list: () => request(async (_report, _backend, names) => names),
    create: (name, given = {}) =>
      request(async (report, backend, names, { encryption }) => {
        const creation = checked("options", options({ ...locking, state }), given);
        if (names.includes(checkedWorkspace(name)))
          report.stop(
            error(
              `Workspace "${name}" ${PHRASES.existingWorkspace}`,
              'Switch to it with "yuba workspace select", or choose another name.',
            ),
          );
        await ensureWorkspace(context, report, backend, name, encryption, creation);
      }),
    select: (name) =>
      request(async (report, _backend, names) => {
        if (name === context.workspace() && !names.includes(name)) return;
        mustExist(report, name, names);
        storeSelection(context, name);
      }),
    delete: (name, given = {}) =>
      request(async (report, backend, names, { encryption }) => {
        const { force, ...rest } = checked("options", options({ ...locking, force: flag }), given);
        mustExist(report, name, names);
        if (name === context.workspace())
          report.stop(error(`Workspace "${name}" is the current one`, "Select another before deleting it."));
        if (name === DEFAULT_WORKSPACE)
          report.stop(error("Cannot delete the default workspace", "Every backend always has it."));
        const access = { ...rest, operation: "workspace-delete" };
        await withStore(context, report, backend.store(name), encryption.state, access, async (session) => {
          const doubted = session.inDoubt.map(({ address }) => address);
          const held = [...(session.snapshot?.state.instances ?? [])]
            .flatMap(([key, { address }]) => (address.mode === "managed" ? key : []))
            .concat(doubted.map((address) => `${address} (in doubt)`));
          if (held.length === 0) return;
          const detail = `Workspace "${name}" holds:${listOf(held.sort())}${force ? "These objects still exist, and are no longer managed." : "Destroy them first, or forget them with -force."}`;
          report.check([(force ? warning : error)("Workspace is not empty", detail)]);
          await session.settle(doubted);
        });
        await backend.deleteWorkspace(name);
      }),
  };
}
