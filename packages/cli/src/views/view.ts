import type { Diagnostic } from "@yuba/diagnostics";
import { PHRASES } from "@yuba/diagnostics";
import type { Applied, EngineEvent, Listing, Proposal } from "@yuba/engine";
import type { RootsEvent, RootsProposal } from "@yuba/roots";
import type { State } from "@yuba/state";
import type { SuiteResult, TestEvent } from "@yuba/testing";
import type { Flags } from "../args/flags.js";

export type TestReport = TestEvent | ({ readonly type: "concluded" } & SuiteResult);
export type TaskEvent = Extract<EngineEvent, { task: unknown }>;
export type ActionEvent = Extract<EngineEvent, { type: "action" }>;
/** With its root, where many are worked on. */
export type Task = TaskEvent["task"] & { readonly root?: string };
export type RootTurn = Extract<RootsEvent, { phase: string }>;

/** Where a command reports. A command that only prints a result needs no more than the first three. */
export interface View {
  /** A line of prose. */
  note(text: string, style?: "bold" | "green"): void;
  diagnostics(diagnostics: readonly Diagnostic[]): void;
  close(): void;
  progress?(event: TaskEvent): void;
  action?(event: ActionEvent): void;
  listing?(listing: Listing): void;
  /** A task is still under way. */
  reminder?(task: Task, milliseconds: number): void;
  plan?(proposal: Proposal): void;
  /** `saved` if the plan was not made in this run, and so has not been shown. */
  applying?(proposal: Proposal, saved: boolean): void;
  applied?(counts: Applied["counts"], operation: "apply" | "destroy"): void;
  outputs?(outputs: State["outputs"]): void;
  /** What follows is about this root, or about none. */
  within?(root: string | undefined): void;
  turn?(turn: RootTurn): void;
  rootsPlan?(proposal: RootsProposal): void;
  test?(report: TestReport): void;
}

/** Without the warnings that `-deprecation` turns off. */
export function withoutSilenced(diagnostics: readonly Diagnostic[], flags: Flags): readonly Diagnostic[] {
  const level = flags.text("deprecation");
  const hidden =
    level === "module:none"
      ? ["deprecated", "deprecated-remote"]
      : level === "module:local"
        ? ["deprecated-remote"]
        : [];
  return diagnostics.filter(({ severity, code = "" }) => severity === "error" || !hidden.includes(code));
}

export function describeCounts(
  { added, changed, destroyed, imported, forgotten, invoked }: Applied["counts"],
  operation: "apply" | "destroy",
): string {
  const forgot = forgotten > 0 ? `, ${forgotten} forgotten` : "";
  if (operation === "destroy") return `${PHRASES.destroyed} ${destroyed} destroyed${forgot}.`;
  return `${PHRASES.applied} ${imported > 0 ? `${imported} imported, ` : ""}${added} added, ${changed} changed, ${destroyed} destroyed${forgot}.${invoked ? ` Actions: ${invoked} invoked.` : ""}`;
}
