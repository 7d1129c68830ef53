// The typed values in a state: outputs, and the keys in sensitive paths.
import {
  CodecError,
  decodeJson,
  dynamicType,
  encodeJson,
  impliedValue,
  listType,
  mapType,
  parseJson,
  stringifyJson,
  typeEquals,
  typeFromJson,
  typeToJson,
  type Type,
  type Value,
} from "@yuba/values";
import { FormatError } from "./json.js";

function decoding<T>(what: string, decode: () => T): T {
  try {
    return decode();
  } catch (cause) {
    throw cause instanceof CodecError ? new FormatError(`${what} is invalid (${cause.reason})`) : cause;
  }
}

export function readTyped(value: string, type: string, what: string): Value {
  return decoding(what, () => decodeJson(value, typeFromJson(parseJson(type))));
}

/** The `value` and `type` members of an output. */
export function writeTyped(value: Value): string {
  return `"value":${encodeJson(value, value.type)},"type":${stringifyJson(typeToJson(value.type))}`;
}

export function readDynamic(json: string): Value {
  return decoding("a key in a sensitive path", () => decodeJson(json, dynamicType));
}

export function writeDynamic(value: Value): string {
  return encodeJson(value, dynamicType);
}

/** The type of an output from before types were stored, when there were only lists and maps. */
export function guessType(json: string): string {
  return decoding("an output", () => stringifyJson(typeToJson(asCollection(impliedValue(parseJson(json)).type))));
}

function asCollection(type: Type): Type {
  if (type.kind !== "tuple" && type.kind !== "object") return type;
  const [first, ...others] = type.kind === "tuple" ? type.elements : type.attributes.values();
  if (!first || !others.every((other) => typeEquals(other, first))) return type;
  return (type.kind === "tuple" ? listType : mapType)(asCollection(first));
}
