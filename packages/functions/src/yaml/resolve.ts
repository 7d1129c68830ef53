import { boolValue, nullValue, numberValue, parseNumber, stringValue, type Value } from "@yuba/values";
import { parseBase64 } from "../encoding/bytes.js";
import { formatMoment, momentOf } from "../moment.js";

export const STANDARD_TAGS = "tag:yaml.org,2002:";

const spellings = (words: string, value: Value): [string, Value][] =>
  words
    .split(" ")
    .flatMap((word) =>
      [word, word.toUpperCase(), word.replace(/[a-z]/, (first) => first.toUpperCase())].map((text): [string, Value] => [
        text,
        value,
      ]),
    );

/** OpenTofu's dialect has the booleans of YAML 1.1 and the numbers of YAML 1.2. */
const WORDS = new Map([
  ...spellings("y yes true on", boolValue(true)),
  ...spellings("n no false off", boolValue(false)),
  ...spellings(" ~ null", nullValue()),
  ...spellings(".inf +.inf", numberValue(Infinity)),
  ...spellings("-.inf", numberValue(-Infinity)),
]);

const NUMBER = /^(?:0o[0-7]+|0x[\da-fA-F]+|[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?)$/;
const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)?)?$/;

function timestamp(text: string): Value | undefined {
  const [whole, year, month, day, separator = " ", ...time] = TIMESTAMP.exec(text) ?? [];
  // A zone goes with a `T`, and never with a space.
  const moment =
    whole && separator.startsWith(" ") === (time[4] === undefined) ? momentOf([year, month, day, ...time]) : undefined;
  return moment && stringValue(formatMoment(moment));
}

function number(written: string): Value | undefined {
  const text = written.replaceAll("_", "");
  const decimal = parseNumber(text);
  if (decimal) return numberValue(decimal);
  const [, sign, digits] = /^([+-]?)(0x[\da-f]+|0o[0-7]+|0b[01]+)$/i.exec(text) ?? [];
  if (!digits) return undefined;
  const whole = BigInt(digits) * (sign === "-" ? -1n : 1n);
  return (sign ? BigInt.asIntN : BigInt.asUintN)(64, whole) === whole ? numberValue(whole) : undefined;
}

/** What a scalar means, or why it means nothing. What it looks like counts for more than any tag but `!!str`. */
export function resolveScalar(text: string, quoted: boolean, fullTag: string | undefined): Value | string {
  const tag = fullTag?.startsWith(STANDARD_TAGS) ? `!!${fullTag.slice(STANDARD_TAGS.length)}` : fullTag;
  if (tag === "!!str" || (tag === "!!merge" && text === "<<")) return stringValue(text);
  if (tag === "!!binary") return parseBase64(text) ? stringValue(text) : "a !!binary value must be Base64";
  if (tag !== undefined && !/^!!(?:bool|int|float|null|timestamp)$/.test(tag))
    return "only YAML's standard tags are supported";
  if (/^(?:[-+.\d~yntfo]|$)/i.test(text)) {
    const word = quoted ? stringValue(text) : WORDS.get(text);
    if (word) return word;
    if (!tag && /^\.(?:nan|NaN|NAN)$/.test(text)) return "NaN is not a number of the language";
    const time = !tag || tag === "!!timestamp" ? timestamp(text) : undefined;
    if (time) return time;
    const fraction = text.startsWith(".") ? parseNumber(text) : undefined;
    if (fraction) return numberValue(fraction);
    if (!text.startsWith(".") && NUMBER.test(text)) return number(text) ?? "the number is too large";
  }
  if (tag === undefined) return stringValue(text);
  if (tag === "!!null") return nullValue();
  return (tag === "!!int" || tag === "!!float" ? number(text) : undefined) ?? `the value does not suit the tag ${tag}`;
}
