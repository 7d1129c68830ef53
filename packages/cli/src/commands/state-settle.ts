import { printable } from "@yuba/render";
import { engineFor, lockingOptions } from "../engine.js";
import type { Invocation } from "../invocation.js";

export async function settle(cli: Invocation): Promise<void> {
  const [all, named] = [cli.flags.bool("all"), cli.operands.length > 0];
  if (all && named) cli.misuse("Conflicting arguments", "Give addresses or -all, not both.");
  const engine = engineFor(cli);
  if (!all && !named) {
    for (const { address, id } of cli.need(await engine.inDoubt()))
      cli.terminal.print(printable(id === undefined ? address : `${address} (id ${id})`));
    return;
  }
  const settled = cli.need(await engine.settle(all ? "all" : cli.operands, lockingOptions(cli)));
  for (const { address } of settled) cli.view.note(`Settled ${printable(address)}`);
  if (settled.length === 0) cli.view.note("Nothing is in doubt.");
}
