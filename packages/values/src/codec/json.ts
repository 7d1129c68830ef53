import { convert } from "../convert.js";
import { formatNumber, parseNumber } from "../number-text.js";
import { isInfinite } from "../number.js";
import type { Slot } from "../path.js";
import { numberType, typeEquals, withoutOptional, type ObjectType, type Type } from "../type.js";
import {
  boolValue,
  isSequence,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  type Value,
} from "../value.js";
import { CodecError, conforming } from "./error.js";
import { JsonNumber, JsonParser, parseJson, type Json, type JsonObject } from "./json-parse.js";
import { quote } from "./json-write.js";
import {
  assembleMap,
  assembleObject,
  assembleSequence,
  inMember,
  memberType,
  noSuchAttribute,
  required,
} from "./members.js";
import { typeOfValueFromJson, typeToText } from "./type-json.js";

/** Where the type says `dynamic`, a value is wrapped with its own type. Unknown and marked values are refused. */
export function encodeJson(value: Value, type: Type): string {
  return toText(conforming(value, type), type);
}

/** As `encodeJson`, but gives data to put inside a larger document. */
export function valueToJson(value: Value, type: Type): Json {
  return parseJson(encodeJson(value, type));
}

function toText(value: Value, type: Type): string {
  if (value.marks.length > 0) throw new CodecError("a marked value cannot be written");
  if (value.kind === "unknown") throw new CodecError("an unknown value cannot be written as JSON");
  if (type.kind === "dynamic" && value.type.kind !== "dynamic")
    return `{"value":${toText(value, value.type)},"type":${typeToText(value.type)}}`;
  if (value.kind === "null") return "null";
  if (value.kind === "string") return quote(value.value);
  if (value.kind === "bool") return String(value.value);
  if (value.kind === "number") {
    if (isInfinite(value.value)) throw new CodecError("infinity cannot be written as JSON");
    return formatNumber(value.value);
  }
  let slot: Slot = 0;
  try {
    if (isSequence(value))
      return `[${value.items.map((item, i) => toText(item, memberType(type, (slot = i)))).join(",")}]`;
    const members: string[] = [];
    let last: { readonly item: Value; readonly type: Type; readonly text: string } | undefined;
    value.entries.forEach((item, key) => {
      const itemType = memberType(type, (slot = key));
      // One value under two names is written once.
      const text = last?.item === item && last.type === itemType ? last.text : toText(item, itemType);
      if ("weight" in item) last = { item, type: itemType, text };
      members.push(`${quote(key)}:${text}`);
    });
    return `{${members.join(",")}}`;
  } catch (error) {
    throw inMember(error, type, slot);
  }
}

/** An attribute that the JSON lacks is null; one that the type lacks is an error. */
export function valueFromJson(json: Json, type: Type): Value {
  return fromJson(json, withoutOptional(type));
}

/** Reads what `encodeJson` writes. Throws a `CodecError` if the text does not suit the type. */
export function decodeJson(text: string, type: Type): Value {
  return valueFromJson(parseJson(text), type);
}

function fromJson(json: Json, type: Type): Value {
  if (json === null) return nullValue(type);
  switch (type.kind) {
    case "string":
      if (typeof json === "string") return stringValue(json);
      if (typeof json === "boolean") return stringValue(String(json));
      if (json instanceof JsonNumber) return stringValue(json.text);
      break;
    case "number": {
      const num = parseNumber(json instanceof JsonNumber ? json.text : typeof json === "string" ? json : "");
      if (num) return numberValue(num);
      break;
    }
    case "bool": {
      if (typeof json === "boolean") return boolValue(json);
      const converted = typeof json === "string" ? convert(stringValue(json), type) : undefined;
      if (converted?.ok) return converted.value;
      break;
    }
    case "dynamic":
      if (json instanceof Map && json.size === 2 && json.has("value") && json.has("type")) {
        return fromJson(json.get("value")!, typeOfValueFromJson(json.get("type")));
      }
      throw new CodecError('an object with just "value" and "type" is required');
    case "list":
    case "set":
    case "tuple":
      if (!Array.isArray(json)) break;
      return assembleSequence(
        type,
        json.map((item, i) => memberFromJson(item, type, i)),
      );
    case "map":
      if (!(json instanceof Map)) break;
      return assembleMap(type, new Map(Array.from(json, ([key, item]) => [key, memberFromJson(item, type, key)])));
    case "object":
      if (!(json instanceof Map)) break;
      return objectFromJson(json, type);
  }
  throw required(type);
}

function objectFromJson(json: JsonObject, type: ObjectType): Value {
  let found = 0;
  const value = assembleObject(type, (name) => {
    const item = json.get(name);
    if (item === undefined) return undefined;
    found++;
    return memberFromJson(item, type, name);
  });
  if (found === json.size) return value;
  const stray = [...json.keys()].find((name) => !type.attributes.has(name))!;
  throw inMember(noSuchAttribute(), type, stray);
}

function memberFromJson(json: Json, container: Type, slot: Slot): Value {
  try {
    return fromJson(json, memberType(container, slot));
  } catch (error) {
    throw inMember(error, container, slot);
  }
}

/** The value that JSON implies: arrays are tuples, objects are objects, and null has no type. */
export function impliedValue(json: Json): Value {
  if (typeof json === "string") return stringValue(json);
  if (typeof json === "boolean") return boolValue(json);
  if (json === null) return nullValue();
  if (json instanceof JsonNumber) return fromJson(json, numberType);
  if (Array.isArray(json)) return tupleValue(json.map(impliedValue));
  return objectValue(Array.from(json, ([key, item]) => [key, impliedValue(item)]));
}

/** As `jsondecode` reads text. A key may be repeated with a value of the same type, and a spare closing brace is ignored. */
export function decodeUntypedJson(text: string): Value {
  const parser = new JsonParser(text, (earlier, later) => {
    if (!typeEquals(impliedValue(earlier).type, impliedValue(later).type)) {
      throw new CodecError("an object has the same key twice, with values of different types");
    }
  });
  return impliedValue(parser.document(true));
}
