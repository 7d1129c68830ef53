import type { Block, Body } from "../body/body.js";
import { jsonExpression } from "../json/strings.js";
import { references, type Reference } from "./references.js";
import { asKeyword } from "./static.js";

/** The references in a parsed file or in one of its blocks, in source order, without those to a `dynamic` block's iterator. */
export function bodyReferences(body: Body): readonly Reference[] {
  if (body.kind === "json") return references(jsonExpression(body.node));
  if (body.kind !== "native") throw new TypeError("bodyReferences takes a body as it was parsed");
  return [
    ...[...body.attributes.values()].flatMap(({ expression }) => references(expression)),
    ...body.blocks.flatMap(blockReferences),
  ].sort((a, b) => a.range.start - b.range.start);
}

function blockReferences({ type, labels, body }: Block): readonly Reference[] {
  const found = bodyReferences(body);
  if (type !== "dynamic" || body.kind !== "native") return found;
  const [named, collection] = ["iterator", "for_each"].map((name) => body.attributes.get(name)?.expression);
  const iterator = named ? asKeyword(named) : labels[0];
  // The collection is evaluated before the iterator is bound.
  const outside = new Set(collection ? references(collection) : []);
  return found.filter((reference) => reference.root !== iterator || outside.has(reference));
}
