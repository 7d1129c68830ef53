import type { PlanOptions, Proposal } from "@yuba/engine";
import { decodeText } from "@yuba/hcl";
import { isPlanFile } from "@yuba/plans";
import { engineFor, runOptions } from "../engine.js";
import { readNamed, writePrivate } from "../files.js";
import type { Invocation } from "../invocation.js";

function addresses(cli: Invocation, flag: "target" | "exclude"): string[] | undefined {
  const listed = cli.flags.all(`${flag}-file`).flatMap((name) => {
    const { value: text, diagnostics } = decodeText(readNamed(cli, name, `${flag} file`), name);
    const lines = cli
      .need({ ok: diagnostics.length === 0, value: text, diagnostics })
      .split(/[\r\n]/)
      .map((line) => line.trim())
      .filter((line) => line && !line.startsWith("#"));
    // Taking it for no targets at all would plan everything, which is the opposite of what was asked.
    if (lines.length === 0 && flag === "target") cli.misuse("Empty target file", `${name} lists no address.`);
    return lines;
  });
  const all = [...cli.flags.all(flag), ...listed];
  return all.length > 0 ? all : undefined;
}

export function planOptions(cli: Invocation): PlanOptions {
  const { flags } = cli;
  const conflict = (first: string, second: string): never =>
    cli.misuse("Conflicting flags", `${first} cannot be used with ${second}.`);
  const mode = flags.bool("destroy") ? "destroy" : flags.bool("refresh-only") ? "refresh-only" : "normal";
  const refresh = flags.text("refresh") === "changed" ? "changed" : flags.bool("refresh", true);
  const given = (flag: string): boolean => flags.all(flag).length + flags.all(`${flag}-file`).length > 0;
  if (flags.bool("destroy") && flags.bool("refresh-only")) conflict("-destroy", "-refresh-only");
  if (mode === "refresh-only" && refresh !== true) conflict("-refresh-only", `-refresh=${refresh}`);
  if (given("target") && given("exclude")) conflict("-target", "-exclude");
  if (flags.all("invoke").length > 1) cli.misuse("Conflicting flags", "-invoke runs one action, so give it once.");
  return {
    ...runOptions(cli),
    mode,
    refresh,
    targets: addresses(cli, "target"),
    excludes: addresses(cli, "exclude"),
    replace: flags.all("replace"),
    invoke: flags.text("invoke"),
    allowDeferral: flags.bool("allow-deferral"),
    order: flags.text("order") === "instance" ? "instance" : "resource",
  };
}

const PLANNING_FLAGS = [
  "destroy",
  "refresh-only",
  "refresh",
  "replace",
  "invoke",
  "target",
  "target-file",
  "exclude",
  "exclude-file",
  "allow-deferral",
  "order",
];

/** Those that were given, of the flags that only a new plan can follow. */
export function planningFlags({ flags }: Invocation, more: readonly string[] = []): string[] {
  return [...PLANNING_FLAGS, ...more].filter((flag) => flags.text(flag)).map((flag) => `-${flag}`);
}

/** Whoever reviews a saved plan must not take it for the one that these flags would make. */
export function refusePlanningFlags(cli: Invocation, more: readonly string[] = []): void {
  const given = planningFlags(cli, ["state", ...more]).join(" and ");
  if (given)
    cli.misuse(
      "Conflicting flags",
      `A saved plan is shown as it was made, so ${given} cannot be used with one. Leave out the plan to make a new one.`,
    );
}

/** The plan to review. */
export async function savedOrNew(cli: Invocation, file: string | undefined): Promise<Proposal> {
  if (!file) return cli.need(await engineFor(cli).plan(planOptions(cli)));
  const bytes = readNamed(cli, file, "plan");
  // The key of an encrypted plan may come from a variable.
  refusePlanningFlags(cli, isPlanFile(bytes) ? ["var", "var-file"] : []);
  return cli.need(await engineFor(cli).loadPlan(bytes, file));
}

/** A plan that failed before it got anywhere would only hide its errors. */
export function showPlan(cli: Invocation, proposal: Proposal): void {
  const { errored, changes, outputs } = proposal.plan;
  if (!errored || changes.length + outputs.length > 0) cli.view.plan?.(proposal);
}

export async function plan(cli: Invocation): Promise<number> {
  const { flags, view } = cli;
  const [out, generateConfigOut] = [flags.text("out"), flags.text("generate-config-out")];
  const outcome = await engineFor(cli).plan({ ...planOptions(cli), generateConfigOut });
  if (outcome.value) showPlan(cli, outcome.value);
  view.diagnostics(outcome.diagnostics);
  if (outcome.value && out) writePrivate(cli, out, "plan", await outcome.value.save());
  if (!outcome.ok) return 1;

  const generated = outcome.value.plan.changes.some(({ generatedConfig }) => generatedConfig);
  return concludePlan(cli, outcome.value.applyable, generated ? generateConfigOut : undefined);
}

/** Says what to do next, and gives the exit code. */
export function concludePlan(cli: Invocation, applyable: boolean, generatedFile?: string): number {
  const { flags, view } = cli;
  const out = flags.text("out");
  if (applyable && !cli.io.env.TF_IN_AUTOMATION && !flags.bool("json") && !flags.bool("concise")) {
    // tfcmt takes a rule for the end of the diff and of the warnings.
    view.note(`\n${"─".repeat(Math.max(cli.terminal.width - 1, 5))}`);
    if (generatedFile) view.note(`\nConfiguration was generated in ${generatedFile}. Review it before you apply.`);
    view.note(
      out
        ? `\nSaved the plan to: ${out}\nTo do exactly this, run:\n    yuba apply ${JSON.stringify(out)}`
        : "\nThis plan was not saved. To apply exactly this, plan with -out.",
    );
  }
  return applyable && flags.bool("detailed-exitcode") ? 2 : 0;
}
