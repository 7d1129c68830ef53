import { html } from "./dom.js";

const [SMALLEST, LARGEST] = [0.02, 2];
/** A picture shrinks this far by itself to fit, and scrolls beyond that. */
const SMALLEST_UNASKED = 0.7;
const STEP = 1.25;

/** Shows a picture that can be zoomed, and moved by dragging or scrolling. */
export class Frame {
  readonly element = html("div", { class: "picture" });
  #picture: SVGElement | undefined;
  #size = { width: 1, height: 1 };
  #scale = 1;
  #chosenScale: number | undefined;

  constructor() {
    const { element } = this;
    element.addEventListener("pointermove", ({ buttons, pointerType, movementX, movementY }) => {
      if (buttons === 1 && pointerType === "mouse") element.scrollBy(-movementX, -movementY);
    });
    // A pinch on a touchpad arrives as the wheel with Ctrl.
    element.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.zoom(Math.max(-1, Math.min(1, -event.deltaY / 50)));
    });
  }

  show(picture: SVGElement, size: { width: number; height: number }, centre = { x: 0, y: 0 }): void {
    [this.#picture, this.#size] = [picture, size];
    this.element.replaceChildren(picture);
    const fitting = Math.min(1, Math.max(this.element.clientWidth / size.width, SMALLEST_UNASKED));
    this.#scaleTo(this.#chosenScale ?? fitting, centre);
  }

  zoom(steps: number): void {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.element;
    const centre = { x: (scrollLeft + clientWidth / 2) / this.#scale, y: (scrollTop + clientHeight / 2) / this.#scale };
    this.#chosenScale = Math.max(SMALLEST, Math.min(LARGEST, this.#scale * STEP ** steps));
    this.#scaleTo(this.#chosenScale, centre);
  }

  fit(): void {
    const { clientWidth, clientHeight } = this.element;
    this.#chosenScale = undefined;
    this.#scaleTo(Math.min(1, clientWidth / this.#size.width, clientHeight / this.#size.height), { x: 0, y: 0 });
  }

  #scaleTo(scale: number, { x, y }: { x: number; y: number }): void {
    this.#scale = scale;
    this.#picture?.setAttribute("width", String(Math.floor(this.#size.width * scale)));
    this.element.scrollTo(x * scale - this.element.clientWidth / 2, y * scale - this.element.clientHeight / 2);
  }
}
