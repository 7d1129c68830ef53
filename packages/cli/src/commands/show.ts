import { formatAddress, parseAddress } from "@yuba/addresses";
import { PHRASES, DiagnosticError, error, errorOf } from "@yuba/diagnostics";
import type { Engine, Outcome, Proposal } from "@yuba/engine";
import { configurationToJson, isPlanFile, moduleToJson, stateToJson } from "@yuba/plans";
import { renderInstance, renderState } from "@yuba/render";
import { emptyState, type Snapshot } from "@yuba/state";
import { stringifyJson } from "@yuba/values";
import { engineFor } from "../engine.js";
import { printEither, readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";
import { planText, renderOptions } from "../views/human.js";
import { existingState, take } from "./shared.js";

async function showState(cli: Invocation, engine: Engine, snapshot: Snapshot | undefined): Promise<void> {
  const { state, schemas } = cli.need(await engine.describeState(snapshot?.state ?? emptyState));
  const text = (): string =>
    snapshot ? renderState(state, schemas, renderOptions(cli.terminal, cli.flags)).trimEnd() : "No state.";
  await printEither(
    cli,
    () => stringifyJson(stateToJson(state, schemas)),
    () => cli.terminal.print(text()),
  );
}

function showPlan(cli: Invocation, proposal: Proposal): Promise<void> {
  return printEither(cli, proposal.json, () => cli.terminal.print(planText(proposal, cli.terminal, cli.flags)));
}

async function showFile(cli: Invocation, engine: Engine, name: string): Promise<void> {
  const bytes = readNamed(cli, name, "plan or state");
  const plan = await engine.loadPlan(bytes, name);
  if (plan.ok || isPlanFile(bytes)) return showPlan(cli, cli.need(plan));
  // An encrypted file does not say which of the two it is.
  const state = await engine.loadState(bytes, name);
  if (state.ok) return showState(cli, engine, cli.need(state));
  const reasons = ({ diagnostics }: Outcome<unknown>): string => diagnostics.map(({ detail }) => detail).join(" ");
  throw new DiagnosticError(
    error(PHRASES.neitherStateNorPlan, `As a plan: ${reasons(plan)}\n\nAs a state: ${reasons(state)}`),
  );
}

export async function show(cli: Invocation): Promise<void> {
  const { flags, terminal } = cli;
  const [file, plan, module, config] = [
    cli.operands[0],
    flags.text("plan"),
    flags.text("module"),
    flags.bool("config"),
  ];
  if ([file, plan, module, config, flags.bool("state")].filter(Boolean).length > 1) {
    cli.misuse("Conflicting flags", "Give only one of -state, -plan, -config, -module and a file's name.");
  }
  if ((module || config) && !flags.bool("json"))
    cli.misuse("JSON output required", `-${module ? "module" : "config"} needs -json.`);
  const engine = engineFor(cli, { localState: undefined });
  if (module) return terminal.print(stringifyJson(moduleToJson(cli.need(await engine.module(cli.shortPath(module))))));
  if (plan) return showPlan(cli, cli.need(await engine.loadPlan(readNamed(cli, plan, "plan"), plan)));
  if (file) return showFile(cli, engine, file);
  if (!config) return showState(cli, engine, cli.need(await engine.readState()));
  const configuration = cli.need(await engine.configuration());
  if (configuration.module.files.length === 0)
    throw new DiagnosticError(error(PHRASES.noConfiguration, "This directory has no configuration to show."));
  terminal.print(stringifyJson(configurationToJson(configuration, cli.need(await engine.schemas()))));
}

export async function showInstance(cli: Invocation): Promise<void> {
  const name = formatAddress(take(cli, parseAddress(cli.operands[0]!))!);
  const engine = engineFor(cli);
  const { state } = existingState(cli.need(await engine.readState()));
  const instance = state.instances.get(name);
  if (!instance?.current)
    throw new DiagnosticError(
      errorOf(
        "no-such-instance",
        "No such resource instance",
        `The state has no object for ${name}. See "yuba state list".`,
      ),
    );
  const { state: alone, schemas } = cli.need(
    await engine.describeState({ ...state, instances: new Map([[name, instance]]) }),
  );
  cli.terminal.write(renderInstance(alone.instances.get(name)!, schemas, renderOptions(cli.terminal, cli.flags)));
}
