import type { Proposal } from "@yuba/engine";
import { SCRIPT, STYLE } from "./assets.generated.js";
import type { PageData } from "./page-data.js";
import { contentPolicy } from "./policy.js";
import { pageData } from "./review.js";

/** What a page says beside its plan. */
export interface PageOptions {
  /** The page's heading. "Plan" by default. */
  readonly title?: string | undefined;
}

/** A page for reviewing a plan, as one HTML document that needs no network. It holds no sensitive value. */
export async function renderPage(proposal: Proposal, { title = "Plan" }: PageOptions = {}): Promise<string> {
  return pageOf(await pageData(proposal, title));
}

export async function pageOf(review: PageData): Promise<string> {
  // With no "<" in it, nothing in the data can end its element or start a comment.
  const data = JSON.stringify(review).replaceAll("<", "\\u003c");
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${await contentPolicy()}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${review.title.replaceAll("&", "&amp;").replaceAll("<", "&lt;")} · Yuba</title>
<style>${STYLE}</style>
</head>
<body>
<noscript>This page needs JavaScript to show the plan.</noscript>
<script type="application/json" id="data">${data}</script>
<script>${SCRIPT}</script>
</body>
</html>
`;
}
