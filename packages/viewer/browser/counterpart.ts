import type { Entry, PageData } from "../src/page-data.js";

const KEY = /\[(?:"(?:[^"\\]|\\.)*"|\d+)\]$/;

function callsOf({ modules }: PageData, { module }: Entry): string[] {
  const calls: string[] = [];
  for (let at = modules[module]!; at.parent !== undefined; at = modules[at.parent]!) calls.unshift(at.name);
  return calls;
}

/** The change of a block that goes with the selected one: never in another instance of its module, and with its key if any has. */
export function counterpart(data: PageData, block: number, selected: Entry | undefined): number | undefined {
  const own = selected ? callsOf(data, selected) : [];
  const belongs = (entry: Entry): boolean => {
    const calls = callsOf(data, entry);
    const at = own.findIndex((call, depth) => call !== calls[depth]);
    return at < 0 || own[at]!.replace(KEY, "") !== calls[at]?.replace(KEY, "");
  };
  const fitting = [...data.entries.entries()].filter(([, entry]) => entry.block === block && belongs(entry));
  const [key] = KEY.exec(selected?.address ?? "") ?? [];
  return (fitting.find(([, { address }]) => key && address.endsWith(key)) ?? fitting[0])?.[0];
}
