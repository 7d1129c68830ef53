// Times many roots at two sizes, to show whether their cost is linear and their providers are bounded.
import { readdirSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { findTool, positiveInteger, runProgram, Sandbox } from "@yuba/conformance";
import { timed, type Figure } from "./measure.js";

const [FACTOR, STAGES, MOST_SECONDS] = [10, 5, 300];

/** Ten objects of two providers. Each stage of a team reads the one before it. */
function root(index: number): [string, string] {
  const [team, stage] = [Math.floor(index / STAGES), index % STAGES];
  const reads = `data "terraform_remote_state" "before" {
    backend = "local"
    config  = { path = "../stage${stage - 1}/terraform.tfstate" }
  }`;
  const text = `terraform {\n backend "local" {}\n}
    ${stage > 0 ? reads : ""}
    resource "random_pet" "name" { keepers = { parent = ${stage > 0 ? "data.terraform_remote_state.before.outputs.name" : '"none"'} } }
    resource "null_resource" "item" {
      count    = 9
      triggers = { name = "\${random_pet.name.id}-\${count.index}" }
    }
    output "name" { value = random_pet.name.id }`;
  return [`team${team}/stage${stage}/main.tf`, text];
}

/** The providers that this program's children have running. */
function runningProviders(): number {
  const parents = new Map<string, string>();
  const providers: string[] = [];
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const [, name = "", parent = ""] = /\((.*)\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, "utf8")) ?? [];
      parents.set(pid, parent);
      if (name.startsWith("terraform-prov")) providers.push(parent);
    } catch {
      // The process has just ended.
    }
  }
  return providers.filter((parent) => parents.get(parent) === String(process.pid)).length;
}

async function measure(tool: string, size: number): Promise<Map<string, Figure & { providers: number }>> {
  const box = new Sandbox(Array.from({ length: size }, (_, index) => root(index)));
  const steps = {
    init: { command: "init", args: ["-recursive"], proof: /initialized/ },
    plan: { command: "plan", args: ["-recursive", "-out=all.plan"], proof: new RegExp(`Total: ${size * 10} to add`) },
    apply: { command: "apply", args: ["all.plan"], proof: new RegExp(`Resources: ${size * 10} added`) },
    replan: { command: "plan", args: ["-recursive", "-detailed-exitcode"], proof: /No changes/ },
  };
  const figures = new Map<string, Figure & { providers: number }>();
  let providers = 0;
  const watch = setInterval(() => (providers = Math.max(providers, runningProviders())), 100);
  try {
    for (const [name, step] of Object.entries(steps)) {
      providers = 0;
      figures.set(name, { ...(await timed(box, tool, step, MOST_SECONDS)), providers });
    }
    return figures;
  } finally {
    clearInterval(watch);
    box.remove();
  }
}

runProgram(async (args) => {
  const { values: options } = parseArgs({
    args,
    options: { cli: { type: "string", default: "yuba" }, size: { type: "string", default: "50" } },
  });
  const [tool, size] = [findTool(options.cli), positiveInteger("--size", options.size)];
  const [small, large] = [await measure(tool, size), await measure(tool, size * FACTOR)];
  let steeper = 0;
  for (const [name, few] of small) {
    const many = large.get(name)!;
    const [time, memory] = [many.seconds / few.seconds, many.megabytes / few.megabytes];
    if (Math.max(time, memory) > FACTOR) steeper++;
    const figures = [few, many].map(
      ({ seconds, megabytes, providers }) =>
        `${seconds.toFixed(1)} s, ${megabytes.toFixed(0)} MB, ${providers} providers`,
    );
    console.log([name.padEnd(6), ...figures, `${time.toFixed(1)}× time`, `${memory.toFixed(1)}× memory`].join(" | "));
  }
  console.log(`roots: ${steeper} steeper than linear`);
  return steeper === 0;
});
