import { PHRASES, DiagnosticError, errorOf, warning, type Diagnostic } from "@yuba/diagnostics";
import type { Applied, Outcome, PlanOptions, Proposal } from "@yuba/engine";
import { engineFor, runOptions } from "../engine.js";
import { readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";
import { confirm } from "../terminal/prompts.js";
import { planOptions, showPlan } from "./plan.js";

const QUESTIONS = {
  normal: [PHRASES.approveApply, "Yuba will do what is shown above."],
  destroy: [PHRASES.approveDestroy, "Yuba will destroy every object that is shown above. There is no undo."],
  "refresh-only": [PHRASES.approveApply, "Yuba will record these changes in the state, and change no real object."],
} as const;

const PLANNING_FLAGS = [
  "destroy",
  "refresh-only",
  "replace",
  "target",
  "target-file",
  "exclude",
  "exclude-file",
  "order",
];

async function planAndApply(cli: Invocation, options: PlanOptions): Promise<Applied> {
  const { flags, view } = cli;
  const [autoApprove, converge] = [flags.bool("auto-approve"), flags.bool("converge")];
  if (flags.bool("json") && !autoApprove)
    cli.misuse("Approval required", "With -json there is no way to ask. Use -auto-approve, or apply a saved plan.");
  let displayed: Proposal | undefined;
  const engine = engineFor(cli, {
    onEvent(event) {
      if (event.type === "applying") view.applying?.(event.proposal, false);
      if (event.type !== "planned") return;
      if (converge) view.note(`\nRound ${event.round}`, "bold");
      showPlan(cli, event.proposal);
      displayed = event.proposal;
    },
  });
  const shown = new Set<Diagnostic>();
  const approve = async (proposal: Proposal): Promise<boolean> => {
    const { plan, diagnostics } = proposal;
    // The engine ignores what a listener throws, and no one may be asked to approve what they have not seen.
    if (displayed !== proposal) throw new Error("the plan could not be shown");
    if (!cli.interactive)
      throw new DiagnosticError(
        errorOf(
          "not-approved",
          "Approval required",
          "Input is turned off, so nothing was applied. Use -auto-approve, or apply a saved plan.",
        ),
      );
    view.diagnostics(diagnostics.filter((one) => !shown.has(one)));
    for (const one of diagnostics) shown.add(one);
    const workspace = cli.need(await engine.workspaces.current());
    const [question, detail] = QUESTIONS[plan.mode];
    const doubts = plan.inDoubt ? " Approving also records that you have looked for each object in doubt." : "";
    return confirm(
      cli,
      `${question}${workspace === "default" ? "" : ` in workspace "${workspace}"`}?`,
      detail + doubts,
    );
  };
  const outcome = await engine.apply({
    ...options,
    converge,
    approve: autoApprove ? () => true : approve,
    attended: !autoApprove,
  });
  return conclude(cli, options.mode, { ...outcome, diagnostics: outcome.diagnostics.filter((one) => !shown.has(one)) });
}

async function applySaved(cli: Invocation, name: string): Promise<Applied> {
  const { signal } = planOptions(cli);
  const unused = PLANNING_FLAGS.filter((flag) => cli.flags.text(flag)).map((flag) => `-${flag}`);
  if (unused.length > 0)
    cli.view.diagnostics([
      warning(
        "Planning flags are not used",
        `A saved plan is applied as it was made, whatever ${unused.join(" and ")} may say.`,
      ),
    ]);
  if (cli.flags.bool("converge"))
    cli.misuse("Conflicting flags", "-converge makes its own plans, so it cannot be used with a saved one.");
  const engine = engineFor(cli, {
    onEvent: (event) => event.type === "applying" && cli.view.applying?.(event.proposal, true),
  });
  const proposal = cli.need(await engine.loadPlan(readNamed(cli, name, "plan"), name));
  return conclude(cli, proposal.plan.mode, await engine.applyPlan(proposal, { ...runOptions(cli), signal }));
}

/** A script that sees a destroy succeed takes the objects to be gone. */
function conclude(cli: Invocation, mode: PlanOptions["mode"], outcome: Outcome<Applied>): Applied {
  const applied = cli.need(outcome);
  const { forgotten, destroyed } = applied.counts;
  if (mode !== "destroy" || forgotten === 0 || cli.flags.bool("suppress-forget-errors")) return applied;
  const detail = `The destroy is complete, with ${destroyed} destroyed and ${forgotten} only forgotten. What was forgotten still exists, and nothing manages it. If that is intended, give -suppress-forget-errors.`;
  throw new DiagnosticError(errorOf("objects-remain", "Objects remain after the destroy", detail));
}

export async function apply(cli: Invocation): Promise<void> {
  const [saved] = cli.operands;
  const { counts, state, deferred } = await (saved === undefined
    ? planAndApply(cli, planOptions(cli))
    : applySaved(cli, saved));
  cli.view.applied?.(counts, "apply");
  if (deferred.length > 0) cli.view.note(`Still deferred: ${deferred.length}. Apply again, or use -converge.`);
  cli.view.outputs?.(state.outputs);
}

export async function destroy(cli: Invocation): Promise<void> {
  const options = planOptions(cli);
  if (options.mode !== "normal")
    cli.misuse("Conflicting flags", `"yuba destroy" cannot be used with -${options.mode}.`);
  const { counts } = await planAndApply(cli, { ...options, mode: "destroy" });
  cli.view.applied?.(counts, "destroy");
}

export async function refresh(cli: Invocation): Promise<void> {
  const { state } = cli.need(
    await engineFor(cli).apply({
      ...planOptions(cli),
      mode: "refresh-only",
      refresh: true,
      replace: [],
      allowEmpty: true,
    }),
  );
  cli.view.outputs?.(state.outputs);
}
