import { DiagnosticError, error } from "@yuba/diagnostics";
import { parseState } from "@yuba/state";
import { engineFor, lockingOptions } from "../engine.js";
import { readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";

function refuseOverride(): never {
  throw new DiagnosticError(
    error("The workspace is set by TF_WORKSPACE", "Unset that variable, or set it to the workspace that you want."),
  );
}

export async function show(cli: Invocation): Promise<void> {
  cli.terminal.print(cli.need(await engineFor(cli).workspaces.current()));
}

export async function list(cli: Invocation): Promise<void> {
  const { workspaces } = engineFor(cli);
  const current = cli.need(await workspaces.current());
  for (const name of cli.need(await workspaces.list())) cli.terminal.print(`${name === current ? "*" : " "} ${name}`);
  cli.terminal.print();
  if (cli.io.env.TF_WORKSPACE) cli.terminal.printError("The workspace is set by TF_WORKSPACE.");
}

export async function create(cli: Invocation): Promise<void> {
  const [name, file] = [cli.operands[0]!, cli.flags.text("state")];
  if ((cli.io.env.TF_WORKSPACE || name) !== name) refuseOverride();
  const state = file === undefined ? undefined : parseState(readNamed(cli, file, "state"), file)?.state;
  const { workspaces } = engineFor(cli, { localState: undefined });
  cli.need(await workspaces.create(name, { ...lockingOptions(cli), state }));
  cli.need(await workspaces.select(name));
  cli.view.note(`Created and switched to workspace "${name}"!`, "green");
}

export async function select(cli: Invocation): Promise<void> {
  const name = cli.operands[0]!;
  if (cli.io.env.TF_WORKSPACE) refuseOverride();
  const { workspaces } = engineFor(cli);
  if (cli.flags.bool("or-create") && !cli.need(await workspaces.list()).includes(name)) return create(cli);
  const before = (await workspaces.current()).value;
  cli.need(await workspaces.select(name));
  if (before !== name) cli.view.note(`Switched to workspace "${name}".`, "green");
}

export async function remove(cli: Invocation): Promise<void> {
  const name = cli.operands[0]!;
  cli.need(await engineFor(cli).workspaces.delete(name, { ...lockingOptions(cli), force: cli.flags.bool("force") }));
  cli.view.note(`The workspace "${name}" is deleted.`, "green");
}
