import { emptyValue, type AttributeSchema, type BlockSchema } from "@yuba/providers";
import { isMapping, isSequence, nullValue, unknownValue, type Value } from "@yuba/values";
import { alike, attributeOf, elementAt, mapElements, nestOf, slotsOf, type Nest, type Shape } from "./parts.js";
import { attributeClues, indexBy } from "./set-index.js";

/** The configuration, with the prior object's values wherever it leaves a computed attribute unset. */
export function propose(shape: Shape, prior: Value, config: Value): Value {
  if (!isMapping(config)) return shape.blocks && config.kind === "unknown" && prior.kind !== "null" ? prior : config;
  const before = prior.kind === "null" && shape.blocks ? emptyValue(shape as BlockSchema) : prior;
  return mapElements(config, (configured, slot) => {
    const name = slot as string;
    const attribute = shape.attributes.get(name);
    if (attribute?.computed && configured.kind === "null") {
      const earlier = attributeOf(before, name);
      // In an attribute of any type, even a null has a type to keep.
      const bare = earlier.kind === "null" && attribute.type.kind !== "dynamic";
      return bare || wasConfigured(attribute, earlier) ? configured : earlier;
    }
    const schema = attribute ?? shape.blocks?.get(name);
    const nest = schema && nestOf(schema);
    return nest ? proposeNested(nest, attributeOf(before, name), configured) : configured;
  });
}

function proposeNested({ nesting, shape }: Nest, prior: Value, config: Value): Value {
  if (config.kind === "unknown" || config.kind === "null") return config;
  switch (nesting) {
    case "single":
    case "group":
      return propose(shape, prior, config);
    case "list":
    case "map":
      return mapElements(config, (element, slot) => {
        const unknown = prior.kind === "unknown" && nesting === "list";
        const earlier = unknown ? unknownValue(element.type) : elementAt(prior, slot);
        return earlier ? propose(shape, earlier, element) : element;
      });
    case "set": {
      // A set's elements have no names, so each takes the first prior one that it could have produced.
      const items = isSequence(prior) ? prior.items : [];
      const likely = items.every(isMapping) ? indexBy(items, attributeClues) : () => items;
      const taken = new Set<Value>();
      return mapElements(config, (element) => {
        const earlier = likely(element).find((item) => !taken.has(item) && couldHaveProduced(shape, element, item));
        if (earlier) taken.add(earlier);
        return propose(shape, earlier ?? nullValue(element.type), element);
      });
    }
  }
}

/** An optional nested attribute that holds something the provider cannot have computed was set, and is now removed. */
function wasConfigured(attribute: AttributeSchema, prior: Value): boolean {
  return Boolean(attribute.optional) && holdsUncomputed(attribute, prior);
}

function holdsUncomputed({ nested }: AttributeSchema, value: Value): boolean {
  if (!nested) return false;
  const objects = nested.nesting === "single" ? [value] : Array.from(slotsOf(value), ([, object]) => object);
  return objects.some(
    (object) =>
      isMapping(object) &&
      [...nested.attributes].some(([name, inner]) => {
        const part = attributeOf(object, name);
        return part.kind !== "null" && (!inner.computed || holdsUncomputed(inner, part));
      }),
  );
}

/** Whether a prior object differs from a configured one only in computed attributes that are left unset. */
function couldHaveProduced(shape: Shape, config: Value, prior: Value): boolean {
  if (!isMapping(prior)) return true;
  if (config.kind === "null") return false;
  for (const [name, earlier] of prior.entries) {
    const configured = attributeOf(config, name);
    if (alike(configured, earlier)) continue;
    if (configured.type.kind === "set") return false;
    const schema = shape.attributes.get(name) ?? shape.blocks?.get(name);
    const nest = schema && nestOf(schema);
    const fits = nest
      ? nestCouldHaveProduced(nest, configured, earlier)
      : shape.attributes.get(name)?.computed && configured.kind === "null";
    if (!fits) return false;
  }
  return true;
}

function nestCouldHaveProduced({ nesting, shape }: Nest, config: Value, prior: Value): boolean {
  if (nesting === "single" || nesting === "group") return couldHaveProduced(shape, config, prior);
  return [...slotsOf(prior)].every(([slot, earlier]) => {
    const element = config.kind === "unknown" ? unknownValue(earlier.type) : elementAt(config, slot);
    return element !== undefined && couldHaveProduced(shape, element, earlier);
  });
}
