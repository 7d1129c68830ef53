import { engineFor, runOptions } from "../engine.js";
import type { Invocation } from "../invocation.js";

export async function importObject(cli: Invocation): Promise<void> {
  const [address = "", id = ""] = cli.operands;
  const engine = engineFor(cli, { configurationDirectory: cli.flags.text("config") });
  cli.need(await engine.import(address, id, runOptions(cli)));
  cli.view.note(`\nImport successful! ${address} is now in the state.`, "green");
}
