import {
  boolType,
  convert,
  formatFloat,
  isInfinite,
  isInteger,
  isSequence,
  lengthRange,
  listType,
  listValue,
  numberType,
  refine,
  safePrefix,
  stringType,
  stringValue,
  stringifyJson,
  toBigInt,
  toSafeInteger,
  unknownValue,
  type BoolValue,
  type Num,
  type Type,
  type Value,
} from "@yuba/values";
import { aString, aValue, define, fail, failQuoting, numOf, textOf, type Definitions } from "../define.js";
import { jsonText } from "../encoding/json.js";
import { MAX_FORMAT_WIDTH } from "../limits.js";
import { charactersOf, countCharacters, sliceCharacters } from "./characters.js";

interface Verb {
  readonly written: string;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

const VERB = /%([-+# 0]*)([1-9]\d*)?(?:\.(\d*))?(?:\[([1-9]\d*)\])?([a-zA-Z])/y;

function format(template: string, args: readonly Value[]): string {
  let [result, at, next, used] = ["", 0, 0, 0];
  for (let start = template.indexOf("%"); start >= 0; start = template.indexOf("%", at)) {
    result += template.slice(at, start);
    if (template[start + 1] === "%") {
      result += "%";
      at = start + 2;
      continue;
    }
    VERB.lastIndex = start;
    const match =
      VERB.exec(template) ?? fail(`the "%" at offset ${start} starts no verb; write "%%" for a percent sign`, 0);
    at = VERB.lastIndex;
    const verb = {
      written: match[0],
      flags: match[1]!,
      width: Number(match[2] ?? 0),
      precision: match[3] === undefined ? undefined : Number(match[3]),
      letter: match[5]!,
    };
    if (Math.max(verb.width, verb.precision ?? 0) > MAX_FORMAT_WIDTH)
      fail(`a width or precision is over ${MAX_FORMAT_WIDTH}`, 0);
    if (match[4]) next = Number(match[4]) - 1;
    result += formatOne(verb, args[next] ?? failQuoting(`there is no argument for ${verb.written}`, 0));
    used = Math.max(used, ++next);
  }
  if (used < args.length) fail("the format has no verb for this argument", used + 1);
  return result + template.slice(at);
}

const RADIXES: Readonly<Record<string, readonly [radix: number, prefix: string]>> = {
  d: [10, ""],
  b: [2, "0b"],
  o: [8, "0"],
  x: [16, "0x"],
  X: [16, "0X"],
};

function formatOne(verb: Verb, value: Value): string {
  const { letter, flags, precision } = verb;
  if (letter === "v") {
    if (flags.includes("#")) return pad(verb, jsonText(value));
    return pad(
      verb,
      value.kind === "string" ? value.value : value.kind === "number" ? formatFloat(value.value, "g") : jsonText(value),
    );
  }
  if (letter === "s" || letter === "q") {
    const whole = textOf(operand(verb, value, stringType));
    const text = precision ? sliceCharacters(charactersOf(whole), 0, precision) : whole;
    return pad(verb, letter === "s" ? text : stringifyJson(text));
  }
  if (letter === "t") return String((operand(verb, value, boolType) as BoolValue).value);
  if (letter in RADIXES) return formatInteger(verb, numOf(operand(verb, value, numberType)));
  if (!"eEfgG".includes(letter)) failQuoting(`${verb.written} is not a verb`, 0);
  const num = numOf(operand(verb, value, numberType));
  const style = letter.toLowerCase() as "e" | "f" | "g";
  const text = formatFloat(num, style, precision ?? (style === "g" ? undefined : 6));
  if (isInfinite(num))
    return padNumber(verb, text.startsWith("+") && flags.includes(" ") ? " " : text[0]!, "Inf", false);
  const digits = text.replace(/^-/, "");
  return padNumber(verb, signOf(verb, text.startsWith("-")), letter === style ? digits : digits.toUpperCase(), true);
}

function operand({ written }: Verb, value: Value, type: Type): Value {
  if (value.kind === "null") failQuoting(`${written} cannot format null`);
  const result = convert(value, type);
  return result.ok ? result.value : failQuoting(`for ${written}, ${result.message}`);
}

function formatInteger(verb: Verb, num: Num): string {
  const whole = toSafeInteger(num) ?? (isInteger(num) ? toBigInt(num) : undefined);
  if (whole === undefined) failQuoting(`for ${verb.written}, a whole number is required`);
  if (whole === 0 && verb.precision === 0) return "";
  const [radix, prefix] = RADIXES[verb.letter]!;
  const digits = (whole < 0 ? -whole : whole).toString(radix).padStart(verb.precision ?? 0, "0");
  const lead = signOf(verb, whole < 0) + (verb.flags.includes("#") ? prefix : "");
  return padNumber(
    verb,
    lead,
    verb.letter === "X" ? digits.toUpperCase() : digits,
    verb.precision === undefined && !verb.flags.includes("-"),
  );
}

function signOf({ flags }: Verb, negative: boolean): string {
  return negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";
}

function padNumber({ flags, width }: Verb, lead: string, digits: string, zerosAllowed: boolean): string {
  if (zerosAllowed && flags.includes("0")) return lead + digits.padStart(width - lead.length, "0");
  return flags.includes("-") ? (lead + digits).padEnd(width) : (lead + digits).padStart(width);
}

function pad({ flags, width }: Verb, text: string): string {
  if (width === 0) return text;
  const padding = (flags.includes("0") ? "0" : " ").repeat(Math.max(0, width - countCharacters(text)));
  return flags.includes("-") ? text + padding : padding + text;
}

function formatList(template: string, args: readonly Value[]): Value {
  let length: number | undefined;
  let known = true;
  for (const [i, value] of args.entries()) {
    const { kind } = value.type;
    if (value.kind === "unknown" && kind === "dynamic") known = false;
    if (value.kind === "null" || (kind !== "list" && kind !== "set" && kind !== "tuple")) continue;
    const [min, max] = lengthRange(value);
    known &&= value.kind !== "unknown" && min === max;
    if (min !== max || (value.kind === "unknown" && kind !== "tuple")) continue;
    if (max !== (length ??= max)) fail("must be as long as the lists before it", i + 1);
  }
  if (!known) return unknownValue(listType(stringType));
  const lines = Array.from({ length: length ?? 1 }, (_, i) => {
    const row = args.map((value) => (isSequence(value) ? value.items[i]! : value));
    return row.every((value) => value.whollyKnown)
      ? stringValue(format(template, row))
      : unknownValue(stringType, { notNull: true });
  });
  return listValue(lines, stringType);
}

export const formatFunctions: Definitions = {
  format: define({
    description: "Fills the verbs of a format, such as %s and %05d, with the other arguments.",
    parameters: [aString("format")],
    variadic: aValue("args", "null", "unknown", "dynamic"),
    returnType: stringType,
    call(args) {
      const [template, rest] = [textOf(args[0]), args.slice(1)];
      if (rest.every((value) => value.whollyKnown)) return stringValue(format(template, rest));
      return refine(unknownValue(stringType), {
        prefix: safePrefix(template.slice(0, Math.max(0, template.indexOf("%")))),
      });
    },
  }),
  formatlist: define({
    description: "Formats once for each position in the list arguments, repeating the others.",
    parameters: [aString("format")],
    variadic: aValue("args", "null", "unknown", "dynamic"),
    returnType: listType(stringType),
    call: (args) => formatList(textOf(args[0]), args.slice(1)),
  }),
};
