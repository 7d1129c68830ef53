import type { GraphNode } from "../src/page-data.js";
import { button, count, html, svg } from "./dom.js";
import { Frame } from "./frame.js";
import { BOX, layOut, neighbourhood, type Spot } from "./layout.js";

const LONGEST_LABEL = 26;
const LONGEST_NOTE = 31;
/** How many times further each "Draw more" reaches. */
const FURTHER = 3;

const MODULE = /^(?:module\.[^.[]+(?:\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\])?\.)*/;

/** The end of an address tells more than its start. */
function tail(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `…${characters.slice(1 - length).join("")}` : text;
}

/** Each arrow into a box, drawn whole through the lanes that it shares with others. Those of the focus stand out. */
function arrows(box: Spot, focus: number | undefined): SVGElement[] {
  return box.from.map((last) => {
    let [path, later, earlier] = ["m-6 -4l6 4l-6 4", box, last];
    for (; ; [later, earlier] = [earlier, earlier.from[0]!]) {
      const middle = (earlier.x + BOX.width + later.x) / 2;
      path = `C${middle} ${earlier.y} ${middle} ${later.y} ${later.x} ${later.y}${path}`;
      if (earlier.node !== undefined) break;
      path = `h${BOX.width}${path}`;
    }
    const near = focus === box.node || focus === earlier.node;
    return svg("path", { class: near ? "edge near" : "edge", d: `M${earlier.x + BOX.width} ${earlier.y}${path}` });
  });
}

/** A graph as a picture. Choosing a node centres on it. */
export class GraphView {
  readonly element: HTMLElement;
  readonly #nodes: readonly GraphNode[];
  readonly #neededBy: number[][];
  readonly #meaning: string;
  readonly #onChoice: (node: number) => void;
  readonly #caption = html("figcaption", { class: "faint" });
  readonly #frame = new Frame();
  readonly #more = button({}, ["Draw more"], () => {
    this.show(this.#focus, this.#reach * FURTHER);
    if (this.#more.hidden) this.#focusCurrent();
  });
  #focus: number | undefined;
  #reach = 1;

  constructor(nodes: readonly GraphNode[], meaning: string, onChoice: (node: number) => void) {
    this.#nodes = nodes;
    this.#meaning = meaning;
    this.#onChoice = onChoice;
    this.#neededBy = nodes.map(() => []);
    nodes.forEach(({ needs }, node) => needs.forEach((needed) => this.#neededBy[needed]!.push(node)));
    const tools = html("div", { class: "tools" }, [
      this.#finder(),
      button({ "aria-label": "Zoom out" }, ["−"], () => this.#frame.zoom(-1)),
      button({ "aria-label": "Zoom in" }, ["+"], () => this.#frame.zoom(1)),
      button({}, ["Fit"], () => this.#frame.fit()),
      this.#more,
    ]);
    this.element = html("figure", {}, [
      this.#caption,
      nodes.length > 0 && tools,
      nodes.length > 0 && this.#frame.element,
    ]);
  }

  show(focus: number | undefined, reach = 1): void {
    [this.#focus, this.#reach] = [focus, reach];
    const total = this.#nodes.length;
    const chosen = neighbourhood(this.#nodes, this.#neededBy, focus, reach);
    const extent =
      chosen.size < total
        ? `The graph is large, so this is the neighbourhood of the selection: ${count(chosen.size)} of ${count(total)} nodes.`
        : "This is the whole graph.";
    const absent = focus === undefined ? "The selected change is not in it. " : "";
    this.#caption.textContent = `${this.#meaning} ${total > 0 ? absent + extent : "This plan has nothing to draw here."}`;
    this.#more.hidden = chosen.size === total;
    const { spots, width, height } = layOut(this.#nodes, chosen);
    const boxes = spots.filter(({ node }) => node !== undefined);
    const attributes = { viewBox: `0 0 ${Math.max(width, 1)} ${height}`, role: "group", "aria-label": this.#meaning };
    const edges = boxes.flatMap((box) => arrows(box, focus)).sort((a, b) => a.classList.length - b.classList.length);
    const picture = svg("svg", attributes, [...edges, ...boxes.map((box) => this.#box(box.node!, box, chosen, focus))]);
    const centre = boxes.find(({ node }) => node === focus);
    this.#frame.show(picture, { width, height }, centre && { x: centre.x + BOX.width / 2, y: centre.y });
  }

  /** Enter goes to the next node whose address has the text, drawn or not. */
  #finder(): HTMLElement {
    const input = html("input", { type: "search", placeholder: "Find a node", "aria-label": "Find a node" });
    input.addEventListener("input", () => (input.ariaInvalid = "false"));
    input.addEventListener("keydown", ({ key }) => {
      if (key !== "Enter") return;
      const text = input.value.trim().toLowerCase();
      const found = this.#nodes.flatMap(({ label }, node) => (label.toLowerCase().includes(text) ? node : []));
      const next = found.find((node) => node > (this.#focus ?? -1)) ?? found[0];
      input.ariaInvalid = String(next === undefined);
      if (next !== undefined) this.#choose(next);
      input.focus();
    });
    return input;
  }

  #choose(node: number): void {
    const reach = this.#reach;
    this.#onChoice(node);
    this.show(node, reach);
    this.#focusCurrent();
  }

  #focusCurrent(): void {
    this.element.querySelector<SVGElement>('[aria-current="true"]')?.focus();
  }

  #box(node: number, { x, y }: Spot, chosen: ReadonlySet<number>, focus: number | undefined): SVGElement {
    const { label, note, kind, needs } = this.#nodes[node]!;
    const hidden = [...needs, ...this.#neededBy[node]!].filter((other) => !chosen.has(other)).length;
    const notes = [note, hidden > 0 && `${count(hidden)} not drawn`].filter(Boolean).join(" · ");
    const attributes = {
      role: "button",
      tabindex: 0,
      "aria-current": node === focus,
      class: `node ${kind ?? "faint"}`,
    };
    const [module] = MODULE.exec(label)!;
    const baseline = module ? 30 : 24;
    const box = svg("g", { ...attributes, transform: `translate(${x} ${y - BOX.height / 2})` }, [
      svg("title", {}, [`${label} (${notes})`]),
      svg("rect", { ...BOX, rx: 6 }),
      module && svg("text", { x: 10, y: 15, class: "module" }, [tail(module.slice(0, -1), LONGEST_NOTE)]),
      svg("text", { x: 10, y: baseline, class: "label" }, [tail(label.slice(module.length), LONGEST_LABEL)]),
      svg("text", { x: 10, y: baseline + 15, class: "note" }, [tail(notes, LONGEST_NOTE)]),
    ]);
    box.addEventListener("click", () => this.#choose(node));
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.#choose(node);
    });
    return box;
  }
}
