// What applying one root and applying many have in common.
import { PHRASES, DiagnosticError, errorOf, warning, type Diagnostic } from "@yuba/diagnostics";
import type { Applied, Outcome, PlanOptions, Proposal } from "@yuba/engine";
import type { Invocation } from "../invocation.js";
import { confirm } from "../terminal/prompts.js";
import { planningFlags, planOptions } from "./plan.js";

const QUESTIONS = {
  normal: [PHRASES.approveApply, "Yuba will do what is shown above."],
  destroy: [PHRASES.approveDestroy, "Yuba will destroy every object that is shown above. There is no undo."],
  "refresh-only": [PHRASES.approveApply, "Yuba will record these changes in the state, and change no real object."],
} as const;

/** What the question about a plan says. */
interface Question {
  readonly mode: keyof typeof QUESTIONS;
  /** Words that name any workspace but the default one. */
  readonly where: string;
  readonly inDoubt: boolean;
}

/** Shows each plan of an apply, and asks for approval unless the flags give it. */
export class Approval<Shown extends Pick<Proposal, "diagnostics">> {
  readonly #cli: Invocation;
  readonly #told = new Set<Diagnostic>();
  #displayed: Shown | undefined;

  constructor(cli: Invocation) {
    this.#cli = cli;
    if (cli.flags.bool("json") && !cli.flags.bool("auto-approve"))
      cli.misuse("Approval required", "With -json there is no way to ask. Use -auto-approve, or apply a saved plan.");
  }

  planned(proposal: Shown, round: number, show: () => void): void {
    if (this.#cli.flags.bool("converge")) this.#cli.view.note(`\nRound ${round}`, "bold");
    show();
    this.#displayed = proposal;
  }

  options(about: (proposal: Shown) => Promise<Question>): {
    approve(proposal: Shown): Promise<boolean>;
    attended: boolean;
    converge: boolean;
  } {
    const { flags } = this.#cli;
    const attended = !flags.bool("auto-approve");
    return {
      attended,
      converge: flags.bool("converge"),
      approve: async (proposal) => !attended || this.#ask(proposal, await about(proposal)),
    };
  }

  async #ask(proposal: Shown, { mode, where, inDoubt }: Question): Promise<boolean> {
    const cli = this.#cli;
    // The engine ignores what a listener throws, and no one may be asked to approve what they have not seen.
    if (this.#displayed !== proposal) throw new Error("the plan could not be shown");
    if (!cli.interactive) {
      const remedy = "Input is turned off, so nothing was applied. Use -auto-approve, or apply a saved plan.";
      throw new DiagnosticError(errorOf("not-approved", "Approval required", remedy));
    }
    cli.view.diagnostics(this.untold(proposal).diagnostics);
    for (const one of proposal.diagnostics) this.#told.add(one);
    const [question, detail] = QUESTIONS[mode];
    const doubts = inDoubt ? " Approving also records that you have looked for each object in doubt." : "";
    return confirm(cli, `${question}${where}?`, detail + doubts);
  }

  /** Without the diagnostics that were shown before a question. */
  untold<T extends Pick<Proposal, "diagnostics">>(outcome: T): T {
    return { ...outcome, diagnostics: outcome.diagnostics.filter((one) => !this.#told.has(one)) };
  }
}

export function checkFlagsForSaved(cli: Invocation): void {
  const unused = planningFlags(cli);
  if (unused.length > 0)
    cli.view.diagnostics([
      warning(
        "Planning flags are not used",
        `A saved plan is applied as it was made, whatever ${unused.join(" and ")} may say.`,
      ),
    ]);
  if (cli.flags.bool("converge"))
    cli.misuse("Conflicting flags", "-converge makes its own plans, so it cannot be used with a saved one.");
}

export function destroyOptions(cli: Invocation): PlanOptions {
  const options = planOptions(cli);
  if (options.mode !== "normal")
    cli.misuse("Conflicting flags", `"yuba destroy" cannot be used with -${options.mode}.`);
  return { ...options, mode: "destroy" };
}

/** A script that sees a destroy succeed takes the objects to be gone. */
export function conclude<T extends Pick<Applied, "counts">>(
  cli: Invocation,
  mode: PlanOptions["mode"],
  outcome: Outcome<T>,
): T {
  const applied = cli.need(outcome);
  const { forgotten, destroyed } = applied.counts;
  if (mode !== "destroy" || forgotten === 0 || cli.flags.bool("suppress-forget-errors")) return applied;
  const detail = `The destroy is complete, with ${destroyed} destroyed and ${forgotten} only forgotten. What was forgotten still exists, and nothing manages it. If that is intended, give -suppress-forget-errors.`;
  throw new DiagnosticError(errorOf("objects-remain", "Objects remain after the destroy", detail));
}

export function noteDeferred(cli: Invocation, count: number): void {
  if (count > 0) cli.view.note(`Still deferred: ${count}. Apply again, or use -converge.`);
}
