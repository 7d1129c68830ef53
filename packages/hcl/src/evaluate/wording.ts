import { describeType, type Type } from "@yuba/values";

export function aType(type: Type): string {
  return type.kind === "dynamic" ? "a value" : `${type.kind === "object" ? "an" : "a"} ${describeType(type)}`;
}

export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
