import type { Diagnostic } from "@yuba/diagnostics";
import type { Proposal } from "@yuba/engine";
import { pageOf, type PageOptions } from "./page.js";
import { contentPolicy } from "./policy.js";
import { pageData } from "./review.js";

const escaped = (text: string): string => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A page for a plan of many roots: a list of them, with each changing root's own page framed under its name. */
export async function renderRootsPage(
  {
    roots,
    gaps,
  }: {
    readonly roots: readonly { readonly name: string; readonly proposal: Proposal }[];
    readonly gaps: readonly Diagnostic[];
  },
  { title = "Plan" }: PageOptions = {},
): Promise<string> {
  const parts = gaps.map(
    ({ summary, detail }) => `<h2>Incomplete: ${escaped(summary)}</h2><pre>${escaped(detail)}</pre>`,
  );
  for (const { name, proposal } of roots) {
    const { applyable, plan } = proposal;
    if (!applyable && plan.deferred.length === 0 && !plan.inDoubt) {
      parts.push(`<p>${escaped(name)}: no changes</p>`);
      continue;
    }
    const review = await pageData(proposal, name);
    const page = escaped(await pageOf(review));
    parts.push(
      `<details open><summary><b>${escaped(name)}</b>: ${review.headline}</summary><iframe title="${escaped(name)}" width="100%" height="720" srcdoc="${page}"></iframe></details>`,
    );
  }
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${await contentPolicy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${escaped(title)} · Yuba</title>
</head>
<body>
<h1>${escaped(title)}</h1>
${parts.join("\n")}
</body>
</html>
`;
}
