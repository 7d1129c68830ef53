import { convert } from "../convert.js";
import { formatNumber, parseNumber } from "../number-text.js";
import { isInfinite } from "../number.js";
import type { Slot } from "../path.js";
import { numberType, typeEquals, withoutOptional, type Type } from "../type.js";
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
import { JsonNumber, JsonParser, parseJson, type Json } from "./json-parse.js";
import { quote } from "./json-write.js";
import { assembleMapping, assembleSequence, inMember, memberType, required } from "./members.js";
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
    value.entries.forEach((item, key) => members.push(`${quote(key)}:${toText(item, memberType(type, (slot = key)))}`));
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
    case "object": {
      if (!(json instanceof Map)) break;
      const entries = new Map<string, Value>();
      json.forEach((item, key) => entries.set(key, memberFromJson(item, type, key)));
      return assembleMapping(type, entries);
    }
  }
  throw required(type);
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
