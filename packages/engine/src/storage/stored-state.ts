import type { Result } from "@yuba/diagnostics";
import { schemaKey, type Schemas } from "@yuba/plans";
import {
  emptyState,
  localBackend,
  parseState,
  unsealState,
  type Snapshot,
  type State,
  type StateSession,
} from "@yuba/state";
import { withBackend } from "./backend.js";
import type { Context } from "../request/context.js";
import { withCurrentProviders } from "../providers/former-registry.js";
import { checkConfiguration, loadWorking } from "../configuration/load.js";
import type { Report } from "../request/outcome.js";
import { findProviders } from "../providers/find.js";
import { currentStorage, rootEncryption, withSession, withStore, type LockingOptions } from "./session.js";
import { loadSchemas, withPool } from "../configuration/prepare.js";

/** Gives the state to store. Where nothing is stored yet, `state` is empty and there is no `snapshot`. */
export type StateEdit = (
  state: State,
  snapshot: Snapshot | undefined,
) => Result<State | undefined> | Promise<Result<State | undefined>>;

/** Which state `editState` changes, and how it is backed up. */
export interface EditOptions extends LockingOptions {
  /** Edits this unencrypted state file instead, whatever the backend. It is created if need be. */
  readonly file?: string;
  /** Puts the time in the name of a local state's backup, so that the next edit does not replace it. */
  readonly stampBackup?: boolean;
}

/** How `pushState` treats the stored state. */
export interface PushOptions extends LockingOptions {
  /** Replaces even a state that is newer, or of another lineage. */
  readonly force?: boolean;
}

/** A state with what is needed to show it. */
export interface DescribedState {
  /** With its providers named as a plan would name them. */
  readonly state: State;
  readonly schemas: Schemas;
}

export async function describeState(context: Context, report: Report, stored: State): Promise<DescribedState> {
  if (stored.instances.size === 0) return { state: stored, schemas: new Map() };
  const { configuration } = await loadWorking(context, report);
  const state = withCurrentProviders(context, configuration, stored);
  const available = await findProviders(context, report, configuration, state);
  const providers = await withPool(available, (pool) => loadSchemas(available, pool));
  const schemas = [...state.instances.values()].flatMap(({ address, provider: { source } }) => {
    const schema = providers.get(source)?.resource(address.mode, address.type);
    return schema ? [[schemaKey(source, address), schema] as const] : [];
  });
  return { state, schemas: new Map(schemas) };
}

export async function editState(
  context: Context,
  report: Report,
  edit: StateEdit,
  { file, stampBackup, ...options }: EditOptions,
): Promise<void> {
  await checkConfiguration(context, report);
  const locking = { ...options, operation: "OperationTypeEdit" };
  const local = { ...context.options.localState, stampBackup };
  const work = async (session: StateSession): Promise<void> => {
    const state = report.take(await edit(session.snapshot?.state ?? emptyState, session.snapshot));
    if (state) await session.save(state);
  };
  if (file !== undefined) {
    const backend = localBackend({ ...local, directory: context.directory, overridePath: file, outPath: undefined });
    return withStore(context, report, backend.store(context.workspace()), undefined, locking, work);
  }
  const { backend: choice, encryption } = await currentStorage(context, report);
  return withBackend(
    context,
    report,
    choice,
    (backend) => withStore(context, report, backend.store(choice.workspace), encryption.state, locking, work),
    local,
  );
}

export async function pushState(
  context: Context,
  report: Report,
  { state, lineage, serial }: Snapshot,
  { force, ...options }: PushOptions,
): Promise<Snapshot> {
  await checkConfiguration(context, report);
  const storage = await currentStorage(context, report);
  return withSession(context, report, storage, { ...options, operation: "state-push" }, (session) =>
    session.save(state, { lineage, serial, force }),
  );
}

export async function loadState(
  context: Context,
  report: Report,
  bytes: Uint8Array,
  name: string,
  lineage: string | undefined,
): Promise<Snapshot | undefined> {
  const storedLineage = async (): Promise<string | undefined> =>
    withSession(context, report, await currentStorage(context, report), {}, async ({ snapshot }) => snapshot?.lineage);
  const unsealed = await unsealState(bytes, name, async () => lineage ?? storedLineage());
  if (unsealed) return parseState(unsealed, name);
  const cipher = report.take(await rootEncryption(context))!.state;
  return parseState(cipher && bytes.length > 0 ? (await cipher.decrypt(bytes)).plain : bytes, name);
}

export async function forceUnlock(context: Context, report: Report, id: string): Promise<void> {
  const { backend: choice } = await currentStorage(context, report);
  await withBackend(context, report, choice, (backend) => backend.store(choice.workspace).unlock(id));
}
