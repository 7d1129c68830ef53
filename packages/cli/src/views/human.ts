import type { Applied, Listing, Proposal } from "@yuba/engine";
import { renderOutputs, renderPlan, renderPlanMarkdown, renderRootsPlan, renderSummary } from "@yuba/render";
import type { RootsProposal } from "@yuba/roots";
import type { State } from "@yuba/state";
import type { Flags } from "../args/flags.js";
import type { Terminal } from "../terminal/terminal.js";
import type { LiveArea } from "./live.js";
import { PlainView } from "./plain.js";
import { actionLines, listingLines } from "./provider-calls.js";
import { printTestReport } from "./test.js";
import { describeCounts, type ActionEvent, type RootTurn, type Task, type TaskEvent, type TestReport } from "./view.js";
import { describeEvent, describeReminder, printable } from "./wording.js";

export function renderOptions(
  { color, width }: Terminal,
  flags: Flags,
): { color: boolean; width: number; showSensitive: boolean } {
  return { color, width, showSensitive: flags.bool("show-sensitive") };
}

export function planText({ plan }: Pick<Proposal, "plan">, terminal: Terminal, flags: Flags): string {
  const options = renderOptions(terminal, flags);
  if (flags.text("format") === "markdown")
    return (
      flags.bool("summary") ? renderSummary(plan, { format: "markdown" }) : renderPlanMarkdown(plan, options)
    ).trimEnd();
  return (
    flags.bool("summary") ? renderSummary(plan, { ...options, format: "text" }) : renderPlan(plan, options)
  ).trimEnd();
}

export function rootsPlanText({ roots, errored, gaps }: RootsProposal, terminal: Terminal, flags: Flags): string {
  return renderRootsPlan(
    { roots: roots.map(({ name, proposal: { plan } }) => ({ name, plan })), errored, gaps },
    (plan) => planText({ plan }, terminal, flags),
    { format: flags.text("format") === "markdown" ? "markdown" : "text", color: terminal.color },
  ).trimEnd();
}

/** Which events get a line. With a live area, what merely started is shown there. */
function getsLine({ type, task: { action } }: TaskEvent, live: boolean): boolean {
  if (action === "plan") return false;
  if (type === "start") return !live;
  if (type === "complete") return action !== "refresh" && action !== "provision";
  return type !== "failed" || live;
}

/** Tells a person what is going on. */
export class HumanView extends PlainView {
  readonly #live: LiveArea | undefined;
  /** Markdown is piped on as it is, so nothing else goes to standard output. */
  readonly #aside: boolean;
  readonly #concise: boolean;
  #root: string | undefined;

  constructor(terminal: Terminal, flags: Flags, live?: LiveArea) {
    super(terminal, flags);
    this.#live = live;
    this.#aside = flags.text("format") === "markdown";
    this.#concise = flags.bool("concise");
  }

  override note(text: string, style?: "bold" | "green"): void {
    if (this.#aside) this.terminal.printError(text);
    else super.note(text, style);
  }

  protected override warn(text: string): void {
    this.note(text);
  }

  progress(event: TaskEvent): void {
    this.#live?.take(event);
    if (this.#concise || !getsLine(event, this.#live !== undefined) || (event.type === "output" && !event.line.trim()))
      return;
    this.note(describeEvent(event), event.type === "output" ? undefined : "bold");
  }

  action(event: ActionEvent): void {
    const root = this.#root === undefined ? "" : `${printable(this.#root)}: `;
    if (!this.#concise)
      for (const line of actionLines(event)) this.note(root + line, event.stage === "output" ? undefined : "bold");
  }

  listing(listing: Listing): void {
    this.#live?.stop();
    this.terminal.print(listingLines(listing).join("\n"));
  }

  reminder(task: Task, milliseconds: number): void {
    if (!this.#live && !this.#concise) this.note(describeReminder(task, milliseconds), "bold");
  }

  plan(proposal: Proposal): void {
    this.#live?.stop();
    this.terminal.print(planText(proposal, this.terminal, this.flags));
  }

  rootsPlan(proposal: RootsProposal): void {
    this.#live?.stop();
    this.terminal.print(rootsPlanText(proposal, this.terminal, this.flags));
  }

  within(root: string | undefined): void {
    this.#root = root;
  }

  turn(turn: RootTurn): void {
    this.#live?.turn(turn);
  }

  applying({ plan }: Proposal): void {
    if (this.#root === undefined) this.#live?.follow(plan.graph);
  }

  applied(counts: Applied["counts"], operation: "apply" | "destroy"): void {
    this.#live?.stop();
    this.note(`\n${describeCounts(counts, operation)}`, "green");
  }

  outputs(outputs: State["outputs"]): void {
    this.#live?.stop();
    if (outputs.size === 0) return;
    this.note(`\nOutputs${this.#root === undefined ? "" : ` of ${printable(this.#root)}`}:\n`, "green");
    this.note(renderOutputs(outputs, renderOptions(this.terminal, this.flags)).trimEnd());
  }

  test(report: TestReport): void {
    printTestReport(report, this, this.terminal);
  }

  override close(): void {
    this.#live?.stop();
  }
}
