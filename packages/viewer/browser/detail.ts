import type { Entry, PageData } from "../src/page-data.js";
import { counterpart } from "./counterpart.js";
import { diffView } from "./diff.js";
import { KINDS, button, html } from "./dom.js";
import { GraphView } from "./graph.js";
import { whyView } from "./why.js";

export const TABS = ["Change", "Dependencies", "Execution"];

interface Navigation {
  readonly reveal: (entry: number) => void;
  readonly openTab: (tab: number) => void;
}

/** The selected change: its diff and causes, and its place in each graph. */
export class Detail {
  readonly element = html("section", { id: "detail", "aria-label": "The selected change" });
  readonly #data: PageData;
  readonly #go: (entry: number) => void;
  readonly #heading = html("h2");
  readonly #panel = html("div", { id: "panel", role: "tabpanel", tabindex: 0 });
  readonly #tabs: readonly HTMLElement[];
  readonly #dependencies: GraphView;
  readonly #execution: GraphView;
  #tab = 0;
  #entry: Entry | undefined;

  constructor(data: PageData, { reveal, openTab }: Navigation) {
    this.#data = data;
    this.#go = reveal;
    const revealAny = (entry: number | undefined): void => {
      if (entry !== undefined) reveal(entry);
    };
    this.#dependencies = new GraphView(
      data.dependencies,
      "Instances are grouped by block. An arrow leads to what uses it.",
      (node) => revealAny(counterpart(data, node, this.#entry)),
    );
    this.#execution = new GraphView(
      data.execution,
      "What applying does. An arrow leads to what waits for it.",
      (node) => revealAny(data.execution[node]!.entry),
    );
    this.#tabs = TABS.map((name, at) =>
      button({ id: `tab-${at}`, role: "tab", "aria-controls": "panel" }, [name], () => openTab(at)),
    );
    const tabs = html("div", { role: "tablist" }, this.#tabs);
    tabs.addEventListener("keydown", ({ key }) => {
      if (key !== "ArrowRight" && key !== "ArrowLeft") return;
      openTab((this.#tab + (key === "ArrowRight" ? 1 : TABS.length - 1)) % TABS.length);
      this.#tabs[this.#tab]!.focus();
    });
    this.element.append(this.#heading, tabs, this.#panel);
  }

  show(entry: Entry | undefined, tab: number): void {
    [this.#entry, this.#tab] = [entry, tab];
    const hadFocus = this.#panel.contains(document.activeElement);
    this.#heading.replaceChildren(
      ...(entry?.kinds ?? []).map((kind) => html("span", { class: `tag ${kind}` }, [KINDS[kind][1]])),
      html("span", { class: "address" }, [entry?.address ?? "Nothing to show"]),
    );
    this.#tabs.forEach((one, at) => {
      one.ariaSelected = String(at === this.#tab);
      one.tabIndex = at === this.#tab ? 0 : -1;
    });
    this.#panel.setAttribute("aria-labelledby", `tab-${this.#tab}`);
    this.#panel.scrollTop = 0;
    if (this.#tab === 0) this.#panel.replaceChildren(...(entry ? this.#change(entry) : []));
    else if (this.#tab === 1) this.#graph(this.#dependencies, entry?.block);
    else this.#graph(this.#execution, entry?.step);
    if (hadFocus) this.#panel.focus({ preventScroll: true });
  }

  #graph(view: GraphView, focus: number | undefined): void {
    this.#panel.replaceChildren(view.element);
    view.show(focus);
  }

  #change({ diff, why }: Entry): HTMLElement[] {
    const causes = why === undefined ? [] : [html("h3", {}, ["Why"]), whyView(this.#data, why, this.#go)];
    return [diffView(diff.map((line) => this.#data.texts[line]!)), ...causes];
  }
}
