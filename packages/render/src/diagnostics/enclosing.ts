import type { SourceFile, SourceRange } from "@yuba/diagnostics";
import { parse, type Body, type JsonNode } from "@yuba/hcl";
import { quoteString } from "@yuba/values";

/** A larger file is not worth parsing again for the sake of a block's name. */
const LARGEST_FILE = 4_000_000;
const LONGEST_NAME = 300;

const bodies = new WeakMap<SourceFile, Body>();

/** The top-level block that holds a range, as `resource "a" "b"`; in JSON syntax, the path to it. */
export function enclosingBlock({ file, start }: SourceRange): string | undefined {
  if (file.text.length > LARGEST_FILE) return undefined;
  let body = bodies.get(file);
  if (!body) bodies.set(file, (body = parse(file.text, file.name).value));
  // A range that starts a block is not in it: the header is in the snippet already.
  const holds = (range: SourceRange): boolean => range.start < start && start <= range.end;
  let name = "";
  if (body.kind === "json") name = jsonPath(body.node, holds).replace(/^\./, "");
  else if (body.kind === "native") {
    const block = body.blocks.find(({ range }) => holds(range));
    if (block) name = [block.type, ...block.labels.map(quoteString)].join(" ");
  }
  return name !== "" && name.length <= LONGEST_NAME ? name : undefined;
}

function jsonPath(node: JsonNode, holds: (range: SourceRange) => boolean): string {
  const encloses = ({ kind, range }: JsonNode): boolean => (kind === "object" || kind === "array") && holds(range);
  if (node.kind === "array") {
    const index = node.items.findIndex(encloses);
    return index < 0 ? "" : `[${index}]${jsonPath(node.items[index]!, holds)}`;
  }
  const property = node.kind === "object" ? node.properties.find(({ value }) => encloses(value)) : undefined;
  return property ? `.${property.name}${jsonPath(property.value, holds)}` : "";
}
