import type { PageData } from "../src/page-data.js";
import { button, html } from "./dom.js";

export function whyView(data: PageData, root: number, go: (entry: number) => void): HTMLElement {
  const link = (index: number): HTMLElement => {
    const { text, place, because, entry, cut } = data.causes[index]!;
    const words = data.texts[text]!;
    return html("li", {}, [
      entry === undefined || index === root ? words : button({ class: "link" }, [words], () => go(entry)),
      " ",
      place !== undefined && html("span", { class: "place" }, [data.texts[place]]),
      cut && html("span", { class: "faint" }, [" (follow it for the rest of the chain)"]),
      because && html("ul", {}, because.map(link)),
    ]);
  };
  return html("ul", { class: "why" }, [link(root)]);
}
