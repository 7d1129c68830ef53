import { html } from "./dom.js";

const ROW_HEIGHT = 30;
const SPARE_ROWS = 8;

interface RowsOptions {
  readonly id: string;
  readonly role: "listbox" | "tree";
  readonly label: string;
  draw(item: number): HTMLElement;
  /** `stepped` if by a key. */
  choose(item: number, stepped?: boolean): void;
}

/** A list that draws only the rows in sight, so that its length costs nothing. It is one stop for the Tab key. */
export class Rows {
  readonly element: HTMLElement;
  readonly #options: RowsOptions;
  readonly #canvas = html("div", { class: "canvas", role: "presentation" });
  #items: readonly number[] = [];
  #position = -1;

  constructor(options: RowsOptions) {
    const { id, role, label } = (this.#options = options);
    this.element = html("div", { id, role, class: "rows", tabindex: 0, "aria-label": label }, [this.#canvas]);
    this.element.addEventListener("scroll", () => this.#draw());
    this.element.addEventListener("keydown", (event) => {
      const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
      const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity };
      if (!(event.key in steps)) return;
      event.preventDefault();
      this.move(steps[event.key as keyof typeof steps]);
    });
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  show(items: readonly number[], current: number | undefined): void {
    this.#items = items;
    this.#position = current === undefined ? -1 : items.indexOf(current);
    this.#canvas.style.height = `${items.length * ROW_HEIGHT}px`;
    const top = this.#position * ROW_HEIGHT;
    const lowest = top + ROW_HEIGHT - this.element.clientHeight;
    this.element.scrollTop = Math.min(top, Math.max(this.element.scrollTop, lowest));
    this.#draw();
  }

  move(steps: number): void {
    const item = this.#items[Math.max(0, Math.min(this.#items.length - 1, this.#position + steps))];
    if (item !== undefined) this.#options.choose(item, true);
  }

  #draw(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const last = Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS;
    this.#canvas.replaceChildren(...this.#items.slice(first, last).map((item, at) => this.#row(item, first + at)));
    if (this.#position < 0) this.element.removeAttribute("aria-activedescendant");
    else this.element.setAttribute("aria-activedescendant", `${this.#options.id}-${this.#position}`);
  }

  #row(item: number, position: number): HTMLElement {
    const row = this.#options.draw(item);
    row.id = `${this.#options.id}-${position}`;
    row.classList.add("row");
    row.ariaSelected = String(position === this.#position);
    if (this.#options.role === "listbox") {
      row.ariaPosInSet = String(position + 1);
      row.ariaSetSize = String(this.#items.length);
    }
    row.style.top = `${position * ROW_HEIGHT}px`;
    row.addEventListener("click", () => this.#options.choose(item));
    return row;
  }
}
