import type { Entry, PageData } from "../src/page-data.js";
import { diffView } from "./diff.js";
import { KINDS, button, html } from "./dom.js";
import { GraphView } from "./graph.js";
import { whyView } from "./why.js";

const TABS = ["Change", "Dependencies", "Execution"];

/** The selected change: its diff and causes, and its place in each graph. */
export class Detail {
  readonly element = html("section", { id: "detail", "aria-label": "The selected change" });
  readonly #data: PageData;
  readonly #go: (entry: number) => void;
  readonly #heading = html("h2");
  readonly #panel = html("div", { id: "panel", role: "tabpanel", tabindex: 0 });
  readonly #tabs = TABS.map((name, at) =>
    button({ id: `tab-${at}`, role: "tab", "aria-controls": "panel" }, [name], () => this.openTab(at)),
  );
  readonly #dependencies: GraphView;
  readonly #execution: GraphView;
  #tab = 0;
  #entry: Entry | undefined;

  constructor(data: PageData, go: (entry: number) => void) {
    this.#data = data;
    this.#go = go;
    this.#dependencies = new GraphView(
      data.dependencies,
      "Instances are grouped by block. An arrow leads to what uses it.",
      go,
    );
    this.#execution = new GraphView(data.execution, "What applying does. An arrow leads to what waits for it.", go);
    const tabs = html("div", { role: "tablist" }, this.#tabs);
    tabs.addEventListener("keydown", ({ key }) => {
      if (key !== "ArrowRight" && key !== "ArrowLeft") return;
      this.openTab((this.#tab + (key === "ArrowRight" ? 1 : TABS.length - 1)) % TABS.length);
      this.#tabs[this.#tab]!.focus();
    });
    this.element.append(this.#heading, tabs, this.#panel);
  }

  openTab(tab: number): void {
    this.#tab = tab;
    this.show(this.#entry);
  }

  show(entry: Entry | undefined): void {
    this.#entry = entry;
    const hadFocus = this.#panel.contains(document.activeElement);
    this.#heading.replaceChildren(
      ...(entry?.kinds ?? []).map((kind) => html("span", { class: `tag ${kind}` }, [KINDS[kind][1]])),
      html("span", { class: "address" }, [entry?.address ?? "Nothing to show"]),
    );
    this.#tabs.forEach((tab, at) => {
      tab.ariaSelected = String(at === this.#tab);
      tab.tabIndex = at === this.#tab ? 0 : -1;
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
