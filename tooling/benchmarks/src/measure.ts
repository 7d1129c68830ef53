// Timing whole processes.
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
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

/** Times the calls that a step makes to its providers, replayed with no engine. `tool` must be Yuba. */
export async function timedCallsAlone(box: Sandbox, tool: string, step: Step, timeout: number): Promise<Figure> {
  const floor = join(__dirname, "../floor");
  box.env.FLOOR_CALLS = join(box.root, "calls");
  box.env.NODE_OPTIONS = `--require ${JSON.stringify(join(floor, "record.cjs"))}`;
  await timed(box, tool, step, timeout);
  delete box.env.NODE_OPTIONS;
  return timed(box, join(floor, "replay.cjs"), { command: step.command, proof: /replayed/ }, timeout);
}

/** One pass in a fresh folder. Like a user's second command, it follows `init` and one `validate`. */
export async function measure(
  tool: string,
  workload: Workload,
  size: number,
  timeout: number,
  time = timed,
): Promise<Pass> {
  const box = new Sandbox(Object.entries(workload.files(size)));
  Object.assign(box.env, workload.env);
  try {
    await box.run(tool, ["init", "-input=false"]);
    const steps = stepsFor(
      workload.instances ?? size,
      /^(tofu|terraform)$/.test(basename(tool)) ? [] : workload.ownFlags,
    );
    const pass = new Map<Phase | "first validate", Figure>([
      ["first validate", await time(box, tool, steps.validate, timeout)],
    ]);
    for (const phase of ["validate", "plan", "apply", "replan"] as const) {
      if (phase === "plan" || phase in workload.goal) pass.set(phase, await time(box, tool, steps[phase], timeout));
    }
    return pass;
  } finally {
    box.remove();
  }
}
