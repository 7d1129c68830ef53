// Where the reader is in the page, kept in the address's fragment so that reloading, Back and a link all return there.
import type { Entry, Kind, PageData } from "../src/page-data.js";
import { TABS } from "./detail.js";
import { KINDS } from "./dom.js";
import type { Filter } from "./filter.js";

export interface Place extends Filter {
  readonly entry: number | undefined;
  readonly tab: number;
}

/** An object may be listed twice, for its drift and for its change. */
const parameterOf = ({ kinds }: Entry): string => (kinds[0] === "drift" ? "drift" : "change");

/** Names rather than indexes, so that a link still fits a later plan. */
export class Places {
  readonly #entries: PageData["entries"];
  readonly #modules: string[] = [];
  #lastRun: string | undefined;

  constructor({ entries, modules }: PageData) {
    this.#entries = entries;
    for (const { name, parent } of modules)
      this.#modules.push(parent === undefined ? "" : parent === 0 ? name : `${this.#modules[parent]}.${name}`);
  }

  current(): Place {
    this.#lastRun = undefined;
    const given = new URLSearchParams(location.hash.slice(1));
    const entry = this.#entries.findIndex((one) => one.address === given.get(parameterOf(one)));
    return {
      entry: entry < 0 ? undefined : entry,
      tab: Math.max(
        TABS.findIndex((name) => name.toLowerCase() === given.get("tab")),
        0,
      ),
      search: given.get("search") ?? "",
      kinds: (Object.keys(KINDS) as Kind[]).filter((kind) => given.getAll("only").includes(kind)),
      module: Math.max(this.#modules.indexOf(given.get("module") ?? ""), 0),
    };
  }

  /** Steps of one `run`, such as the letters of a search, are one step for Back. */
  record({ entry, tab, search, kinds, module }: Place, run: string | undefined): void {
    const selected = entry === undefined ? undefined : this.#entries[entry];
    const parameters = [
      ...(selected ? [[parameterOf(selected), selected.address]] : []),
      ["tab", tab > 0 ? TABS[tab]!.toLowerCase() : ""],
      ["search", search],
      ...kinds.map((kind) => ["only", kind]),
      ["module", this.#modules[module]!],
    ];
    const hash = `#${new URLSearchParams(parameters.filter(([, value]) => value)).toString()}`;
    if (hash === location.hash) return;
    // A framed page would resolve a bare fragment against its parent's address.
    history[run && run === this.#lastRun ? "replaceState" : "pushState"](
      null,
      "",
      location.href.replace(/#.*|$/, hash),
    );
    this.#lastRun = run;
  }
}
