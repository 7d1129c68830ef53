import type { Kind, PageData } from "../src/page-data.js";
import { Detail } from "./detail.js";
import { KINDS, badge, button, count, html } from "./dom.js";
import { matcher, type Filter } from "./filter.js";
import { ModuleTree } from "./module-tree.js";
import { Rows } from "./rows.js";

const data = JSON.parse(document.getElementById("data")!.textContent) as PageData;
const match = matcher(data);
const filter: Filter = { search: "", kinds: new Set(), module: 0 };
let listed: readonly number[] = [];
let selected: number | undefined;

const search = html("input", { type: "search", placeholder: "Search addresses and diffs", "aria-label": "Search" });
const status = html("span", { role: "status", class: "faint" });
const list = new Rows({ id: "changes", role: "listbox", label: "Changes", draw: row, choose: select });
const detail = new Detail(data, reveal);
const tree = new ModuleTree(data.modules, (module) => {
  filter.module = module;
  refresh();
});
const chips = new Map((Object.keys(KINDS) as Kind[]).flatMap(chip));

function chip(kind: Kind): [Kind, HTMLElement][] {
  const total = data.entries.filter(({ kinds }) => kinds.includes(kind)).length;
  const toggle = (): void => {
    if (!filter.kinds.delete(kind)) filter.kinds.add(kind);
    refresh();
  };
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

function select(entry: number | undefined): void {
  selected = entry;
  list.show(listed, entry);
  detail.show(entry === undefined ? undefined : data.entries[entry]);
}

/** Follows a link, even to a change that the filters hide. */
function reveal(entry: number): void {
  selected = entry;
  if (listed.includes(entry)) select(entry);
  else clearFilters();
}

function clearFilters(): void {
  search.value = filter.search = "";
  filter.kinds.clear();
  filter.module = 0;
  refresh();
}

function refresh(): void {
  const { entries, counts } = match(filter);
  listed = entries;
  status.textContent = `${count(listed.length)} of ${count(data.entries.length)}`;
  for (const [kind, element] of chips) element.ariaPressed = String(filter.kinds.has(kind));
  tree.show(counts, filter.module);
  select(selected !== undefined && listed.includes(selected) ? selected : listed[0]);
}

const SHORTCUTS: Readonly<Record<string, () => void>> = {
  "/": () => search.focus(),
  j: () => list.move(1),
  k: () => list.move(-1),
  1: () => detail.openTab(0),
  2: () => detail.openTab(1),
  3: () => detail.openTab(2),
  Escape: clearFilters,
};

function onKey(event: KeyboardEvent): void {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const leavesSearch = event.key === "Enter" || event.key === "ArrowDown";
  const action = event.target !== search ? SHORTCUTS[event.key] : leavesSearch && (() => list.element.focus());
  if (!action) return;
  event.preventDefault();
  action();
}

function header(): HTMLElement {
  return html("header", {}, [
    html("div", { class: "title" }, [
      html("h1", {}, [data.title]),
      html("span", {}, [data.headline]),
      html("time", { class: "faint" }, [data.timestamp]),
    ]),
    html("div", { class: "chips", role: "group", "aria-label": "Filter by action" }, [...chips.values()]),
    data.notices.length > 0 &&
      html(
        "ul",
        { class: "notices" },
        data.notices.map((notice) => html("li", {}, [notice])),
      ),
  ]);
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

search.addEventListener("input", () => {
  filter.search = search.value;
  refresh();
});
document.addEventListener("keydown", onKey);
document.body.append(
  header(),
  html("main", {}, [
    html("nav", { "aria-label": "Modules" }, [tree.element]),
    html("section", { id: "list" }, [html("div", { class: "search" }, [search, status]), list.element]),
    detail.element,
  ]),
  footer(),
);
refresh();
