// What a user is told after a crash.
import { warningOf, type Diagnostic } from "@yuba/diagnostics";
import type { Doubt } from "../model.js";
import type { Operation } from "./records.js";
import type { Replay } from "./replay.js";

const MOST_LISTED = 10;

const shellWord = (text: string): string => (/^\w[\w./:@-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

const importCommand = ({ address, id }: Doubt): string =>
  `  yuba import ${shellWord(address)} ${id ? shellWord(id) : "ID"}`;

export function recoveredWarning({ recovered }: Replay, saved: boolean): Diagnostic {
  const lines = recovered.slice(0, MOST_LISTED).map((address) => `\n  ${address}`);
  if (recovered.length > MOST_LISTED) lines.push(`\n  and ${recovered.length - MOST_LISTED} more`);
  const what = recovered.length === 1 ? "1 result" : `${recovered.length || "its last"} results`;
  const outcome = saved
    ? "The state has been brought up to date from the journal"
    : "This command takes the journal into account, and the next plan or apply will bring the state up to date";
  const detail = `An earlier apply ended before it had saved ${what}. ${outcome}${lines.length > 0 ? ":" : "."}${lines.join("")}`;
  return warningOf("journal-recovered", "Recovered from an interrupted apply", detail);
}

function inFlightLine({ address, action, deposed }: Operation): string {
  const object = deposed ? `${address} (deposed object ${deposed})` : address;
  const advice = action === "create" ? "It is now in doubt." : "The next plan's refresh shows how far that got.";
  return `  ${object} was being ${action}d. ${advice}`;
}

export function inFlightWarning({ inFlight }: Replay): Diagnostic {
  const detail = `An earlier apply ended before its providers had answered for these:\n\n${inFlight.map(inFlightLine).join("\n")}`;
  return warningOf("journal-in-flight", "Operations were in flight", detail);
}

export function setAsideWarning({ lost }: Replay, unreadable: boolean, path: string): Diagnostic {
  const cause = unreadable
    ? "The journal of an interrupted apply is damaged, or is for a state that has since been replaced. What could not be read was not replayed, nor anything after it."
    : "The state has changed since an apply was interrupted, so that apply's journal was not replayed.";
  const objects =
    lost.length > 0
      ? `These objects exist, and are not in the state. Import those that you want, and delete the rest by hand:\n\n${lost.map(importCommand).join("\n")}`
      : "The state has every object that could be read from it.";
  return warningOf("journal-set-aside", "Journal set aside", `${cause} It is kept as ${path}. ${objects}`);
}

export function runningWarning(): Diagnostic {
  const detail = "Another run is applying changes to this state. This command sees those that are done so far.";
  return warningOf("journal-in-use", "An apply is under way", detail);
}
