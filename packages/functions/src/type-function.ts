import type { FunctionDefinition } from "@yuba/hcl";
import { isCollectionType, quoteString, stringType, stringValue, type Type, type Value } from "@yuba/values";
import { aValue, define } from "./define.js";

const descriptions = new WeakSet<Value>();

/** `type(value)`, for a console to add to its scope. It gives the type's description as a string. */
export const typeFunction: FunctionDefinition = define({
  description: "Describes the type of a value. It exists only in the console.",
  parameters: [aValue("value", "null", "unknown", "dynamic", "marked")],
  returnType: stringType,
  call([{ type }]) {
    const description = stringValue(spell(type, ""));
    descriptions.add(description);
    return description;
  },
});

/** Whether a value is what `typeFunction` gave, which a console prints as it is, without quotes. */
export function isTypeDescription(value: Value): boolean {
  return descriptions.has(value);
}

function spell(type: Type, margin: string): string {
  if (isCollectionType(type)) return `${type.kind}(${spell(type.element, margin)})`;
  const inner = `${margin}    `;
  const block = (lines: readonly string[]): string =>
    lines.length === 0 ? "" : `\n${lines.map((line) => `${inner}${line},\n`).join("")}${margin}`;
  if (type.kind === "tuple") return `tuple([${block(type.elements.map((element) => spell(element, inner)))}])`;
  if (type.kind !== "object") return type.kind;
  const label = (name: string): string =>
    /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u.test(name) ? name : quoteString(name);
  return `object({${block(Array.from(type.attributes, ([name, attribute]) => `${label(name)}: ${spell(attribute, inner)}`))}})`;
}
