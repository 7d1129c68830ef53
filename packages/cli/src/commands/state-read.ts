import { formatAddress, parseTarget } from "@yuba/addresses";
import { formatState, listInstances, type StoredObject } from "@yuba/state";
import { engineFor } from "../engine.js";
import type { Invocation } from "../invocation.js";
import { existingState, take } from "./shared.js";

function idOf(object: StoredObject | undefined): unknown {
  return object?.attributes
    ? (JSON.parse(object.attributes) as { id?: unknown } | null)?.id
    : object?.flatAttributes?.get("id");
}

export async function list(cli: Invocation): Promise<void> {
  const targets = cli.operands.map((text) => take(cli, parseTarget(text))!);
  const { state } = existingState(cli.need(await engineFor(cli).readState()));
  const id = cli.flags.text("id");
  for (const { address, current } of take(cli, listInstances(state, targets))) {
    if (id === undefined || idOf(current) === id) cli.terminal.print(formatAddress(address));
  }
}

export async function pull(cli: Invocation): Promise<void> {
  const snapshot = cli.need(await engineFor(cli).readState({ checkVersion: true }));
  if (snapshot) cli.terminal.print(formatState(snapshot).trimEnd());
}
