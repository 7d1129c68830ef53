import { parseArgs } from "node:util";
import { messageOf, UsageError } from "../command.js";
import { peersHome } from "../paths.js";
import { installPeers } from "./conda.js";
import { installAzurite, installCdktf, installNodes } from "./npm.js";
import { requireSystemPackages } from "./system.js";

/** Tries every source, so that one run names all that is missing. */
export function installEverything(): boolean {
  let complete = true;
  for (const install of [
    () => installPeers("cloud"),
    () => installPeers("servers"),
    installAzurite,
    installCdktf,
    installNodes,
    requireSystemPackages,
  ]) {
    try {
      install();
    } catch (error) {
      console.error(messageOf(error));
      complete = false;
    }
  }
  return complete;
}

/** Installs a set of peers, and prints their folder. */
export async function peers(args: string[]): Promise<boolean> {
  const [set = "all"] = parseArgs({ args, allowPositionals: true }).positionals;
  if (set === "base" || set === "cloud" || set === "servers") installPeers(set);
  else if (set !== "all")
    throw new UsageError(`There is no set of peers named ${set}. Use base, cloud, servers or all.`);
  else if (!installEverything()) return false;
  console.log(peersHome);
  return true;
}
