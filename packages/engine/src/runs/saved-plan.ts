import { resolveVariables, type Configuration, type GivenVariable } from "@yuba/config";
import { paced } from "@yuba/dag";
import { error, errorOf, type Diagnostic } from "@yuba/diagnostics";
import type { Locks } from "@yuba/installer";
import { decodePlanInSteps, isPlanFile, type SavedPlan } from "@yuba/plans";
import type { Snapshot } from "@yuba/state";
import { equals, unmarkDeep } from "@yuba/values";
import { carryOut, type Applied, type RunOptions } from "./apply.js";
import type { Context } from "../request/context.js";
import { loadSaved } from "../configuration/load.js";
import { orThrow, type Report } from "../request/outcome.js";
import { slotOptions, type LockedRun } from "./plan.js";
import { sourceOf, propose, type Proposal } from "./proposal.js";
import { findProviders } from "../providers/find.js";
import { SUPPLIED } from "../storage/backend.js";
import { blindCreates, doubtWarnings } from "../storage/doubts.js";
import {
  encryptionOf,
  rootEncryption,
  withSession,
  type Hold,
  type LockingOptions,
  type Storage,
} from "../storage/session.js";
import { explicitSources, givenVariables } from "../configuration/variables.js";
import { loadSchemas, prepare, withPool } from "../configuration/prepare.js";

/** Which state to hold, and how to lock it. */
export interface HoldOptions extends LockingOptions {
  /** What the lock says that it is for; "apply" by default. A saved plan holds the state that it was made from. */
  readonly purpose?: "plan" | "apply" | Proposal;
}

export async function loadPlan(context: Context, report: Report, bytes: Uint8Array, name: string): Promise<Proposal> {
  // The directory's files may have changed or gone since; they matter only for what they say of encryption.
  const settings = await rootEncryption(context);
  if (!isPlanFile(bytes)) report.check(settings.diagnostics);
  const cipher = settings.value?.plan;
  const saved = await paced(decodePlanInSteps(cipher ? (await cipher.decrypt(bytes)).plain : bytes, name));
  report.add(doubtWarnings(saved.plan.inDoubt));
  let loading: Promise<Configuration> | undefined;
  const configuration = (): Promise<Configuration> => (loading ??= orThrow((own) => loadSaved(context, own, saved)));
  const providerSchemas = () =>
    orThrow(async (own) => {
      const available = await findProviders(context, own, await configuration(), saved.plan.priorState);
      return withPool(available, (pool) => loadSchemas(available, pool));
    });
  return propose({ saved, cipher, diagnostics: saved.warnings ?? [], configuration, providerSchemas });
}

/** Where a plan's state is. It is refused if the plan is incomplete, or was made for another workspace or backend. */
export async function storageFor(context: Context, report: Report, proposal: Proposal): Promise<Storage> {
  const { saved } = sourceOf(proposal);
  const { plan, backend } = saved;
  if (plan.errored)
    report.stop(
      error("Cannot apply an incomplete plan", "Planning failed part of the way. Mend the errors and plan again."),
    );
  if (backend.workspace !== context.workspace()) {
    report.stop(
      errorOf(
        "stale-plan",
        "Saved plan is for another workspace",
        `It was made in "${backend.workspace}", and "${context.workspace()}" is selected. Select that one, or plan again.`,
      ),
    );
  }
  if ((backend.type === SUPPLIED) !== (context.backend !== undefined)) {
    const detail = "The engine that made it kept its state in another backend than this one does. Plan again.";
    report.stop(errorOf("stale-plan", "Saved plan is for another backend", detail));
  }
  return { backend, encryption: await encryptionOf(context, report, (await proposal.configuration()).module) };
}

/** What applying a plan takes, if the state and the providers are still those that it was made with. */
export async function readyToApply(
  context: Context,
  report: Report,
  proposal: Proposal,
  { storage, session }: Hold,
): Promise<Pick<LockedRun, "configuration" | "variables" | "available">> {
  const { saved } = sourceOf(proposal);
  const configuration = await proposal.configuration();
  const variables = await variablesFor(context, report, configuration, saved);
  report.check(staleness(saved, session.snapshot));
  const available = await findProviders(context, report, configuration, saved.plan.priorState, storage.encryption);
  report.check(changedProviders(saved, available.locks));
  return { configuration, variables, available };
}

export async function applyInSession(
  context: Context,
  report: Report,
  proposal: Proposal,
  hold: Hold,
  options: RunOptions,
): Promise<Applied> {
  const { session } = hold;
  const { configuration, variables, available } = await readyToApply(context, report, proposal, hold);
  report.check(blindCreates(proposal.plan, session));
  return withPool(available, async (pool) => {
    const prepared = await prepare(context, report, configuration, available, pool, { validating: false });
    const slots = slotOptions(context, report, configuration, available, options);
    return carryOut(context, report, proposal, { ...prepared, session, variables }, slots);
  });
}

/** Applies a plan that was made earlier. */
export async function applyProposal(
  context: Context,
  report: Report,
  proposal: Proposal,
  options: RunOptions,
): Promise<Applied> {
  const storage = await storageFor(context, report, proposal);
  return withSession(context, report, storage, { ...options, operation: "OperationTypeApply" }, (session) =>
    applyInSession(context, report, proposal, { storage, session }, options),
  );
}

/** The plan's own values, and the ephemeral ones afresh. A value that this very call gives must be the same. */
async function variablesFor(
  context: Context,
  report: Report,
  { module }: Configuration,
  { plan }: SavedPlan,
): Promise<Map<string, GivenVariable>> {
  const given = await givenVariables(
    context,
    report,
    module,
    ({ name, default: fallback }) => plan.ephemeralVariables.includes(name) && !fallback,
  );
  // The environment and the automatic files were there when the plan was made, and it may have overridden them.
  const explicit = resolveVariables(module.variables, explicitSources(context)).value;
  for (const [name, value] of plan.variables) {
    const again = explicit.get(name);
    const same = again && equals(unmarkDeep(again.value), value);
    if (same && !(same.kind === "bool" && same.value)) {
      report.add([
        error(
          "A variable differs from the plan's",
          `The plan was made with another value for variable "${name}". Leave it unset, or plan again.`,
        ),
      ]);
    }
    given.set(name, { value });
  }
  report.check(report.diagnostics.splice(0));
  return given;
}

function staleness({ state }: SavedPlan, now: Snapshot | undefined): Diagnostic[] {
  // A state that has never held anything is as good as none.
  const blank = !now || (now.state.instances.size + now.state.outputs.size === 0 && now.serial <= 1);
  if (state ? now?.lineage === state.lineage && now.serial === state.serial : blank) return [];
  const otherState = state && now?.lineage !== state.lineage;
  const detail = otherState
    ? "It was made from another state than this one."
    : "The state has changed since it was made.";
  return [errorOf("stale-plan", "Saved plan is stale", `${detail} Make a new plan.`)];
}

export function changedProviders({ providers }: SavedPlan, locks: Locks): Diagnostic[] {
  return [...providers].flatMap(([source, { version, hashes }]) => {
    const now = locks.get(source);
    if (!now || (now.version === version && (hashes.length === 0 || hashes.some((hash) => now.hashes.includes(hash)))))
      return [];
    return errorOf(
      "stale-plan",
      "Inconsistent dependency lock file",
      `The plan was made with ${source} ${version}, and the lock file now selects another package. Make a new plan.`,
    );
  });
}
