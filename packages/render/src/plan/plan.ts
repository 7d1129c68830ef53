import { formatAddress } from "@yuba/addresses";
import { PHRASES } from "@yuba/diagnostics";
import {
  likelyRenames,
  hasMoved,
  relevantDrift,
  schemaKey,
  type Action,
  type Plan,
  type Rename,
  type ResourceChange,
} from "@yuba/plans";
import type { Path } from "@yuba/values";
import type { Diff } from "../diff/model.js";
import { pathTree, type PathTree } from "../diff/pair.js";
import { DEFAULT_WIDTH, type RenderOptions } from "../options.js";
import { Pen, actionSymbol } from "../print/pen.js";
import { plural, printable, wrapText } from "../text.js";
import { diffChange, isShown, printChange, printOutputChanges } from "./change.js";
import { printInvocation } from "./invocation.js";
import { IN_DOUBT, DEFERRAL_REASONS, countsText, nothingToDo, skippedText } from "./notes.js";

const BATCH = 64;

const LEGEND: readonly (readonly [Action, string])[] = [
  ["create", "create"],
  ["update", "update in-place"],
  ["delete", "destroy"],
  ["delete-then-create", "destroy and then create replacement"],
  ["create-then-delete", "create replacement and then destroy"],
  ["forget-then-create", "forget and then create replacement"],
  ["read", "read (data resources)"],
  ["forget", "forget"],
];

/** A whole plan for a person to read. It starts with an empty line, and ends with a line ending. */
export function renderPlan(plan: Plan, options: RenderOptions): string {
  return new PlanText(plan, options).render();
}

class PlanText {
  readonly #plan: Plan;
  readonly #pen: Pen;
  readonly #width: number;
  /** Each ends with a line ending, and an empty line goes before each. */
  readonly #paragraphs: string[] = [""];

  constructor(plan: Plan, options: RenderOptions) {
    this.#plan = plan;
    this.#pen = new Pen(options);
    this.#width = options.width ?? DEFAULT_WIDTH;
  }

  render(): string {
    const plan = this.#plan;
    const changes = plan.changes.filter(isShown);
    const outputs = printOutputChanges(plan, this.#pen);
    const acts = changes.some((change) => change.action !== "no-op" || hasMoved(change));
    const renames = likelyRenames(plan);
    this.#renames(renames);
    const drifted = (plan.mode === "refresh-only" || acts || outputs !== "") && this.#drift();
    const works = changes.length > 0 || plan.invocations !== undefined;
    if (works || outputs !== "") {
      if (drifted) this.#add(this.#pen.paint.gray("─".repeat(Math.max(this.#width - 1, 0))));
      if (works) this.#changes(changes);
      if (outputs !== "") this.#paragraphs.push(`${PHRASES.outputsHeading}\n${outputs}`);
      if (!works && !plan.errored) {
        this.#prose(`${PHRASES.onlyOutputs} to record the outputs ${PHRASES.onlyOutputsEnd}.`);
      }
    } else if (!drifted || plan.errored) this.#nothingToDo();
    if (renames.length > 0)
      this.#prose(
        `The moved blocks above this plan may save ${plural(renames.length, "object")} from being destroyed.`,
      );
    this.#deferred();
    this.#inDoubt();
    const skipped = skippedText(plan);
    if (skipped) this.#prose(skipped);
    return this.#paragraphs.join("\n");
  }

  #add(lines: string): void {
    this.#paragraphs.push(`${lines}\n`);
  }

  #prose(text: string): void {
    this.#add(wrapText(text, this.#width));
  }

  #diff(change: ResourceChange, relevant?: PathTree): Diff {
    return diffChange(change, this.#plan.schemas.get(schemaKey(change.provider.source, change.address)), relevant);
  }

  /** Says whether there was any to show. */
  #drift(): boolean {
    const shown = this.#driftTexts();
    if (shown.length === 0) return false;
    const { bold, cyan } = this.#pen.paint;
    this.#add(`${bold(cyan("Note:"))} ${bold(PHRASES.driftHeading)}`);
    this.#prose("These objects are not as the last apply left them:");
    for (const text of shown) this.#paragraphs.push(text);
    this.#prose(
      this.#plan.mode === "refresh-only"
        ? `${PHRASES.driftEnd}, a later plan may undo these. This is a refresh-only plan: applying it records them in the state, and undoes none.`
        : `${PHRASES.driftEnd}, the plan below may undo these or follow from them. Naming an attribute in ignore_changes also keeps it.`,
    );
    return true;
  }

  #driftTexts(): string[] {
    const plan = this.#plan;
    const drift = relevantDrift(plan).filter(isShown);
    if (plan.mode === "refresh-only") return drift.map((one) => printChange(one, this.#diff(one), true, this.#pen));
    const paths = new Map(drift.map(({ address }): [string, Path[]] => [formatAddress(address), []]));
    if (drift.length > 0) {
      for (const { address, path } of plan.relevantAttributes) paths.get(formatAddress(address))?.push(path);
    }
    return drift.flatMap((one) => {
      const diff = this.#diff(one, pathTree(paths.get(formatAddress(one.address))!));
      return diff.edit === "keep" ? [] : [printChange(one, diff, true, this.#pen)];
    });
  }

  #changes(changes: readonly ResourceChange[]): void {
    const { paint } = this.#pen;
    const actions = new Set(changes.map(({ action }) => action));
    const legend = LEGEND.filter(([action]) => actions.has(action));
    if (legend.length > 0) {
      const lines = legend.map(([action, meaning]) => `${actionSymbol(action, paint)} ${meaning}`);
      this.#add(["The symbols in this plan mean:", ...lines].join("\n"));
    }
    this.#prose(
      this.#plan.errored ? "Yuba planned the following actions, and then met an error:" : PHRASES.planHeading,
    );
    // Joining a batch makes one string of it. Until then each text is a tree of its pieces, several times its size.
    for (let at = 0; at < changes.length; at += BATCH) {
      const batch = changes.slice(at, at + BATCH);
      this.#paragraphs.push(
        batch.map((change) => printChange(change, this.#diff(change), false, this.#pen)).join("\n"),
      );
    }
    for (const invocation of this.#plan.invocations ?? [])
      this.#paragraphs.push(printInvocation(invocation, this.#plan.schemas, this.#pen));
    this.#add(`${paint.bold("Plan:")} ${countsText(this.#plan)}`);
  }

  #nothingToDo(): void {
    const { bold, red, green, yellow } = this.#pen.paint;
    const { errored, deferred } = this.#plan;
    const [verdict, rest] = nothingToDo(this.#plan);
    this.#add(`${bold((errored ? red : deferred.length > 0 ? yellow : green)(verdict))} ${bold(rest)}`);
  }

  /** They come first, since programs take every indented line after the first change for part of the diff. */
  #renames(renames: readonly Rename[]): void {
    if (renames.length === 0) return;
    this.#prose(
      "Hint: this plan destroys objects and creates others with the same arguments. If they were only renamed, add this to the root module to keep them:",
    );
    for (const { from, to } of renames)
      this.#add(printable(`moved {\n  from = ${formatAddress(from)}\n  to   = ${formatAddress(to)}\n}`));
  }

  #inDoubt(): void {
    const lines = this.#plan.inDoubt?.map((address) => `  # ${printable(formatAddress(address))}`) ?? [];
    if (lines.length === 0) return;
    this.#prose(`In doubt: ${IN_DOUBT}`);
    this.#add(lines.join("\n"));
  }

  #deferred(): void {
    const { deferred } = this.#plan;
    if (deferred.length === 0) return;
    const { bold } = this.#pen.paint;
    const lines = deferred.map(
      ({ address, reason }) => `${bold(`  # ${printable(address)}`)} is deferred: ${DEFERRAL_REASONS[reason]}`,
    );
    this.#add(`${bold("Deferred:")} ${deferred.length} to plan later.`);
    this.#add(lines.join("\n"));
    this.#prose('Apply this plan and then plan again, or use "yuba apply -converge" to repeat that until all is done.');
  }
}
