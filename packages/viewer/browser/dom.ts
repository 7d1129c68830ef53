// Every string enters the document through here, as a text node or an attribute's value, and never as markup.
import type { Kind } from "../src/page-data.js";

type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;
export type Child = Node | string | false | undefined;

function filled<E extends Element>(element: E, attributes: Attributes, children: readonly Child[]): E {
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  children: readonly Child[] = [],
): HTMLElementTagNameMap[Tag] {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, children: readonly Child[] = []): SVGElement {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(attributes: Attributes, children: readonly Child[], press: () => void): HTMLButtonElement {
  const element = html("button", { type: "button", ...attributes }, children);
  element.addEventListener("click", press);
  return element;
}

export const count = (number: number): string => number.toLocaleString("en");

export const KINDS: Readonly<Record<Kind, readonly [symbol: string, word: string]>> = {
  delete: ["−", "destroy"],
  replace: ["±", "replace"],
  forget: ["×", "forget"],
  update: ["~", "update"],
  create: ["+", "create"],
  invoke: ["!", "invoke"],
  read: ["≤", "read"],
  import: ["↓", "import"],
  move: ["→", "move"],
  output: ["=", "output"],
  drift: ["≠", "drift"],
  deferred: ["…", "deferred"],
};

export function badge(kind: Kind): HTMLElement {
  return html("span", { class: `badge ${kind}`, "aria-hidden": true }, [KINDS[kind][0]]);
}
