import { numberType, numberValue, parseDuration, stringType, stringValue } from "@yuba/values";
import { aString, define, fail, failQuoting, textFunction, textOf, type Definitions } from "./define.js";
import { formatMoment, formatOffset, formatZone, momentOf, padded, wallClock, type Moment } from "./moment.js";

const STRICT = /^(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;
/** `timecmp` alone takes a one-digit hour and a decimal comma. */
const LENIENT = /^(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(Z|[+-]\d\d:\d\d)$/;

function parseMoment(text: string, syntax: RegExp, argument: number): Moment {
  const fields =
    syntax.exec(text)?.slice(1) ?? fail('must be an RFC 3339 timestamp, such as "2024-01-31T23:59:00Z"', argument);
  return momentOf(fields) ?? fail("names a date or a time that does not exist", argument);
}

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");

/** What a letter stands for when it is written once, twice and so on. */
function formsOf(letter: string, moment: Moment, clock: Date): readonly (string | undefined)[] {
  const numeric = (number: number): string[] => [String(number), padded(number, 2)];
  const named = (name: string): string[] => [name.slice(0, 3), name];
  const hour = clock.getUTCHours();
  switch (letter) {
    case "Y":
      return [undefined, padded(clock.getUTCFullYear() % 100, 2), undefined, padded(clock.getUTCFullYear(), 4)];
    case "M":
      return [...numeric(clock.getUTCMonth() + 1), ...named(MONTHS[clock.getUTCMonth()]!)];
    case "D":
      return numeric(clock.getUTCDate());
    case "E":
      return [undefined, undefined, ...named(WEEKDAYS[clock.getUTCDay()]!)];
    case "h":
      return numeric(hour);
    case "H":
      return numeric(hour % 12 || 12);
    case "A":
      return [undefined, hour < 12 ? "AM" : "PM"];
    case "a":
      return [undefined, hour < 12 ? "am" : "pm"];
    case "m":
      return numeric(clock.getUTCMinutes());
    case "s":
      return numeric(clock.getUTCSeconds());
    case "Z": {
      const compact = formatOffset(moment, "");
      return [formatZone(moment), undefined, compact === "+0000" ? "UTC" : compact, compact, formatOffset(moment, ":")];
    }
    default:
      return [];
  }
}

function formatDate(format: string, timestamp: string): string {
  const moment = parseMoment(timestamp, STRICT, 1);
  const clock = wallClock(moment);
  return format.replace(/''|'(?:[^']|'')*'?|([a-zA-Z])\1*/g, (token, letter?: string) => {
    if (letter)
      return (
        formsOf(letter, moment, clock)[token.length - 1] ??
        failQuoting(`"${token}" is not part of a date; put literal letters in single quotes`, 0)
      );
    if (token.length === 1 || !token.endsWith("'")) fail("has a single quote that is never closed", 0);
    return token === "''" ? "'" : token.slice(1, -1).replaceAll("''", "'");
  });
}

export const timeFunctions: Definitions = {
  timestamp: textFunction("Gives the time now, in UTC.", [], () => `${new Date().toISOString().slice(0, 19)}Z`),
  formatdate: textFunction('Writes a timestamp in a format such as "YYYY-MM-DD".', ["format", "time"], formatDate),
  timeadd: define({
    description: "Adds a duration to a timestamp.",
    parameters: [aString("timestamp"), aString("duration")],
    returnType: stringType,
    nullable: true,
    call([timestamp, duration]) {
      const { nanoseconds, offsetMinutes } = parseMoment(textOf(timestamp), STRICT, 0);
      const span =
        parseDuration(textOf(duration)) ??
        fail('must be a duration of under 292 years, such as "1h30m" or "-10s", in h, m, s, ms, us or ns', 1);
      return stringValue(formatMoment({ nanoseconds: nanoseconds + span, offsetMinutes }));
    },
  }),
  timecmp: define({
    description: "Gives -1, 0 or 1 as one timestamp is before, at or after another.",
    parameters: [aString("timestamp_a"), aString("timestamp_b")],
    returnType: numberType,
    call(args) {
      const [a, b] = args.map((timestamp, i) => parseMoment(textOf(timestamp), LENIENT, i).nanoseconds);
      return numberValue(Math.sign(Number(a! - b!)));
    },
  }),
};
