import type { AttributeSchema } from "@yuba/providers";
import { admits, lengthOf, nullValue, type Path, type Value } from "@yuba/values";
import type { Breach } from "./conversation.js";
import { alike, attributeOf, elementAt, into, nestOf, sizeOf, slotsOf, type Nest, type Shape } from "./parts.js";

/** One place in the prior object, the configuration and the plan. */
interface Place {
  readonly path: Path;
  readonly prior: Value;
  readonly config: Value;
  readonly planned: Value;
}

/** A plan may fill in computed attributes and keep a prior spelling of a configured one; it may change nothing else. */
export function planBreaches(shape: Shape, prior: Value, config: Value, planned: Value): Breach[] {
  return [...checkObject(shape, { path: [], prior, config, planned })];
}

function presenceBreach({ path, config, planned }: Place): Breach | undefined {
  if ((planned.kind === "null") === (config.kind === "null")) return undefined;
  return {
    path,
    problem:
      planned.kind === "null" ? "is absent although it is configured" : "is present although it is not configured",
  };
}

function* checkObject(shape: Shape, place: Place): Generator<Breach> {
  const breach = presenceBreach(place);
  if (breach) yield breach;
  if (breach || place.planned.kind === "null") return;
  const inside = (name: string): Place => ({
    path: [...place.path, { kind: "attribute", name }],
    prior: attributeOf(place.prior, name),
    config: attributeOf(place.config, name),
    planned: attributeOf(place.planned, name),
  });
  const differs = (name: string): boolean => !alike(attributeOf(place.planned, name), attributeOf(place.config, name));
  for (const [name, attribute] of shape.attributes) {
    if (attribute.computed && !attribute.optional) continue;
    if (differs(name)) yield* checkAttribute(attribute, inside(name));
  }
  for (const [name, block] of shape.blocks ?? []) if (differs(name)) yield* checkBlocks(nestOf(block)!, inside(name));
}

function* checkAttribute(attribute: AttributeSchema, place: Place): Generator<Breach> {
  const { path, prior, config, planned } = place;
  if (config.kind === "null") {
    if (!attribute.computed && planned.kind !== "null")
      yield { path, problem: "has a value although it is neither configured nor computed" };
    return;
  }
  if (planned.kind === "null" ? attribute.writeOnly : alike(planned, prior)) return;
  const nest = nestOf(attribute);
  if (!nest) yield { path, problem: "is neither the configured value nor the prior one" };
  else if (planned.kind === "unknown") yield { path, problem: "is unknown although it is configured" };
  else if (planned.kind === "null") yield presenceBreach(place)!;
  else if (nest.nesting !== "set") yield* checkElements(nest, place);
  else {
    const [length, configured] = [lengthOf(planned), lengthOf(config)];
    const fits =
      length.kind === "unknown"
        ? admits(length, configured)
        : configured.kind === "unknown" || alike(length, configured);
    if (!fits) yield { path, problem: "does not have as many elements as are configured" };
  }
}

function* checkBlocks(nest: Nest, place: Place): Generator<Breach> {
  const { path, config, planned } = place;
  const single = nest.nesting === "single" || nest.nesting === "group";
  if (config.kind === "unknown") yield { path, problem: "is known although its dynamic block is not" };
  else if (planned.kind === "unknown") yield { path, problem: "is unknown, which a block may not be" };
  else if (planned.kind === "null" && !single)
    yield { path, problem: "is null where no blocks would be an empty collection" };
  else if ([...slotsOf(planned)].some(([, block]) => !single && block.kind === "unknown"))
    yield { path, problem: "holds a block that is unknown" };
  else if (nest.nesting !== "set") yield* checkElements(nest, place);
}

function* checkElements({ nesting, shape }: Nest, place: Place): Generator<Breach> {
  if (nesting === "single" || nesting === "group") return yield* checkObject(shape, place);
  const { path, prior, config, planned } = place;
  if (sizeOf(planned) !== sizeOf(config))
    return yield { path, problem: "does not have as many elements as are configured" };
  for (const [slot, element] of slotsOf(planned)) {
    yield* checkObject(shape, {
      path: into(path, planned, slot),
      prior: elementAt(prior, slot) ?? nullValue(),
      config: elementAt(config, slot) ?? nullValue(),
      planned: element,
    });
  }
}
