import type { GraphNode } from "../src/page-data.js";
import { count, html, svg } from "./dom.js";
import { BOX, layOut, neighbourhood, type Spot } from "./layout.js";

const LONGEST_LABEL = 26;
const LONGEST_NOTE = 31;

/** A picture shrinks this far to fit, and scrolls beyond that. */
const SMALLEST_SCALE = 0.7;

const MODULE = /^(?:module\.[^.[]+(?:\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\])?\.)*/;

/** The end of an address tells more than its start. */
function tail(text: string, length: number): string {
  const characters = [...text];
  return characters.length > length ? `…${characters.slice(1 - length).join("")}` : text;
}

function edges({ node, from, x, y }: Spot): SVGElement[] {
  return from.map((earlier) => {
    const start = earlier.x + BOX.width;
    const middle = (start + x) / 2;
    const end = node === undefined ? `h${BOX.width}` : "m-6 -4l6 4l-6 4";
    return svg("path", {
      class: "edge",
      d: `M${start} ${earlier.y}C${middle} ${earlier.y} ${middle} ${y} ${x} ${y}${end}`,
    });
  });
}

/** A graph as a picture. Choosing a node goes to its change, or centres on it if it has none. */
export class GraphView {
  readonly #nodes: readonly GraphNode[];
  readonly #neededBy: number[][];
  readonly #caption: string;
  readonly #go: (entry: number) => void;
  readonly element = html("figure");

  constructor(nodes: readonly GraphNode[], caption: string, go: (entry: number) => void) {
    this.#nodes = nodes;
    this.#caption = caption;
    this.#go = go;
    this.#neededBy = nodes.map(() => []);
    nodes.forEach(({ needs }, node) => needs.forEach((needed) => this.#neededBy[needed]!.push(node)));
  }

  show(focus: number | undefined): void {
    const chosen = neighbourhood(this.#nodes, this.#neededBy, focus);
    const extent =
      chosen.size < this.#nodes.length
        ? `The graph is large, so this is the neighbourhood of the selection: ${chosen.size} of ${count(this.#nodes.length)} nodes.`
        : "This is the whole graph.";
    const caption = `${this.#caption} ${focus === undefined ? "The selected change is not in it. " : ""}${chosen.size > 0 ? extent : ""}`;
    this.element.replaceChildren(html("figcaption", { class: "faint" }, [caption]));
    if (chosen.size === 0) return;
    const { spots, width, height } = layOut(this.#nodes, chosen);
    const boxes = spots.map((spot) => spot.node !== undefined && this.#box(spot.node, spot, chosen, focus));
    const attributes = { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": this.#caption };
    const picture = svg("svg", attributes, [...spots.flatMap(edges), ...boxes]);
    picture.style.width = `clamp(${width * SMALLEST_SCALE}px, 100%, ${width}px)`;
    const frame = html("div", { class: "picture" }, [picture]);
    this.element.append(frame);
    const scale = picture.clientWidth / width;
    const centre = spots.find(({ node }) => node !== undefined && node === focus);
    if (!centre) return;
    frame.scrollTo(
      (centre.x + BOX.width / 2) * scale - frame.clientWidth / 2,
      centre.y * scale - frame.clientHeight / 2,
    );
  }

  #box(node: number, { x, y }: Spot, chosen: ReadonlySet<number>, focus: number | undefined): SVGElement {
    const { label, note, kind, entry, needs } = this.#nodes[node]!;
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
    const press = (): void => {
      if (entry !== undefined) this.#go(entry);
      this.show(node);
      this.element.querySelector<SVGElement>('[aria-current="true"]')?.focus();
    };
    box.addEventListener("click", press);
    box.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      press();
    });
    return box;
  }
}
