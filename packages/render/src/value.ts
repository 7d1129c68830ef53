import type { StoredOutput } from "@yuba/state";
import {
  compareStrings,
  describeType,
  formatNumber,
  hasMark,
  isCollectionType,
  isPrimitiveType,
  quoteString,
  type Type,
  type Value,
} from "@yuba/values";
import type { RenderOptions } from "./options.js";
import { printable } from "./text.js";

/** A `name = value` line for each output, as `output` prints them. */
export function renderOutputs(
  outputs: ReadonlyMap<string, Pick<StoredOutput, "value" | "sensitive">>,
  { showSensitive }: Partial<RenderOptions> = {},
): string {
  const lines = [...outputs]
    .sort(([a], [b]) => compareStrings(a, b))
    .map(([name, { value, sensitive }]) => {
      return `${printable(name)} = ${sensitive && !showSensitive ? "<sensitive>" : renderValue(value)}\n`;
    });
  return lines.join("");
}

/** A value as an expression that shows its type, with no final line ending. What is marked as secret is hidden. */
export function renderValue(value: Value): string {
  return valueText(value, "");
}

function valueText(value: Value, margin: string): string {
  if (value.kind === "unknown") return "(known after apply)";
  if (hasMark(value, "sensitive")) return "(sensitive value)";
  if (hasMark(value, "ephemeral")) return "(ephemeral value)";
  const inner = `${margin}  `;
  const enclose = (open: string, lines: readonly string[], close: string): string => {
    const text = lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`\n${inner}`)}\n${margin}${close}`;
    return isCollectionType(value.type) ? `to${value.kind}(${text})` : text;
  };
  switch (value.kind) {
    case "null":
      return nullText(value.type);
    case "bool":
      return String(value.value);
    case "number":
      return formatNumber(value.value);
    case "string":
      return stringText(value.value, margin);
    case "list":
    case "set":
    case "tuple": {
      const lines = value.items.map((item) => `${valueText(item, inner)},`);
      return enclose("[", lines, "]");
    }
    case "map":
    case "object": {
      const lines = Array.from(value.entries, ([key, item]) => `${stringText(key, inner)} = ${valueText(item, inner)}`);
      return enclose("{", lines, "}");
    }
  }
}

function nullText(type: Type): string {
  if (type.kind === "dynamic") return "null";
  if (isPrimitiveType(type)) return `to${type.kind}(null)`;
  return isCollectionType(type)
    ? `to${type.kind}(null) /* of ${describeType(type.element)} */`
    : `null /* ${type.kind} */`;
}

function stringText(text: string, margin: string): string {
  if (!text.includes("\n")) return quoteString(text);
  const lines = printable(text).split("\n");
  const taken = new Set(lines.map((line) => line.trim()));
  let delimiter = "EOT";
  while (taken.has(delimiter)) delimiter += "_";
  return [`${margin ? "<<-" : "<<"}${delimiter}`, ...lines, delimiter].join(`\n${margin}`);
}
