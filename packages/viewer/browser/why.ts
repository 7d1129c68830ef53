import type { PageData } from "../src/page-data.js";
import { html } from "./dom.js";

export function whyView(data: PageData, root: number, go: (entry: number) => void): HTMLElement {
  const linkTo = (entry: number, words: string): HTMLElement => {
    const anchor = html("a", { class: "link", href: "#detail" }, [words]);
    anchor.addEventListener("click", (event) => {
      event.preventDefault();
      go(entry);
    });
    return anchor;
  };
  const item = (index: number): HTMLElement => {
    const { text, place, because, entry, cut } = data.causes[index]!;
    const words = data.texts[text]!;
    return html("li", {}, [
      entry === undefined || index === root ? words : linkTo(entry, words),
      " ",
      place !== undefined && html("span", { class: "place" }, [data.texts[place]]),
      cut && html("span", { class: "faint" }, [" (follow it for the rest of the chain)"]),
      because && html("ul", {}, because.map(item)),
    ]);
  };
  return html("ul", { class: "why" }, [item(root)]);
}
