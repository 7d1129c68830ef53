import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { didYouMean, error } from "@yuba/diagnostics";
import { DEFAULT_WORKSPACE, emptyState, type Backend, type State } from "@yuba/state";
import { currentStorage, withBackend } from "./backend.js";
import { checkedWorkspace, type Context } from "../request/context.js";
import { outcomeOf, type Outcome, type Report } from "../request/outcome.js";
import { withStore, type LockingOptions, type Storage } from "./session.js";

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

const MOST_NAMED = 20;

export function storeSelection(context: Context, name: string): void {
  if (!context.place) return void (context.selectedWorkspace = name);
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
        `Workspace "${name}" does not exist`,
        didYouMean(name, names).trim() || 'See "yuba workspace list", or create it with "yuba workspace new".',
      ),
    );
  };
  return {
    current: () => outcomeOf(async () => context.workspace()),
    list: () => request(async (_report, _backend, names) => names),
    create: (name, options = {}) =>
      request(async (report, backend, names, { encryption }) => {
        if (names.includes(checkedWorkspace(name)))
          report.stop(error(`Workspace "${name}" already exists`, "Select it, or choose another name."));
        await ensureWorkspace(context, report, backend, name, encryption, options);
      }),
    select: (name) =>
      request(async (report, _backend, names) => {
        if (name === context.workspace() && !names.includes(name)) return;
        mustExist(report, name, names);
        storeSelection(context, name);
      }),
    delete: (name, { force, ...locking } = {}) =>
      request(async (report, backend, names, { encryption }) => {
        mustExist(report, name, names);
        if (name === context.workspace())
          report.stop(error(`Workspace "${name}" is the current one`, "Select another before deleting it."));
        if (name === DEFAULT_WORKSPACE)
          report.stop(error("Cannot delete the default workspace", "Every backend always has it."));
        const managed = await withStore(
          context,
          report,
          backend.store(name),
          encryption.state,
          { ...locking, operation: "workspace-delete" },
          async ({ snapshot }) =>
            [...(snapshot?.state.instances ?? [])]
              .filter(([, { address }]) => address.mode === "managed")
              .map(([key]) => key),
        );
        if (managed.length > 0) {
          const listed = [
            ...managed.sort().slice(0, MOST_NAMED),
            ...(managed.length > MOST_NAMED ? [`and ${managed.length - MOST_NAMED} more`] : []),
          ].join("\n  ");
          const refusal = error(
            "Workspace is not empty",
            `Workspace "${name}" holds:\n  ${listed}\n\n${force ? "These objects still exist, and are no longer managed." : "Destroy them first, or forget them with -force."}`,
          );
          report.check([force ? { ...refusal, severity: "warning" } : refusal]);
        }
        await backend.deleteWorkspace(name);
      }),
  };
}
