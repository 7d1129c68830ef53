import type { FunctionDefinition } from "@yuba/hcl";
import {
  isCollectionType,
  isMapping,
  isSequence,
  quoteString,
  stringType,
  stringValue,
  type Type,
  type Value,
} from "@yuba/values";
import { aValue, define } from "./define.js";

const descriptions = new WeakSet<Value>();

/** `type(value)`, for a console to add to its scope. It gives the type's description as a string. */
export const typeFunction: FunctionDefinition = define({
  description: "Describes the type of a value. It exists only in the console.",
  parameters: [aValue("value", "null", "unknown", "dynamic", "marked")],
  returnType: stringType,
  call([value]) {
    const description = stringValue(spell(value.type, [value], ""));
    descriptions.add(description);
    return description;
  },
});

/** Whether a value is what `typeFunction` gave, which a console prints as it is, without quotes. */
export function isTypeDescription(value: Value): boolean {
  return descriptions.has(value);
}

/** `values` are all that have this place in the type. The names and length of a secret structure are part of the secret. */
function spell(type: Type, values: readonly Value[], margin: string): string {
  const secrets = values.filter(({ marks }) => marks.includes("sensitive") || marks.includes("ephemeral"));
  if (isCollectionType(type)) {
    const elements = values.flatMap((one) =>
      isMapping(one) ? [...one.entries.values()] : isSequence(one) ? one.items : [],
    );
    return `${type.kind}(${spell(type.element, secrets.length > 0 ? secrets : elements, margin)})`;
  }
  if (type.kind !== "tuple" && type.kind !== "object") return type.kind;
  if (secrets.length > 0) return "(sensitive value)";
  const inner = `${margin}    `;
  const block = (lines: readonly string[]): string =>
    lines.length === 0 ? "" : `\n${lines.map((line) => `${inner}${line},\n`).join("")}${margin}`;
  if (type.kind === "tuple") {
    const itemsAt = (at: number): Value[] => values.flatMap((one) => (isSequence(one) ? one.items[at]! : []));
    return `tuple([${block(type.elements.map((element, at) => spell(element, itemsAt(at), inner)))}])`;
  }
  const lines = Array.from(type.attributes, ([name, attribute]) => {
    const label = /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u.test(name) ? name : quoteString(name);
    const members = values.flatMap((one) => (isMapping(one) ? one.entries.get(name)! : []));
    return `${label}: ${spell(attribute, members, inner)}`;
  });
  return `object({${block(lines)}})`;
}
