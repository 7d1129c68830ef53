// What a user is told after a crash.
import { warning, type Diagnostic } from "@yuba/diagnostics";
import type { State, StoredInstance, StoredObject } from "../model.js";
import type { Operation } from "./records.js";
import type { Replay } from "./replay.js";

const MOST_LISTED = 10;

const shellWord = (text: string): string => (/^\w[\w./:@-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

const importCommand = (address: string, id: string | undefined): string =>
  `yuba import ${shellWord(address)} ${id ? shellWord(id) : "ID"}`;

/** Nothing if it has none, or if it is a secret. */
function idOf({ attributes, flatAttributes, sensitivePaths }: StoredObject): string | undefined {
  if (sensitivePaths.some(([first]) => !first || (first.kind === "attribute" && first.name === "id"))) return undefined;
  const id = attributes ? (JSON.parse(attributes) as { id?: unknown } | null)?.id : flatAttributes?.get("id");
  return typeof id === "string" ? id : undefined;
}

function objectsOf({ current, deposed }: StoredInstance): StoredObject[] {
  return [...(current ? [current] : []), ...deposed.values()];
}

export function recoveredWarning({ recovered }: Replay, saved: boolean): Diagnostic {
  const lines = recovered.slice(0, MOST_LISTED).map((address) => `\n  ${address}`);
  if (recovered.length > MOST_LISTED) lines.push(`\n  and ${recovered.length - MOST_LISTED} more`);
  const what = recovered.length === 1 ? "1 result" : `${recovered.length || "its last"} results`;
  const outcome = saved
    ? "The state has been brought up to date from the journal"
    : "This command takes the journal into account, and the next plan or apply will bring the state up to date";
  const detail = `An earlier apply ended before it had saved ${what}. ${outcome}${lines.length > 0 ? ":" : "."}${lines.join("")}`;
  return { ...warning("Recovered from an interrupted apply", detail), code: "journal-recovered" };
}

function inFlightLine({ address, action, deposed, id }: Operation): string {
  if (action === "create") return `  ${address} was being created. If it exists: ${importCommand(address, id)}`;
  const object = deposed ? `${address} (deposed object ${deposed})` : address;
  return `  ${object} was being ${action}d. The next plan's refresh shows how far that got.`;
}

export function inFlightWarning({ inFlight }: Replay): Diagnostic {
  const detail = `An earlier apply ended before its providers had answered for these. Look for any new object, and import it so that it is not created twice.\n\n${inFlight.map(inFlightLine).join("\n")}`;
  return { ...warning("Operations were in flight", detail), code: "journal-in-flight" };
}

/** The import commands for confirmed objects that the state has under no address. */
function lostObjects(unused: Replay["unused"], state: State | undefined): string[] {
  const identify = ({ address }: StoredInstance, object: StoredObject): string =>
    `${address.type} ${idOf(object) ?? object.attributes}`;
  const known = new Set<string>();
  for (const instance of state?.instances.values() ?? []) {
    for (const object of objectsOf(instance)) known.add(identify(instance, object));
  }
  return [...unused].flatMap(([address, instance]) => {
    if (instance?.address.mode !== "managed") return [];
    const lost = objectsOf(instance).filter((object) => !known.has(identify(instance, object)));
    return lost.map((object) => `  ${importCommand(address, idOf(object))}`);
  });
}

export function setAsideWarning({ unused, snapshot }: Replay, damaged: boolean, path: string): Diagnostic {
  const cause = damaged
    ? "The journal of an interrupted apply is damaged, and nothing after the damage was replayed."
    : "The state has changed since an apply was interrupted, so that apply's journal was not replayed.";
  const lost = lostObjects(unused, snapshot?.state);
  const objects =
    lost.length > 0
      ? `These objects exist, and are not in the state. Import those that you want, and delete the rest by hand:\n\n${lost.join("\n")}`
      : "The state has every object that could be read from it.";
  return { ...warning("Journal set aside", `${cause} It is kept as ${path}. ${objects}`), code: "journal-set-aside" };
}

export function runningWarning(): Diagnostic {
  const detail = "Another run is applying changes to this state. This command sees those that are done so far.";
  return { ...warning("An apply is under way", detail), code: "journal-in-use" };
}
