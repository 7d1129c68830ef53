import type { PageData } from "../src/page-data.js";
import { html } from "./dom.js";

const items = (texts: readonly string[], attributes = {}): HTMLElement[] =>
  texts.map((text) => html("li", attributes, [text]));

/** What a reviewer must know before any single change. */
export function header(
  { title, headline, timestamp, inDoubt, notices }: PageData,
  chips: readonly HTMLElement[],
): HTMLElement {
  return html("header", {}, [
    inDoubt.length > 0 &&
      html("div", { class: "notices doubts", role: "alert" }, [
        html("b", {}, ["In doubt: "]),
        'these may exist though the state lacks them, so applying may make them twice. Look for each, then use "yuba state settle".',
        html("ul", {}, items(inDoubt, { class: "address" })),
      ]),
    html("div", { class: "title" }, [
      html("h1", {}, [title]),
      html("span", {}, [headline]),
      html("time", { class: "faint" }, [timestamp]),
    ]),
    chips.length > 0 && html("div", { class: "chips", role: "group", "aria-label": "Filter by action" }, chips),
    notices.length > 0 && html("ul", { class: "notices", tabindex: 0, "aria-label": "Notices" }, items(notices)),
  ]);
}
