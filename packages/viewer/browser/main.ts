import type { Kind, PageData } from "../src/page-data.js";
import { Detail } from "./detail.js";
import { KINDS, badge, button, count, html } from "./dom.js";
import { matcher, type Filter } from "./filter.js";
import { header } from "./header.js";
import { ModuleTree } from "./module-tree.js";
import { Places, type Place } from "./place.js";
import { Rows } from "./rows.js";

const NO_FILTER: Filter = { search: "", kinds: [], module: 0 };

const data = JSON.parse(document.getElementById("data")!.textContent) as PageData;
const match = matcher(data);
const places = new Places(data);
let place = places.current();
let listed: readonly number[] = [];

const search = html("input", { type: "search", placeholder: "Search addresses and diffs", "aria-label": "Search" });
const status = html("span", { role: "status", class: "faint" });
const list = new Rows({
  id: "changes",
  role: "listbox",
  label: "Changes",
  draw: row,
  choose(entry, stepped) {
    go({ entry }, stepped ? "changes" : undefined);
    // On a narrow screen the change is below the list, perhaps out of sight.
    if (!stepped) detail.element.scrollIntoView({ block: "nearest" });
  },
});
const detail = new Detail(data, {
  // A link leads even to a change that the filters hide.
  reveal: (entry) => go({ entry, ...(!listed.includes(entry) && NO_FILTER) }),
  openTab: (tab) => go({ tab }),
});
const tree = new ModuleTree(data.modules, (module, stepped) => go({ module }, stepped ? "modules" : undefined));
const chips = new Map((Object.keys(KINDS) as Kind[]).flatMap(chip));

function chip(kind: Kind): [Kind, HTMLElement][] {
  const total = data.entries.filter(({ kinds }) => kinds.includes(kind)).length;
  const toggle = (): void =>
    go({ kinds: place.kinds.includes(kind) ? place.kinds.filter((other) => other !== kind) : [...place.kinds, kind] });
  const words = [badge(kind), html("b", {}, [count(total)]), html("span", {}, [` ${KINDS[kind][1]}`])];
  return total === 0 ? [] : [[kind, button({ class: `chip ${kind}` }, words, toggle)]];
}

function row(index: number): HTMLElement {
  const { kinds, address } = data.entries[index]!;
  return html("div", { role: "option", title: address, "aria-label": `${KINDS[kinds[0]][1]} ${address}` }, [
    badge(kinds[0]),
    html("span", { class: "name address" }, [html("bdi", { dir: "ltr" }, [address])]),
  ]);
}

function go(change: Partial<Place>, run?: string): void {
  show({ ...place, ...change });
  places.record(place, run);
}

function show(wanted: Place): void {
  // A link made for another plan may name a kind that has no chip here to turn it off.
  const kinds = wanted.kinds.filter((kind) => chips.has(kind));
  const { entries, counts } = match({ ...wanted, kinds });
  const entry = wanted.entry !== undefined && entries.includes(wanted.entry) ? wanted.entry : entries[0];
  [place, listed] = [{ ...wanted, kinds, entry }, entries];
  search.value = place.search;
  status.textContent = `${count(listed.length)} of ${count(data.entries.length)}`;
  for (const [kind, element] of chips) element.ariaPressed = String(kinds.includes(kind));
  tree.show(counts, place.module);
  list.show(listed, entry);
  detail.show(entry === undefined ? undefined : data.entries[entry], place.tab);
}

const SHORTCUTS: Readonly<Record<string, () => void>> = {
  "/": () => search.focus(),
  j: () => list.move(1),
  k: () => list.move(-1),
  1: () => go({ tab: 0 }),
  2: () => go({ tab: 1 }),
  3: () => go({ tab: 2 }),
  Escape: () => go(NO_FILTER),
};

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const leavesSearch = event.target === search && (event.key === "Enter" || event.key === "ArrowDown");
  const action =
    event.target instanceof HTMLInputElement ? leavesSearch && (() => list.element.focus()) : SHORTCUTS[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function footer(): HTMLElement {
  const hints = {
    "/": "search",
    "j k": "next, previous",
    "1 2 3": "change, dependencies, execution",
    Esc: "clear filters",
  };
  const hint = ([keys, meaning]: [string, string]): HTMLElement => html("span", {}, [html("kbd", {}, [keys]), meaning]);
  return html("footer", { class: "faint" }, Object.entries(hints).map(hint));
}

search.addEventListener("input", () => go({ search: search.value }, "search"));
addEventListener("popstate", () => show(places.current()));
document.addEventListener("keydown", onKey);
document.body.append(
  header(data, [...chips.values()]),
  html("main", {}, [
    html("nav", { "aria-label": "Modules" }, [tree.element]),
    html("section", { id: "list" }, [html("div", { class: "search" }, [search, status]), list.element]),
    detail.element,
  ]),
  footer(),
);
show(place);
