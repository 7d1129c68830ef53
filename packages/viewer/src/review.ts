import { formatAddress } from "@yuba/addresses";
import type { Diagnostic } from "@yuba/diagnostics";
import type { Proposal } from "@yuba/engine";
import { printable } from "@yuba/render";
import { Causes } from "./causes.js";
import { dependencyGraph } from "./dependencies.js";
import { executionGraph } from "./execution.js";
import type { Entry, ModuleNode, PageData } from "./page-data.js";
import { Pool } from "./pool.js";
import { rowsOf } from "./rows.js";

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
    headline: headline(proposal),
    timestamp: plan.timestamp,
    notices: notices(proposal).map(printable),
    entries,
    modules: modules.items,
    texts: texts.items,
    causes: causes.pool.items,
    dependencies: dependencies.nodes,
    execution: execution.nodes,
  };
}

function headline({ summary, hasChanges, plan }: Proposal): string {
  if (!hasChanges && !plan.errored) return plan.deferred.length > 0 ? "Nothing can be done yet." : "No changes.";
  const parts = [
    summary.import > 0 && `${summary.import} to import`,
    `${summary.add} to add`,
    `${summary.change} to change`,
    `${summary.remove} to destroy`,
    summary.forget > 0 && `${summary.forget} to forget`,
  ];
  return `${parts.filter(Boolean).join(", ")}.`;
}

/** What a reviewer must know that no single change shows. */
function notices({ plan, diagnostics }: Proposal): string[] {
  const warnings = [...new Set(diagnostics.filter(({ code }) => code !== "in-doubt").map(warningText))];
  return [
    plan.errored && "Planning failed. This plan is incomplete and cannot be applied.",
    plan.inDoubt !== undefined &&
      `In doubt, as they may exist though the state lacks them: ${plan.inDoubt.map(formatAddress).join(", ")}.`,
    plan.mode === "destroy" && "This is a plan to destroy.",
    plan.mode === "refresh-only" && "This plan only refreshes: applying it records the drift, and undoes none of it.",
    plan.targets.length > 0 && `This plan is limited to ${plan.targets.join(", ")}.`,
    plan.excludes.length > 0 && `This plan leaves out ${plan.excludes.join(", ")}.`,
    (plan.skippedRefreshes ?? 0) > 0 && `Unchanged objects that were not checked for drift: ${plan.skippedRefreshes}.`,
    ...warnings.slice(0, MOST_WARNINGS),
    warnings.length > MOST_WARNINGS && `More warnings: ${warnings.length - MOST_WARNINGS}.`,
  ].filter((notice) => notice !== false);
}

/** Without the detail and the source lines, either of which may quote a secret. */
function warningText({ severity, summary, subject }: Diagnostic): string {
  const place = subject ? ` (${subject.file.name}:${subject.file.lineAt(subject.start)})` : "";
  return `${severity === "error" ? "Error" : "Warning"}: ${summary}${place}`;
}
