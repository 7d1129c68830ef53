// The JSON forms show a value as three documents of one shape: its content, its unknown parts and its sensitive parts.
import {
  JsonNumber,
  decodeMsgpack,
  encodeMsgpack,
  formatNumber,
  hasMark,
  isInfinite,
  isMapping,
  isSequence,
  numberType,
  numberValue,
  toSafeInteger,
  type Json,
  type JsonObject,
  type Num,
  type Path,
  type Value,
} from "@yuba/values";

/** Marks are ignored. An unknown is left out of an object, and is null anywhere else. */
export function contentJson(value: Value): Json {
  return toJson(value, formatNumber);
}

/** The same for one side of a change. OpenTofu shows its numbers as a provider gets them, which can alter their spelling. */
export function changeSideJson(value: Value): Json {
  return toJson(value, formatAsSent);
}

function formatAsSent(num: Num): string {
  const small = toSafeInteger(num);
  if (small !== undefined) return String(small);
  const sent = decodeMsgpack(encodeMsgpack(numberValue(num), numberType), numberType);
  return formatNumber(sent.kind === "number" ? sent.value : num);
}

function toJson(value: Value, format: (num: Num) => string): Json {
  switch (value.kind) {
    case "null":
    case "unknown":
      return null;
    case "bool":
    case "string":
      return value.value;
    case "number":
      return isInfinite(value.value) ? formatNumber(value.value) : new JsonNumber(format(value.value));
    case "list":
    case "set":
    case "tuple":
      return value.items.map((item) => toJson(item, format));
    case "map":
    case "object": {
      const members: JsonObject = new Map();
      for (const [key, item] of value.entries) if (item.kind !== "unknown") members.set(key, toJson(item, format));
      return members;
    }
  }
}

/** A resource's attributes; nothing if it has none that are known. */
export function attributesJson(value: Value): Json | undefined {
  const json = contentJson(value);
  return json instanceof Map && json.size > 0 ? json : undefined;
}

export function unknownJson(value: Value): Json {
  return value.kind === "unknown" || flagsWithin(value, unknownJson);
}

export function sensitiveJson(value: Value): Json {
  if (hasMark(value, "sensitive")) return true;
  if (value.kind !== "unknown") return flagsWithin(value, sensitiveJson);
  const { kind } = value.type;
  if (kind === "list" || kind === "set" || kind === "tuple") return [];
  return kind === "map" || kind === "object" ? new Map() : false;
}

/** An object leaves out its members that are false. */
function flagsWithin(value: Value, flagsOf: (item: Value) => Json): Json {
  if (isSequence(value)) return value.items.map((item) => flagsOf(item));
  if (!isMapping(value)) return false;
  const members: JsonObject = new Map();
  for (const [key, item] of value.entries) {
    const flags = flagsOf(item);
    if (flags !== false) members.set(key, flags);
  }
  return members;
}

export function pathJson(path: Path): Json {
  return path.map((step) => (step.kind === "attribute" ? step.name : contentJson(step.key)));
}
