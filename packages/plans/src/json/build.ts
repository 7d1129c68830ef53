import { JsonNumber, compareStrings, stringifyJson, type Json, type JsonObject } from "@yuba/values";

/** An object with its members in the order written, but for those that are undefined. */
export function object(members: Readonly<Record<string, Json | number | undefined>>): JsonObject {
  const json: JsonObject = new Map();
  for (const name in members) {
    const member = members[name];
    if (member !== undefined) json.set(name, typeof member === "number" ? new JsonNumber(String(member)) : member);
  }
  return json;
}

/** An object sorted by key, or nothing if it would be empty. */
export function table<T>(
  entries: Iterable<readonly [string, T]>,
  toJson: (item: T, key: string) => Json,
): JsonObject | undefined {
  const sorted = sortedBy(entries, ([key]) => key);
  return sorted.length === 0 ? undefined : new Map(sorted.map(([key, item]) => [key, toJson(item, key)]));
}

/** An array, or nothing if it would be empty. */
export function list<T>(items: readonly T[], toJson: (item: T) => Json): Json[] | undefined {
  return items.length === 0 ? undefined : items.map((item) => toJson(item));
}

/** What becomes of each object's part of a document once it is built. */
export type Finish = (part: Json) => Json;

export const asData: Finish = (part) => part;

/** For a document that is only to be printed: a number is the one node whose text is written as it stands. */
export const asText: Finish = (part) => new JsonNumber(stringifyJson(part));

export function sortedBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return Array.from(items, (item) => ({ key: keyOf(item), item }))
    .sort((a, b) => compareStrings(a.key, b.key))
    .map(({ item }) => item);
}
