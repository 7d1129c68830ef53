import type { Kind, PageData } from "../src/page-data.js";
import { uncolored } from "./diff.js";
import { isWithin } from "./module-tree.js";

export interface Filter {
  readonly search: string;
  /** Empty for all. */
  readonly kinds: readonly Kind[];
  readonly module: number;
}

export interface Matches {
  readonly entries: readonly number[];
  /** By module, whichever one is chosen. */
  readonly counts: readonly number[];
}

/** Each word of a search must be in an entry's address or somewhere in its diff. */
export function matcher({ entries, modules, texts }: PageData): (filter: Filter) => Matches {
  let searchable: readonly string[] | undefined;
  const having = (word: string): ((entry: number) => boolean) => {
    const lines = (searchable ??= texts.map((text) => uncolored(text).toLowerCase())).map((text) =>
      text.includes(word),
    );
    return (entry) =>
      entries[entry]!.address.toLowerCase().includes(word) || entries[entry]!.diff.some((at) => lines[at]);
  };
  return ({ search, kinds, module }) => {
    const tests = search.toLowerCase().split(/\s+/).filter(Boolean).map(having);
    const counts = modules.map(() => 0);
    const found: number[] = [];
    entries.forEach((entry, index) => {
      if (kinds.length > 0 && !entry.kinds.some((kind) => kinds.includes(kind))) return;
      if (!tests.every((test) => test(index))) return;
      counts[entry.module]!++;
      if (isWithin(modules, entry.module, module)) found.push(index);
    });
    for (let at = modules.length - 1; at > 0; at--) counts[modules[at]!.parent!]! += counts[at]!;
    return { entries: found, counts };
  };
}
