// Timing whole processes.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { Sandbox, UsageError } from "@yuba/conformance";
import type { Phase, Workload } from "./workloads.js";

export interface Figure {
  readonly seconds: number;
  /** The CLI's own peak, without its providers. */
  readonly megabytes: number;
}

/** "first validate" meets empty caches. */
export type Pass = ReadonlyMap<Phase | "first validate", Figure>;

interface Step {
  readonly command: string;
  readonly args?: readonly string[];
  /** What the output must say for the timing to count. */
  readonly proof: RegExp;
}

const stepsFor = (size: number, flags: readonly string[] = []): Record<Phase, Step> => ({
  validate: { command: "validate", proof: /valid/ },
  plan: { command: "plan", args: ["-out=plan.out", ...flags], proof: new RegExp(`Plan: ${size} to add`) },
  apply: { command: "apply", args: ["plan.out"], proof: new RegExp(`Resources: ${size} added`) },
  replan: { command: "plan", args: ["-detailed-exitcode"], proof: /No changes/ },
});

function peakMegabytes(pid: number | undefined): number | undefined {
  try {
    const kilobytes = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
    return kilobytes ? Number(kilobytes) / 1024 : undefined;
  } catch {
    // The process has just ended.
    return undefined;
  }
}

export async function timed(
  box: Sandbox,
  tool: string,
  { command, args = [], proof }: Step,
  timeout: number,
): Promise<Figure> {
  const { child, done } = box.start(tool, [command, "-no-color", ...args], { timeout });
  let megabytes = 0;
  const watch = setInterval(() => (megabytes = peakMegabytes(child.pid) ?? megabytes), 25);
  const { exit, stdout, stderr, seconds } = await done.finally(() => clearInterval(watch));
  if (exit !== 0 || !proof.test(stdout)) {
    throw new UsageError(
      `${tool} ${command} should exit 0 and print ${proof}, but ended with ${exit}:\n${(stdout + stderr).slice(-600)}`,
    );
  }
  return { seconds, megabytes };
}

/** One pass in a fresh folder. Like a user's second command, it follows `init` and one `validate`. */
export async function measure(tool: string, workload: Workload, size: number, timeout: number): Promise<Pass> {
  const box = new Sandbox(Object.entries(workload.files(size)));
  Object.assign(box.env, workload.env);
  try {
    await box.run(tool, ["init", "-input=false"]);
    const steps = stepsFor(
      workload.instances ?? size,
      /^(tofu|terraform)$/.test(basename(tool)) ? [] : workload.ownFlags,
    );
    const pass = new Map<Phase | "first validate", Figure>([
      ["first validate", await timed(box, tool, steps.validate, timeout)],
    ]);
    for (const phase of ["validate", "plan", "apply", "replan"] as const) {
      if (phase === "plan" || phase in workload.goal) pass.set(phase, await timed(box, tool, steps[phase], timeout));
    }
    return pass;
  } finally {
    box.remove();
  }
}
