// Checked access to parsed JSON. As in OpenTofu, a member that is absent or null counts as empty.
import { FormatError } from "./json.js";

export type Members = Readonly<Record<string, unknown>>;

function refuse(name: string, expected: string): never {
  throw new FormatError(`"${name}" must be ${expected}`);
}

export function members(value: unknown, name: string): Members {
  const found = value ?? {};
  return typeof found === "object" && !Array.isArray(found) ? (found as Members) : refuse(name, "an object");
}

export function list(value: unknown, name: string): readonly unknown[] {
  const found = value ?? [];
  return Array.isArray(found) ? found : refuse(name, "an array");
}

export function text(value: unknown, name: string): string {
  const found = value ?? "";
  return typeof found === "string" ? found : refuse(name, "a string");
}

export function flag(value: unknown, name: string): boolean {
  const found = value ?? false;
  return typeof found === "boolean" ? found : refuse(name, "true or false");
}

export function count(value: unknown, name: string): number {
  const found = value ?? 0;
  return Number.isSafeInteger(found) && (found as number) >= 0 ? (found as number) : refuse(name, "a whole number");
}

export function textMap(value: unknown, name: string): Map<string, string> {
  return new Map(Object.entries(members(value, name)).map(([key, each]) => [key, text(each, `${name}.${key}`)]));
}
