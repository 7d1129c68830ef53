import {
  JsonNumber,
  compareStrings,
  formatNumber,
  hasMark,
  isMapping,
  isSequence,
  type Json,
  type Value,
} from "@yuba/values";

/** A value as a reader sees it. It has no type, so a list equals a tuple, and it may come from JSON in a string. */
export interface Item {
  /** `absent` is no value at all, where `null` is one that is there to be shown. */
  readonly kind: "absent" | "null" | "unknown" | "string" | "number" | "bool" | "sequence" | "mapping";
  readonly sensitive: boolean;
  readonly text: string;
  readonly items: readonly Item[];
  /** In code point order. */
  readonly entries: ReadonlyMap<string, Item>;
  /** Remembered by `contentOf`. */
  content: string | undefined;
}

const NO_ITEMS: readonly Item[] = [];
const NO_ENTRIES: ReadonlyMap<string, Item> = new Map();

function item(kind: Item["kind"], sensitive: boolean, text = "", items = NO_ITEMS, entries = NO_ENTRIES): Item {
  return { kind, sensitive, text, items, entries, content: undefined };
}

export const ABSENT = item("absent", false);
export const UNKNOWN = item("unknown", false);
const SENSITIVE_ABSENT = item("absent", true);

export function itemOf(value: Value): Item {
  // No ephemeral value should get this far; one that does is at least hidden.
  const sensitive = hasMark(value, "sensitive") || hasMark(value, "ephemeral");
  if (isSequence(value)) return item("sequence", sensitive, "", value.items.map(itemOf));
  if (isMapping(value)) {
    const entries = new Map<string, Item>();
    value.entries.forEach((member, key) => entries.set(key, itemOf(member)));
    return item("mapping", sensitive, "", NO_ITEMS, entries);
  }
  if (value.kind === "null" || value.kind === "unknown") return item(value.kind, sensitive);
  return item(value.kind, sensitive, value.kind === "number" ? formatNumber(value.value) : String(value.value));
}

export function itemOfJson(json: Json): Item {
  if (json === null) return item("null", false);
  if (typeof json !== "object") return item(typeof json === "string" ? "string" : "bool", false, String(json));
  if (json instanceof JsonNumber) return item("number", false, json.text);
  if (Array.isArray(json)) return item("sequence", false, "", json.map(itemOfJson));
  const keys = [...json.keys()].sort(compareStrings);
  return item("mapping", false, "", NO_ITEMS, new Map(keys.map((key) => [key, itemOfJson(json.get(key)!)])));
}

export function isNothing({ kind }: Item): boolean {
  return kind === "absent" || kind === "null";
}

/** Where null means "not set", it is as good as absent. */
export function unsetIfNull(one: Item): Item {
  return one.kind === "null" ? unset(one) : one;
}

export function unset({ sensitive }: Item): Item {
  return sensitive ? SENSITIVE_ABSENT : ABSENT;
}

/** The same item with nothing in it sensitive. */
export function revealed({ kind, text, items, entries }: Item): Item {
  if (kind === "sequence") return item(kind, false, text, items.map(revealed));
  if (kind !== "mapping") return item(kind, false, text);
  return item(kind, false, text, NO_ITEMS, new Map(Array.from(entries, ([key, member]) => [key, revealed(member)])));
}

/** Text that two items share when their known content is the same, sensitive or not. */
export function contentOf(one: Item): string {
  return (one.content ??= spell(one));
}

function spell({ kind, text, items, entries }: Item): string {
  switch (kind) {
    case "absent":
    case "null":
      return "~";
    case "unknown":
      return "?";
    case "string":
      return `${text.length}"${text}`;
    case "number":
    case "bool":
      return text;
    case "sequence":
      return `[${items.map(contentOf).join(",")}]`;
    case "mapping": {
      let members = "";
      for (const [key, member] of entries) members += `${key.length}"${key}${contentOf(member)},`;
      return `{${members}}`;
    }
  }
}
