import { error, spanning, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import type { Attribute, Block, BlockSchema, Body } from "../body/body.js";
import type { JsonNode, JsonProperty } from "../expression.js";
import { jsonExpression } from "./strings.js";

export function jsonBody(node: JsonNode): Body {
  const { file, start, end } = node.range;
  const missingRange = node.kind === "object" ? { file, start: Math.max(start, end - 1), end } : opening(node);
  return { kind: "json", node, range: node.range, missingRange };
}

export function jsonAttribute({ name, nameRange, value }: JsonProperty): Attribute {
  return { name, expression: jsonExpression(value), range: spanning(nameRange, value.range), nameRange };
}

/** The properties of an object, or of each object in an array, which is how JSON keeps an order or repeats a name. */
export function propertiesOf(node: JsonNode, meaning: string, diagnostics: Diagnostic[]): readonly JsonProperty[] {
  if (node.kind === "object") return node.properties;
  if (isNull(node)) return [];
  return (node.kind === "array" ? node.items : [node]).flatMap((item) => {
    if (item.kind === "object") return item.properties;
    if (item.kind !== "invalid") diagnostics.push(notAnObject(item, meaning));
    return [];
  });
}

export function notAnObject(node: JsonNode, meaning: string): Diagnostic {
  return error("JSON object expected", `Write an object here, whose properties are ${meaning}.`, opening(node));
}

/** Adds the blocks that one property stands for: a level of objects for each label, then a body or an array of them. */
export function addJsonBlocks(
  property: JsonProperty,
  schema: BlockSchema,
  blocks: Block[],
  diagnostics: Diagnostic[],
): void {
  const { type, labels: names = [] } = schema;
  const visit = (node: JsonNode, labels: readonly string[], labelRanges: readonly SourceRange[]): void => {
    const label = names[labels.length];
    if (label !== undefined) {
      const before = diagnostics.length;
      const properties = propertiesOf(node, `each ${type} block's ${label}`, diagnostics);
      if (properties.length === 0 && diagnostics.length === before) {
        diagnostics.push(
          error(
            "Missing block label",
            `This needs a property whose name is the ${type} block's ${label}.`,
            opening(node),
          ),
        );
      }
      for (const { name, nameRange, value } of properties) visit(value, [...labels, name], [...labelRanges, nameRange]);
    } else if (node.kind === "object" || node.kind === "array") {
      for (const item of node.kind === "array" ? node.items : [node]) {
        const [body, headerRange] = [jsonBody(item), opening(node)];
        blocks.push({ type, labels, body, range: item.range, headerRange, typeRange: property.nameRange, labelRanges });
      }
    } else if (!isNull(node) && node.kind !== "invalid")
      diagnostics.push(notAnObject(node, `the ${type} block's arguments`));
  };
  visit(property.value, [], []);
}

function isNull(node: JsonNode): boolean {
  return node.kind === "constant" && node.value.kind === "null";
}

function opening({ kind, range }: JsonNode): SourceRange {
  return kind === "object" || kind === "array" ? { ...range, end: range.start + 1 } : range;
}
