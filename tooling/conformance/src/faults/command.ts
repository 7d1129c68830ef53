// The promise under test: an object whose creation the provider confirmed is never forgotten, the state
// is never unreadable, and a failure gives a clear message and exit code 1, never a stack trace or a hang.
import { parseArgs } from "node:util";
import { onInterrupt, UsageError } from "../command.js";
import { installPeers } from "../peers/conda.js";
import { findTool } from "../tools.js";
import { killFaults } from "./kills.js";
import { limitFaults } from "./limits.js";
import { lockFaults } from "./locks.js";
import { providerFaults } from "./providers.js";
import { type Fault, Rig } from "./rig.js";
import { rootFaults } from "./roots.js";
import { secretFaults } from "./secrets.js";
import { signalFaults } from "./signals.js";
import { storageFaults } from "./storage.js";

const FAULTS = [
  killFaults,
  rootFaults,
  signalFaults,
  providerFaults,
  storageFaults,
  lockFaults,
  limitFaults,
  secretFaults,
].flatMap((group) => Object.entries(group));

/** The fault of that name, or those that start with it: "kill", "kill-apply". */
function findFaults(wanted: string): [string, Fault][] {
  const found = FAULTS.filter(([name]) => `${name}-`.startsWith(`${wanted}-`));
  if (found.length === 0) throw new UsageError(`There is no fault or group named ${wanted}. See --list.`);
  return found;
}

export async function faults(args: string[]): Promise<boolean> {
  const { values: options, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { cli: { type: "string" }, list: { type: "boolean" }, verbose: { type: "boolean" } },
  });
  const chosen = new Map(positionals.length > 0 ? positionals.flatMap(findFaults) : FAULTS);
  if (options.list) {
    console.log([...chosen.keys()].join("\n"));
    return true;
  }
  const cli = findTool(options.cli);
  installPeers();
  // With the usual mask, a file is private only if the CLI makes it so.
  process.umask(0o022);

  let rig: Rig | undefined;
  onInterrupt(() => rig?.close());
  let failed = 0;
  for (const [name, fault] of chosen) {
    rig = new Rig(cli);
    const figure = await rig.play(fault);
    const complaints = [...rig.complaints].join("; ");
    if (complaints) failed++;
    console.log(
      `${complaints ? "FAIL" : "ok  "} ${name.padEnd(26)} ${[figure, complaints].filter(Boolean).join(" -- ")}`,
    );
    if (options.verbose) console.log(rig.transcript.join("\n"));
  }
  console.log(`faults: ${chosen.size - failed} passed, ${failed} failed`);
  return failed === 0;
}
