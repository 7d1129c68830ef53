import { boolValue, nullValue, numberValue, parseNumber, unknownValue, type Value } from "@yuba/values";

/** The value of an expression that failed: unknown, and of no particular type. */
export const UNKNOWN: Value = unknownValue();

export const KEYWORD_VALUES: ReadonlyMap<string, Value> = new Map<string, Value>([
  ["true", boolValue(true)],
  ["false", boolValue(false)],
  ["null", nullValue()],
]);

export function numberFromText(text: string): Value | undefined {
  const number = parseNumber(text);
  return number && numberValue(number);
}
