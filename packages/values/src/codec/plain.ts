import { parseNumber } from "../number-text.js";
import { isInteger, toBigInt, toDouble, toSafeInteger } from "../number.js";
import type { Slot } from "../path.js";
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
import { CodecError, MAX_DEPTH, under } from "./error.js";
import { inMember } from "./members.js";

/** Ordinary JavaScript data, as `toPlain` gives it. */
export type Plain = null | boolean | number | bigint | string | Plain[] | { [key: string]: Plain };

/**
 * The value that the same data would have if it were written in a configuration: `0.1` is the decimal that it looks
 * like, arrays and sets are tuples, objects and maps are objects. A member that is undefined is left out.
 */
export function fromPlain(data: unknown): Value {
  return read(data, 0);
}

function read(data: unknown, depth: number): Value {
  if (data === null || data === undefined) return nullValue();
  if (typeof data === "string") return stringValue(data);
  if (typeof data === "boolean") return boolValue(data);
  if (typeof data === "number" || typeof data === "bigint") {
    const num = parseNumber(String(data).replace("Infinity", "Inf"));
    if (!num) throw new CodecError("NaN is not a number of the language");
    return numberValue(num);
  }
  if (depth >= MAX_DEPTH) throw new CodecError(`the data refers to itself, or is nested more than ${MAX_DEPTH} deep`);
  const member = (item: unknown, slot: Slot): Value => {
    try {
      return read(item, depth + 1);
    } catch (error) {
      throw under(
        error,
        typeof slot === "string" ? { kind: "attribute", name: slot } : { kind: "index", key: numberValue(slot) },
      );
    }
  };
  const tag = Object.prototype.toString.call(data).slice(8, -1);
  if (tag === "Array" || tag === "Set") return tupleValue(Array.from(data as Iterable<unknown>, member));
  if (tag !== "Object" && tag !== "Map") throw new CodecError(`the language has nothing like a ${tag}`);
  const entries: [unknown, unknown][] = tag === "Map" ? [...(data as Map<unknown, unknown>)] : Object.entries(data);
  return objectValue(
    entries.filter(([, item]) => item !== undefined).map(([key, item]) => [String(key), member(item, String(key))]),
  );
}

/**
 * A value as ordinary data. An integer too large for a double is a bigint; a fraction is the nearest double.
 * Marks are dropped, so the caller decides first whether secrets may leave. Unknowns are refused.
 */
export function toPlain(value: Value): Plain {
  if (value.kind === "unknown") throw new CodecError("the value is not known yet");
  if (value.kind === "null") return null;
  if (value.kind === "string" || value.kind === "bool") return value.value;
  if (value.kind === "number") {
    return (
      toSafeInteger(value.value) ??
      (isInteger(value.value) ? toBigInt(value.value) : undefined) ??
      toDouble(value.value)
    );
  }
  const member = (item: Value, slot: Slot): Plain => {
    try {
      return toPlain(item);
    } catch (error) {
      throw value.marks.length > 0 ? error : inMember(error, value.type, slot);
    }
  };
  if (isSequence(value)) return value.items.map(member);
  return Object.fromEntries(Array.from(value.entries, ([key, item]) => [key, member(item, key)]));
}
