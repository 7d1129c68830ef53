import type { Diagnostic } from "@yuba/diagnostics";
import { isApplyable, reportedDrift, type Plan } from "@yuba/plans";
import { palette } from "../text.js";
import { countsText } from "./notes.js";
import { oneLine } from "./outline.js";
import { codeSpan, type SummaryOptions } from "./summary.js";

/** One plan of many root modules. */
export interface RootsReview {
  readonly roots: readonly { readonly name: string; readonly plan: Plan }[];
  readonly errored: boolean;
  /** Why it may not show all that follows from it. Indented lines in a detail are the items of a list. */
  readonly gaps: readonly Pick<Diagnostic, "summary" | "detail">[];
}

const isQuiet = (plan: Plan): boolean =>
  !isApplyable(plan) &&
  !plan.errored &&
  !plan.inDoubt &&
  !plan.skippedRefreshes &&
  plan.deferred.length + reportedDrift(plan).length === 0;

/** Each root's plan under its name, as `renderOne` gives it, and then one total. Roots with nothing to show are only named. */
export function renderRootsPlan(
  { roots, errored, gaps }: RootsReview,
  renderOne: (plan: Plan) => string,
  { format, color = false }: SummaryOptions,
): string {
  const markdown = format === "markdown";
  const strong = markdown ? (text: string): string => `**${text}**` : palette(color).bold;
  const code = (text: string): string => (markdown ? codeSpan(oneLine(text)) : oneLine(text));
  const paragraphs = roots
    .filter(({ plan }) => !isQuiet(plan))
    .flatMap(({ name, plan }) => [
      markdown ? `### ${code(name)}` : strong(`══ Root ${code(name)} ══`),
      renderOne(plan).replace(/^\n+|\n+$/g, ""),
    ]);
  const quiet = roots.filter(({ plan }) => isQuiet(plan)).map(({ name }) => code(name));
  if (markdown && paragraphs.length > 0) paragraphs.push("### All roots");
  if (quiet.length > 0) paragraphs.push(`${strong("Unchanged:")} ${quiet.join(", ")}`);

  const changing = roots.filter(({ plan }) => isApplyable(plan)).length;
  const deferred = roots.flatMap(({ plan }) => plan.deferred).length;
  const counts = countsText({
    changes: roots.flatMap(({ plan }) => plan.changes),
    invocations: roots.flatMap(({ plan }) => plan.invocations ?? []),
  });
  if (errored) paragraphs.push(`${strong("Planning failed.")} This plan is incomplete and cannot be applied.`);
  else if (changing + deferred + gaps.length === 0)
    paragraphs.push(`${strong("No changes.")} There is nothing to do in any root.`);
  else
    paragraphs.push(
      `${strong("Total:")} ${counts} Roots that change: ${changing} of ${roots.length}.${deferred > 0 ? ` Deferred: ${deferred}.` : ""}`,
    );
  for (const { summary, detail } of gaps) {
    paragraphs.push(`${strong("Incomplete:")} ${code(summary)}.`);
    // In a terminal the warning itself follows. A pull request has only this text.
    if (markdown)
      paragraphs.push(
        detail
          .split("\n")
          .flatMap((line) => (line.startsWith(" ") ? `- ${code(line.trim())}` : []))
          .join("\n"),
      );
  }
  return `${markdown ? "" : "\n"}${paragraphs.join("\n\n")}\n`;
}
