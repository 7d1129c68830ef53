import { formatAddress, parseAddress, parseProviderSource, parseTarget } from "@yuba/addresses";
import { PHRASES, DiagnosticError, error, errorOf, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { EditOptions, Engine } from "@yuba/engine";
import {
  moveInState,
  parseState,
  removeFromState,
  replaceProvider,
  setTainted,
  type MoveOutcome,
  type Snapshot,
  type State,
} from "@yuba/state";
import { engineFor, lockingOptions } from "../engine.js";
import { readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";
import { confirm } from "../terminal/prompts.js";
import { existingState, take } from "./shared.js";

const keep = (diagnostics: readonly Diagnostic[] = []): Result<undefined> => ({ value: undefined, diagnostics });

/** In the `state` commands, -state names a plain file whatever the backend, and there is always a backup. */
function editing(cli: Invocation, fileFlag = "state", backupFlag = "backup"): [Engine, EditOptions] {
  const backup = cli.flags.text(backupFlag);
  const engine = engineFor(cli, { localState: { backupPath: backup === "-" ? undefined : backup } });
  return [engine, { ...lockingOptions(cli), file: cli.flags.text(fileFlag), stampBackup: true }];
}

export async function move(cli: Invocation): Promise<void> {
  const [from, to] = cli.operands.map((text) => take(cli, parseTarget(text))!);
  const [source, target] = [cli.flags.text("state"), cli.flags.text("state-out")];
  const dryRun = cli.flags.bool("dry-run");
  let moved: MoveOutcome | undefined;
  const attempt = (state: State, into?: State): Result<State | undefined> => {
    const { value, diagnostics } = moveInState(state, from!, to!, into);
    moved = value;
    return { value: dryRun ? undefined : value?.into, diagnostics };
  };
  const between = async (state: State): Promise<Result<State | undefined>> => {
    // The receiving state is saved first, so that a failure leaves the objects in both and never in neither.
    const [other, options] = editing(cli, "state-out", "backup-out");
    const { ok, diagnostics } = await other.editState((into) => attempt(state, into), options);
    return { value: ok && !dryRun ? moved?.state : undefined, diagnostics };
  };
  const [engine, options] = editing(cli);
  const elsewhere = target !== undefined && (source === undefined || cli.path(source) !== cli.path(target));
  cli.need(await engine.editState((state) => (elsewhere ? between(state) : attempt(state)), options));
  for (const one of moved!.moves)
    cli.view.note(`${dryRun ? "Would move" : "Move"} ${JSON.stringify(one.from)} to ${JSON.stringify(one.to)}`);
  if (!dryRun) cli.view.note(`Objects moved: ${moved!.moves.length}.`);
}

export async function remove(cli: Invocation): Promise<void> {
  const targets = cli.operands.map((text) => take(cli, parseTarget(text))!);
  const dryRun = cli.flags.bool("dry-run");
  const [engine, options] = editing(cli);
  let names: readonly string[] = [];
  const edit = (_state: State, snapshot?: Snapshot): Result<State | undefined> => {
    const { state, removed } = removeFromState(existingState(snapshot).state, targets);
    names = removed.map(formatAddress);
    if (dryRun) return keep();
    return names.length > 0
      ? { value: state, diagnostics: [] }
      : keep([
          errorOf("no-such-instance", "Invalid target address", 'Nothing in the state matches. See "yuba state list".'),
        ]);
  };
  cli.need(await engine.editState(edit, options));
  for (const name of names) cli.view.note(`${dryRun ? "Would remove" : "Removed"} ${name}`);
  if (!dryRun) cli.view.note(`Instances removed from the state: ${names.length}.`);
  else if (names.length === 0) cli.view.note("Nothing in the state matches.");
}

export async function changeProvider(cli: Invocation): Promise<void> {
  const [from, to] = cli.operands.map((text) => take(cli, parseProviderSource(text))!);
  const [engine, options] = editing(cli);
  let result = "No resource in the state has that provider.";
  const edit = async (_state: State, snapshot?: Snapshot): Promise<Result<State | undefined>> => {
    const { state, resources } = replaceProvider(existingState(snapshot).state, from!, to!);
    if (resources.length === 0) return keep();
    cli.view.note(`The provider of these resources changes from ${from} to ${to}:\n\n  ${resources.join("\n  ")}`);
    const approved =
      cli.flags.bool("auto-approve") ||
      (await confirm(cli, "Change their provider?", "No real object will be changed."));
    result = approved ? `\nResources given the new provider: ${resources.length}.` : "Nothing was changed.";
    return { value: approved ? state : undefined, diagnostics: [] };
  };
  cli.need(await engine.editState(edit, options));
  cli.view.note(result);
}

async function mark(cli: Invocation, tainted: boolean): Promise<void> {
  const address = take(cli, parseAddress(cli.operands[0]!))!;
  let missing = false;
  const edit = (state: State): Result<State | undefined> => {
    const result = setTainted(state, address, tainted);
    missing = cli.flags.bool("allow-missing") && result.diagnostics.some(({ code }) => code === "no-such-instance");
    return missing ? keep(result.diagnostics.map((one) => ({ ...one, severity: "warning" }))) : result;
  };
  cli.need(await engineFor(cli).editState(edit, lockingOptions(cli)));
  if (!missing)
    cli.view.note(
      `Resource instance ${formatAddress(address)} has been ${tainted ? "marked as tainted" : "successfully untainted"}.`,
    );
}

export const taint = (cli: Invocation): Promise<void> => mark(cli, true);
export const untaint = (cli: Invocation): Promise<void> => mark(cli, false);

export async function push(cli: Invocation): Promise<void> {
  const name = cli.operands[0]!;
  const bytes = name === "-" ? await cli.terminal.input.rest() : readNamed(cli, name, "state");
  const engine = engineFor(cli);
  // An errored.tfstate is encrypted whenever the state is.
  const snapshot = Buffer.from(bytes).includes('"encryption_version"')
    ? cli.need(await engine.loadState(bytes, name, { lineage: cli.flags.text("lineage") }))
    : parseState(bytes, name);
  if (!snapshot)
    throw new DiagnosticError(error("Empty state file", `${name === "-" ? "Standard input" : name} holds no state.`));
  cli.need(await engine.pushState(snapshot, { ...lockingOptions(cli), force: cli.flags.bool("force") }));
}

export async function forceUnlock(cli: Invocation): Promise<number> {
  const approved =
    cli.flags.bool("force") ||
    (await confirm(
      cli,
      "Release this lock?",
      "If the run that took the lock is still going, two runs can then overwrite each other's work.",
    ));
  if (approved) {
    const outcome = await engineFor(cli).forceUnlock(cli.operands[0]!);
    const diagnostics = outcome.diagnostics.map((one) =>
      one.severity === "error" ? { ...one, summary: `${PHRASES.unlockFailed} ${one.summary}` } : one,
    );
    cli.need({ ...outcome, diagnostics });
  }
  cli.view.note(approved ? "The state has been unlocked." : "The lock was left as it is.");
  return approved ? 0 : 1;
}
