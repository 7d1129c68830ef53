import type { ModuleNode } from "../src/page-data.js";
import { count, html } from "./dom.js";
import { Rows } from "./rows.js";

/** The modules that hold a match, each with the number of matches in and under it. */
export class ModuleTree {
  readonly element: HTMLElement;
  readonly #modules: readonly ModuleNode[];
  readonly #children: number[][];
  readonly #depths: number[] = [];
  readonly #open = new Set([0]);
  readonly #rows: Rows;
  #counts: readonly number[] = [];
  #current = 0;

  constructor(modules: readonly ModuleNode[], choose: (module: number, stepped?: boolean) => void) {
    this.#modules = modules;
    this.#children = modules.map(() => []);
    modules.forEach(({ parent }, index) => {
      this.#depths.push(parent === undefined ? 0 : this.#depths[parent]! + 1);
      if (parent !== undefined) this.#children[parent]!.push(index);
    });
    this.#rows = new Rows({ id: "modules", role: "tree", label: "Modules", draw: (one) => this.#row(one), choose });
    this.element = this.#rows.element;
    this.element.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowRight" && event.key !== "ArrowLeft") return;
      event.preventDefault();
      const isOpen = this.#open.has(this.#current) && this.#children[this.#current]!.length > 0;
      if (isOpen !== (event.key === "ArrowRight")) this.#toggle(this.#current);
      else if (isOpen) this.#rows.move(1);
      else choose(modules[this.#current]!.parent ?? 0);
    });
  }

  show(counts: readonly number[], current: number): void {
    this.#counts = counts;
    // A link or Back may lead to a module whose parents are folded.
    if (current !== this.#current)
      for (let at = this.#modules[current]!.parent; at !== undefined; at = this.#modules[at]!.parent)
        this.#open.add(at);
    this.#current = current;
    const visible: number[] = [];
    const visit = (module: number): void => {
      visible.push(module);
      if (!this.#open.has(module)) return;
      for (const child of this.#children[module]!)
        if (counts[child]! > 0 || isWithin(this.#modules, current, child)) visit(child);
    };
    visit(0);
    this.#rows.show(visible, current);
  }

  #toggle(module: number): void {
    if (!this.#open.delete(module)) this.#open.add(module);
    this.show(this.#counts, this.#current);
  }

  #row(module: number): HTMLElement {
    const { name } = this.#modules[module]!;
    const expanded = this.#children[module]!.length > 0 ? this.#open.has(module) : undefined;
    const depth = this.#depths[module]!;
    const arrow = html("span", { class: "arrow", "aria-hidden": true }, [
      expanded !== undefined && (expanded ? "▾" : "▸"),
    ]);
    arrow.style.marginLeft = `${depth * 12}px`;
    arrow.addEventListener("click", () => this.#toggle(module));
    return html("div", { role: "treeitem", "aria-level": depth + 1, "aria-expanded": expanded, title: name }, [
      arrow,
      html("span", { class: "name" }, [name.replace(/^module\./, "")]),
      html("span", { class: "faint" }, [count(this.#counts[module]!)]),
    ]);
  }
}

export function isWithin(modules: readonly ModuleNode[], module: number, ancestor: number): boolean {
  let at: number | undefined = module;
  while (at !== undefined && at !== ancestor) at = modules[at]!.parent;
  return at === ancestor;
}
