// Takes whole stacks through their life with a CLI, on servers of its own, and holds each plan against OpenTofu's.
import { basename, dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { messageOf, need, onInterrupt } from "../command.js";
import { peer } from "../paths.js";
import { installPeers } from "../peers/conda.js";
import { requireSystemPackages } from "../peers/system.js";
import type { Files } from "../sandbox.js";
import { findTool } from "../tools.js";
import { Checkout, TerragruntCheckout } from "./checkout.js";
import { checkLife } from "./life.js";
import type { Pair } from "./pair.js";
import { SERVERS } from "./servers.js";
import { checkSharing } from "./sharing.js";
import { findStacks, readStack, type Stack } from "./stack.js";
import { Trial } from "./trial.js";

async function check(stack: Stack, trial: Trial, cli: string): Promise<string> {
  const { TF_LOG, TF_LOG_PATH } = process.env;
  const env = { TF_LOG, TF_LOG_PATH, ...stack.env };
  if (stack.servers?.includes("postgres")) requireSystemPackages(["postgresql"]);
  for (const name of stack.servers ?? []) Object.assign(env, await SERVERS[name](trial));
  const Kind = stack.kind === "terragrunt" ? TerragruntCheckout : Checkout;
  const checkOut = (files: Files): Pair => ({
    cli: new Kind(trial, "cli", cli, files, env),
    tofu: new Kind(trial, "tofu", peer("tofu"), files, env),
    stack,
    trial,
  });
  if (stack.kind !== "backends") return checkLife(checkOut(stack.files));

  need(stack.backends, "stack.json names no backends");
  for (const [name, backend] of Object.entries(stack.backends)) {
    const files = stack.files.filter(([path]) => [".", name].includes(dirname(path)));
    await checkSharing(checkOut(files.map(([path, content]) => [basename(path), content])), name, backend);
  }
  return Object.keys(stack.backends).join(", ");
}

export async function stacks(args: string[]): Promise<boolean> {
  const { values: options, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { cli: { type: "string" }, modules: { type: "string" }, verbose: { type: "boolean", default: false } },
  });
  const cli = findTool(options.cli);
  const folders = (positionals.length > 0 ? positionals : ["."]).flatMap(findStacks);
  // A stack that was asked for, by name or through --modules, fails without its repositories.
  const mayLeaveOut = positionals.length === 0 && options.modules === undefined;
  installPeers("cloud");

  let trial: Trial | undefined;
  let interrupted = false;
  onInterrupt(() => {
    interrupted = true;
    return trial?.close();
  });
  const count = { passed: 0, failed: 0, leftOut: 0 };
  for (const folder of folders) {
    const name = basename(folder);
    const stack = readStack(folder, options.modules);
    const wanted = stack.absent.map(
      (absent) => `${absent.replace("+", "/")} at ${join(options.modules ?? "DIR", absent, "repo")}`,
    );
    const lack = `needs the git repository ${wanted.join(" and ")} (--modules DIR)`;
    if (wanted.length > 0 && mayLeaveOut) {
      count.leftOut++;
      console.log(`left out ${name}: ${lack}`);
      continue;
    }
    trial = new Trial(options.verbose);
    try {
      need(wanted.length === 0, lack);
      const summary = await check(stack, trial, cli);
      if (trial.faults.length === 0) console.log(`ok   ${name}: ${summary}`);
    } catch (error) {
      trial.fault(messageOf(error));
    }
    await trial.close();
    if (interrupted) return false;
    for (const fault of trial.faults) console.log(`FAIL ${name}, ${fault}`);
    console.log(trial.timings());
    count[trial.faults.length > 0 ? "failed" : "passed"]++;
  }
  console.log(`stacks: ${count.passed} passed, ${count.failed} failed, ${count.leftOut} left out`);
  return count.failed === 0 && count.passed > 0;
}
