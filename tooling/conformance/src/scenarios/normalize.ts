// Reduces a CLI's output to what is compared. A change here outdates the recordings.
import { type Diagnostic, type Fields, isContainer, jsonLines } from "../json.js";

const RUN_SPECIFIC = ["serial", "lineage", "terraform_version", "timestamp"];
const UNORDERED = new Set([
  "relevant_attributes",
  "check_results",
  "sensitive_attributes",
  "replace_paths",
  "child_modules",
  "objects",
  "instances",
]);

/** The severity, file and line of each diagnostic. Its wording is each program's own. */
export function places(diagnostics: readonly (Diagnostic | undefined)[]): string[] {
  const located = diagnostics.flatMap((found) =>
    found?.range && !found.range.filename.startsWith("<")
      ? [`${found.severity} ${found.range.filename}:${found.range.start.line}`]
      : [],
  );
  return [...new Set(located)].sort();
}

/** `plan` is always compared, and `full` only with --full. */
export function splitPlan(document: unknown): { plan: Fields; full: Fields } {
  const { resource_changes, output_changes, resource_drift, checks, errored, ...full } = (tidy(document) ??
    {}) as Fields;
  return { plan: { resource_changes, output_changes, resource_drift, checks, errored }, full };
}

/** Drops what names the run or the program, and sorts the lists whose order means nothing. */
export function tidy(document: unknown): unknown {
  if (!isContainer(document)) return document;
  for (const holder of [document, document.prior_state].filter(isContainer))
    for (const key of RUN_SPECIFIC) delete holder[key];
  return JSON.parse(JSON.stringify(document), (key, value: unknown) => {
    if (!UNORDERED.has(key) || !Array.isArray(value)) return value;
    // A resource's instances in a state file keep their order.
    return value[0]?.schema_version === undefined ? sortByJson(value, (item) => item?.address ?? item) : value;
  });
}

/** The messages of a `-json` stream, in a fixed order and without their prose and timings. */
export function streamMessages(stdout: string): unknown[] {
  const unstable = /^(@.*|elapsed.*|id_value|diagnostics|terraform_version)$/;
  const messages = jsonLines(stdout)
    .filter(({ type }) => !["version", "log", "diagnostic", "apply_progress"].includes(type))
    .map((message): unknown =>
      JSON.parse(JSON.stringify(message, (key, item) => (unstable.test(key) ? undefined : item))),
    );
  return sortByJson(messages, (message) => message);
}

/** The lines of a rendered plan's diff, without the legend and the prose around it. */
export function diffLines(stdout: string): string[] {
  const [beforeWarnings = ""] = stdout.split(/^Warning: /m);
  const body = /^( {2}# |Changes to Outputs:)[^]*/m.exec(beforeWarnings)?.[0] ?? "";
  const legend = /^(\s*([-+~.]|<=)|[-+.]\/[-+.]) (create|destroy|update|read|forget)\b(?! *=)/;
  return body
    .split("\n")
    .filter((line) => /^(\s+\S|[-+.]\/[-+.] |Plan: )/.test(line) && !legend.test(line))
    .map(scrubLine);
}

export const textLines = (stdout: string): string[] => stdout.trim().split("\n").map(scrubLine);

/** Hides the scratch folder's path and the current time. */
export function scrub<Seen>(seen: Seen, root: string): Seen {
  const text = JSON.stringify(seen)
    .replaceAll(root, "$ROOT")
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g, (time) =>
      Math.abs(Date.parse(time) - Date.now()) < 3_600_000 ? "$NOW" : time,
    );
  return JSON.parse(text) as Seen;
}

function scrubLine(line: string): string {
  return line
    .trimEnd()
    .replace(/\b(OpenTofu|Yuba)\b/g, "TOOL")
    .replace(/\b(tofu|yuba)\b/g, "tool")
    .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, "UUID")
    .replace(/(id=|id +=\s")\d{12,}/g, "$1ID");
}

function sortByJson<Item>(items: readonly Item[], pick: (item: Item) => unknown): Item[] {
  const sortKeys = (_: string, value: unknown): unknown =>
    isContainer(value) && !Array.isArray(value) ? Object.fromEntries(Object.entries(value).sort()) : value;
  const keyed = items.map((item) => ({ key: JSON.stringify(pick(item), sortKeys), item }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0)).map(({ item }) => item);
}
