import { didYouMean, error, warningOf, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import { applySteps, type Step } from "@yuba/hcl";
import { unknownValue, withoutOptional, type Path } from "@yuba/values";
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "./schema.js";

/** Checks, with no value at hand, the steps that a reference takes into an object of this schema. */
export function checkTraversal(block: BlockSchema, steps: readonly Step[]): Diagnostic[] {
  const [step, ...rest] = steps;
  if (!step) return [];
  if (step.kind === "index") {
    const name = step.key.kind === "string" ? step.key.value : "NAME";
    return [error("Object cannot be indexed", `This is one object, so reach into it with a dot: .${name}`, step.range)];
  }
  const { name, range } = step;
  const attribute = block.attributes.get(name);
  if (attribute) {
    const { diagnostics } = applySteps(unknownValue(withoutOptional(attribute.type)), rest);
    return [...deprecationsAlong(attribute, [step, ...rest]), ...diagnostics];
  }
  const nested = block.blocks.get(name);
  if (nested) return [...deprecation(nested.block, name, range), ...checkNested(name, nested, rest)];
  const hint =
    didYouMean(name, [...block.attributes.keys(), ...block.blocks.keys()]) ||
    " Its provider's documentation lists those that it has.";
  return [error("Unsupported attribute", `This object has no attribute or nested block "${name}".${hint}`, range)];
}

function deprecation(schema: AttributeSchema | BlockSchema, name: string, range: SourceRange): Diagnostic[] {
  if (!schema.deprecated) return [];
  const advice = schema.deprecationMessage || "Its documentation says what to use instead.";
  return [warningOf("deprecated", "Deprecated attribute", `The provider has deprecated "${name}". ${advice}`, range)];
}

/** The first step names the attribute, and later ones may name those nested in it. */
function deprecationsAlong(attribute: AttributeSchema | undefined, [step, ...rest]: readonly Step[]): Diagnostic[] {
  if (!attribute || step?.kind !== "attribute") return [];
  const inner = attribute.nested?.nesting === "single" ? rest : rest.slice(1);
  const next = inner[0]?.kind === "attribute" ? attribute.nested?.attributes.get(inner[0].name) : undefined;
  return [...deprecation(attribute, step.name, step.range), ...deprecationsAlong(next, inner)];
}

function checkNested(type: string, { nesting, block }: NestedBlockSchema, steps: readonly Step[]): Diagnostic[] {
  const [step, ...rest] = steps;
  if (!step || nesting === "single" || nesting === "group") return checkTraversal(block, steps);
  if (nesting === "set") {
    const detail = `The "${type}" blocks form a set, which has no keys. Pick from it with a "for" expression.`;
    return [error("Set of blocks has no keys", detail, step.range)];
  }
  if (nesting === "list" && step.kind !== "index") {
    return [
      error(
        "List of blocks needs an index",
        `The "${type}" blocks form a list. Pick one, as in .${type}[0].`,
        step.range,
      ),
    ];
  }
  return checkTraversal(block, rest);
}

/** The attribute at which a path ends; nothing if it ends at a block, or inside an attribute's plain value. */
export function attributeAt(block: BlockSchema, path: Path): AttributeSchema | undefined {
  let { attributes } = block;
  let blocks: BlockSchema["blocks"] | undefined = block.blocks;
  for (const [i, step] of path.entries()) {
    if (step.kind === "index") continue;
    const attribute = attributes.get(step.name);
    if (attribute && i === path.length - 1) return attribute;
    const child: BlockSchema | undefined = attribute ? undefined : blocks?.get(step.name)?.block;
    const inner: Pick<BlockSchema, "attributes"> | undefined = attribute?.nested ?? child;
    if (!inner) return undefined;
    [attributes, blocks] = [inner.attributes, child?.blocks];
  }
  return undefined;
}
