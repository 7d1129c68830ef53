/** An instant, with the offset from UTC that it was written in. */
export interface Moment {
  readonly nanoseconds: bigint;
  readonly offsetMinutes: number;
}

const BILLION = 1_000_000_000n;

/** From the digits of year, month, day, hour, minute, second, fraction and zone. Nothing if one is out of range. */
export function momentOf(fields: readonly (string | undefined)[]): Moment | undefined {
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = fields
    .slice(0, 6)
    .map((field) => Number(field ?? 0));
  const [fraction = "", zone = "Z"] = fields.slice(6);
  const [zoneHours, zoneMinutes] = [Number(zone.slice(1, 3)), Number(zone.slice(4))];
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  if (date.getUTCMonth() !== month - 1 || hour > 23 || minute > 59 || second > 59 || zoneHours > 24 || zoneMinutes > 60)
    return undefined;
  const offsetMinutes = (zoneHours * 60 + zoneMinutes) * (zone.startsWith("-") ? -1 : 1);
  const seconds = date.setUTCHours(hour, minute - offsetMinutes, second) / 1000;
  return { nanoseconds: BigInt(seconds) * BILLION + BigInt(fraction.slice(0, 9).padEnd(9, "0")), offsetMinutes };
}

/** A date whose UTC fields read as the clock does at the moment's own offset. */
export function wallClock({ nanoseconds, offsetMinutes }: Moment): Date {
  const seconds = nanoseconds / BILLION - (nanoseconds % BILLION < 0n ? 1n : 0n);
  return new Date((Number(seconds) + offsetMinutes * 60) * 1000);
}

export const padded = (number: number, width: number): string =>
  (number < 0 ? "-" : "") + String(Math.abs(number)).padStart(width, "0");

export function formatOffset({ offsetMinutes }: Moment, separator: string): string {
  const minutes = Math.abs(offsetMinutes);
  return `${offsetMinutes < 0 ? "-" : "+"}${padded(Math.floor(minutes / 60), 2)}${separator}${padded(minutes % 60, 2)}`;
}

export const formatZone = (moment: Moment): string => (moment.offsetMinutes === 0 ? "Z" : formatOffset(moment, ":"));

/** RFC 3339, to the second. */
export function formatMoment(moment: Moment): string {
  const clock = wallClock(moment);
  return padded(clock.getUTCFullYear(), 4) + clock.toISOString().slice(-20, -5) + formatZone(moment);
}
