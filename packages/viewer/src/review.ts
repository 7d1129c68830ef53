import { formatAddress } from "@yuba/addresses";
import type { Diagnostic } from "@yuba/diagnostics";
import type { Proposal } from "@yuba/engine";
import { likelyRenames } from "@yuba/plans";
import { printable } from "@yuba/render";
import { Causes } from "./causes.js";
import { dependencyGraph } from "./dependencies.js";
import { executionGraph } from "./execution.js";
import type { Entry, Kind, ModuleNode, PageData } from "./page-data.js";
import { Pool } from "./pool.js";
import { rowsOf, type Row } from "./rows.js";

const MOST_WARNINGS = 20;

export async function pageData(proposal: Proposal, title: string): Promise<PageData> {
  const { plan } = proposal;
  const rows = rowsOf(plan);
  const planned = new Map(rows.flatMap(({ address, kinds }, at) => (kinds[0] === "drift" ? [] : [[address, at]])));
  const dependencies = await dependencyGraph(proposal, rows);
  const execution = executionGraph(plan.graph, planned);
  const texts = new Pool<string>();
  const causes = new Causes(proposal, texts, planned);
  const modules = new Pool<ModuleNode>();
  const root = modules.indexOf({ name: "All modules" });

  const entries: Entry[] = [];
  for (const { kinds, address, module, block, lines, change } of rows) {
    entries.push({
      kinds,
      address,
      module: module.reduce((parent, name) => modules.indexOf({ name, parent }), root),
      diff: lines.map((line) => texts.indexOf(line)),
      why: change && (await causes.of(change)),
      block: dependencies.indexes.get(block),
      step: execution.indexes.get(entries.length),
    });
  }
  return {
    title,
    headline: headline(proposal, rows),
    timestamp: plan.timestamp,
    inDoubt: plan.inDoubt?.map((address) => printable(formatAddress(address))) ?? [],
    notices: notices(proposal).map(printable),
    entries,
    modules: modules.items,
    texts: texts.items,
    causes: causes.pool.items,
    dependencies: dependencies.nodes,
    execution: execution.nodes,
  };
}

/** Each thing that the plan holds has its part, so that no count of zero stands for the whole. */
function headline({ summary, plan }: Proposal, rows: readonly Row[]): string {
  const counted = (kind: Kind, words: string): string | false => {
    const { length } = rows.filter(({ kinds }) => kinds.includes(kind));
    return length > 0 && `${length} ${words.replace("(s)", length === 1 ? "" : "s")}`;
  };
  const { add, change, remove } = summary;
  const actions = [
    counted("import", "to import"),
    add + change + remove > 0 && `${add} to add, ${change} to change, ${remove} to destroy`,
    summary.forget > 0 && `${summary.forget} to forget`,
    counted("move", "to move"),
    counted("read", "to read"),
    counted("invoke", "action(s) to invoke"),
    counted("output", "output(s) to change"),
  ].filter(Boolean);
  const drift = counted(
    "drift",
    plan.mode === "refresh-only" ? "outside change(s) to record" : "object(s) changed outside of Yuba",
  );
  const idle =
    plan.deferred.length > 0
      ? "Nothing can be done yet"
      : !drift
        ? "No changes"
        : plan.mode !== "refresh-only" && "Nothing to apply";
  const sentences = [
    plan.errored && "Planning failed",
    actions.length > 0 ? actions.join(", ") : !plan.errored && idle,
    drift,
    counted("deferred", "deferred"),
  ];
  return `${sentences.filter(Boolean).join(". ")}.`;
}

/** What a reviewer must know that no single change shows. */
function notices({ plan, diagnostics }: Proposal): string[] {
  const warnings = [...new Set(diagnostics.filter(({ code }) => code !== "in-doubt").map(warningText))];
  return [
    plan.errored && "This plan is incomplete and cannot be applied.",
    plan.mode === "destroy" && "This is a plan to destroy.",
    plan.mode === "refresh-only" &&
      !plan.invocations &&
      "This plan only refreshes: applying it records the drift, and undoes none of it.",
    plan.targets.length > 0 && `This plan is limited to ${plan.targets.join(", ")}.`,
    plan.excludes.length > 0 && `This plan leaves out ${plan.excludes.join(", ")}.`,
    (plan.skippedRefreshes ?? 0) > 0 && `Unchanged objects that were not checked for drift: ${plan.skippedRefreshes}.`,
    ...likelyRenames(plan)
      .slice(0, MOST_WARNINGS)
      .map(
        ({ from, to }) =>
          `${formatAddress(from)} is destroyed and ${formatAddress(to)} created with the same arguments. If it was only renamed, a moved block would keep it.`,
      ),
    ...warnings.slice(0, MOST_WARNINGS),
    warnings.length > MOST_WARNINGS && `More warnings: ${warnings.length - MOST_WARNINGS}.`,
  ].filter((notice) => notice !== false);
}

/** Without the detail and the source lines, either of which may quote a secret. */
function warningText({ severity, summary, subject }: Diagnostic): string {
  const place = subject ? ` (${subject.file.name}:${subject.file.lineAt(subject.start)})` : "";
  return `${severity === "error" ? "Error" : "Warning"}: ${summary}${place}`;
}
