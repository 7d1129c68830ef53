import {
  CodecError,
  boolType,
  decodeUntypedJson,
  dynamicType,
  encodeJson,
  numberType,
  refine,
  stringType,
  stringValue,
  unknownValue,
  type Type,
  type Value,
} from "@yuba/values";
import { aString, aValue, define, fail, textOf, type Definitions } from "../define.js";
import { trimSpace } from "../text/strings.js";

export function jsonText(value: Value): string {
  try {
    return encodeJson(value, value.type);
  } catch (error) {
    // The path is left out, since the keys in it may be secret.
    if (error instanceof CodecError) fail(error.reason);
    throw error;
  }
}

const OPENINGS: Partial<Record<Type["kind"], string>> = {
  string: '"',
  object: "{",
  map: "{",
  list: "[",
  set: "[",
  tuple: "[",
};

/** The first character of an unknown document can already tell its type. */
function typeByOpening(document: Value): Type {
  const first = document.kind === "unknown" ? trimSpace(document.refinement.prefix ?? "")[0] : undefined;
  if (first === undefined || "{[n".includes(first)) return dynamicType;
  if (first === '"') return stringType;
  if ("tf".includes(first)) return boolType;
  return /[-.\d]/.test(first) ? numberType : fail("JSON cannot start as this string does", 0);
}

export const jsonFunctions: Definitions = {
  jsonencode: define({
    description: "Writes a value as JSON.",
    parameters: [aValue("val", "unknown", "dynamic", "null")],
    returnType: stringType,
    call([value]) {
      if (value.whollyKnown) return stringValue(jsonText(value));
      const mayBeNull = value.kind === "unknown" && !value.refinement.notNull;
      return refine(unknownValue(stringType), { prefix: mayBeNull ? "" : (OPENINGS[value.type.kind] ?? "") });
    },
  }),
  jsondecode: define({
    description: "Reads a value from JSON.",
    parameters: [aString("str")],
    returnType: ([document]) => typeByOpening(document),
    nullable: true,
    call([document]) {
      const text = textOf(document);
      try {
        return decodeUntypedJson(text);
      } catch (error) {
        if (!(error instanceof CodecError)) throw error;
        if (text.startsWith("\ufeff")) fail("the JSON starts with a byte order mark; save it as UTF-8 without one");
        if (error.offset === undefined) fail(`the JSON is invalid: ${error.reason}`);
        const lines = text.slice(0, error.offset).split("\n");
        return fail(`the JSON is invalid at line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${error.reason}`);
      }
    },
  }),
};
