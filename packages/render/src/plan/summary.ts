import { formatAddress, formatCallAddress } from "@yuba/addresses";
import { reportedDrift, type Plan } from "@yuba/plans";
import type { RenderOptions } from "../options.js";
import { actionSymbol } from "../print/pen.js";
import { palette, type Palette } from "../text.js";
import { displayAddress } from "./heading.js";
import { occasionOf } from "./invocation.js";
import { IN_DOUBT, DEFERRAL_REASONS, countsText, nothingToDo, skippedText } from "./notes.js";
import { childrenOf, oneLine, outlinePlan, type Branch, type Entry } from "./outline.js";
import { renderPlan } from "./plan.js";

/** Which form a summary takes. */
export interface SummaryOptions {
  readonly format: "text" | "markdown";
  /** Only for text. */
  readonly color?: boolean | undefined;
}

/** How one format writes the parts of a summary. */
interface Notation {
  /** Users' text. */
  code(text: string): string;
  strong(text: string): string;
  entry(entry: Omit<Entry, "remarks">, remarks: string): string;
  /** What goes before an item of a tree, and before the lines under it. */
  branch(isLast: boolean): readonly [own: string, under: string];
}

function textNotation(paint: Palette): Notation {
  return {
    code: (text) => text,
    strong: paint.bold,
    entry: ({ action, name, verb }, remarks) => {
      const symbol = actionSymbol(action, paint).trim() || "=";
      return `${symbol} ${name}: ${verb}${remarks && paint.gray(` (${remarks})`)}`;
    },
    branch: (isLast) => (isLast ? ["└─ ", "   "] : ["├─ ", "│  "]),
  };
}

const MARKDOWN: Notation = {
  code: codeSpan,
  strong: (text) => `**${text}**`,
  entry: ({ action, name, verb }, remarks) => {
    const stressed = action.includes("delete") ? `**${verb}**` : verb;
    return `${codeSpan(name)}: ${stressed}${remarks && ` (${remarks})`}`;
  },
  branch: () => ["- ", "  "],
};

/** One line for each change, in a tree of modules, with deletes and replacements first. It holds no value. */
export function renderSummary(plan: Plan, { format, color = false }: SummaryOptions): string {
  const notation = format === "markdown" ? MARKDOWN : textNotation(palette(color));
  const { code, strong } = notation;
  const paragraphs: string[] = [];
  const section = (heading: string, lines: readonly string[]): void => {
    if (lines.length > 0) paragraphs.push([heading, ...(format === "markdown" ? [""] : []), ...lines].join("\n"));
  };
  const flat = (lines: readonly string[]): string[] =>
    lines.map((line, i) => notation.branch(i === lines.length - 1)[0] + line);

  if (plan.errored) paragraphs.push(`${strong("Planning failed.")} This plan is incomplete and cannot be applied.`);
  const [counts, tree] = [`${strong("Plan:")} ${countsText(plan)}`, treeLines(outlinePlan(plan), "", notation, [])];
  if (plan.invocations && tree.length === 0) paragraphs.push(counts);
  section(counts, tree);
  const name = (text: string): string => code(oneLine(text));
  section(
    strong("Actions:"),
    flat(
      plan.invocations?.map((one) => `${name(formatCallAddress(one.action))}: invoke${occasionOf(one, name)}`) ?? [],
    ),
  );
  const outputs = plan.outputs.filter(({ action }) => action !== "no-op");
  const outputLines = outputs.map(({ name, action }) =>
    notation.entry({ action, name: oneLine(name), verb: action }, ""),
  );
  section(strong("Changes to Outputs:"), flat(outputLines));
  const drifted = reportedDrift(plan).map((one) => {
    const verb = one.action === "delete" ? "deleted" : one.action === "no-op" ? "moved" : "changed";
    return notation.entry({ action: one.action, name: displayAddress(one), verb }, "");
  });
  // Recording the drift is what a refresh-only plan does.
  if (paragraphs.length === 0 && (plan.mode !== "refresh-only" || drifted.length === 0))
    paragraphs.push(`${strong(nothingToDo(plan)[0])} ${nothingToDo(plan)[1]}`);
  section(`${strong("Drift:")} ${drifted.length} changed outside of Yuba.`, flat(drifted));
  const deferred = plan.deferred.map(({ address, reason }) => `${code(oneLine(address))}: ${DEFERRAL_REASONS[reason]}`);
  section(`${strong("Deferred:")} ${deferred.length} to plan later.`, flat(deferred));
  section(
    `${strong("In doubt:")} ${IN_DOUBT}`,
    flat(plan.inDoubt?.map((one) => code(oneLine(formatAddress(one)))) ?? []),
  );
  const skipped = skippedText(plan);
  return `${[...paragraphs, ...(skipped ? [skipped] : [])].join("\n\n")}\n`;
}

function treeLines(branch: Branch, margin: string, notation: Notation, lines: string[]): string[] {
  const children = childrenOf(branch);
  children.forEach((child, i) => {
    const [own, under] = notation.branch(i === children.length - 1);
    if ("entries" in child) {
      lines.push(margin + own + notation.strong(notation.code(child.name)));
      treeLines(child, margin + under, notation, lines);
      return;
    }
    const remarks = child.remarks.map((phrase) =>
      phrase.map((part) => (typeof part === "string" ? part : notation.code(part.code))).join(""),
    );
    lines.push(margin + own + notation.entry(child, remarks.join("; ")));
  });
  return lines;
}

/** For a pull request: the summary, and under it the whole plan, folded away. */
export function renderPlanMarkdown(plan: Plan, options: Omit<RenderOptions, "color"> = {}): string {
  const text = renderPlan(plan, { ...options, color: false }).slice(1);
  const fence = backticksBeyond(text, 3);
  const details = `<details>\n<summary>The whole plan</summary>\n\n${fence}text\n${text}${fence}\n\n</details>\n`;
  return `${renderSummary(plan, { format: "markdown" })}\n${details}`;
}

/** Nothing in a code span is markup, a link or a mention. The text must be one line. */
export function codeSpan(text: string): string {
  const ticks = backticksBeyond(text, 1);
  const space = ticks.length > 1 || text === "" ? " " : "";
  return ticks + space + text + space + ticks;
}

/** A run of backticks that is longer than any in the text. */
function backticksBeyond(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}
