import { partialContent, type Body, type BodySchema } from "@yuba/hcl";
import { isCollectionType, isPrimitiveType, type ObjectType, type Type } from "@yuba/values";
import { perObject } from "./memo.js";
import type { BlockSchema, NestedBlockSchema } from "./schema.js";

/** How the bodies of one block schema are read. */
export interface Layout {
  readonly block: BlockSchema;
  /** It could have come from the older SDK. */
  readonly olderSdk: boolean;
  /** Which names are arguments and which are blocks, in this body. */
  schemaFor(body: Body): BodySchema;
  /** The blocks of a type, which may be an attribute that is written as blocks. */
  nested(type: string): { readonly schema: NestedBlockSchema; readonly layout: Layout };
}

/**
 * The older SDK declares some nested blocks as attributes that hold a list or set of objects. In a schema that
 * could have come from it, such an attribute may be written either way.
 */
export const layoutOf: (block: BlockSchema) => Layout = perObject((block: BlockSchema) =>
  createLayout(block, couldBeOlderSdk(block)),
);

function createLayout(block: BlockSchema, olderSdk: boolean): Layout {
  const eitherWay = new Map<string, NestedBlockSchema>();
  for (const [name, { type }] of olderSdk ? block.attributes : []) {
    if ((type.kind === "list" || type.kind === "set") && type.element.kind === "object") {
      eitherWay.set(name, { nesting: type.kind, block: blockOfType(type.element) });
    }
  }
  const blocks = Array.from(block.blocks, ([type, { nesting }]) => ({
    type,
    labels: nesting === "map" ? ["key"] : [],
  }));
  const schemaWith = (asBlocks: readonly string[]): BodySchema => ({
    attributes: Array.from(block.attributes, ([name, { required = false }]) => ({ name, required })).filter(
      ({ name }) => !asBlocks.includes(name),
    ),
    blocks: [...blocks, ...asBlocks.map((type) => ({ type }))],
  });
  const usual = schemaWith([...eitherWay.keys()]);
  const probe: BodySchema = { attributes: Array.from(eitherWay.keys(), (name) => ({ name })) };
  const probed = perObject((body: Body) => {
    const { attributes } = partialContent(body, probe).value;
    return attributes.size === 0 ? usual : schemaWith([...eitherWay.keys()].filter((name) => !attributes.has(name)));
  });

  const children = new Map<string, ReturnType<Layout["nested"]>>();
  return {
    block,
    olderSdk,
    schemaFor: eitherWay.size === 0 ? () => usual : probed,
    nested(type) {
      let child = children.get(type);
      if (!child) {
        const schema = block.blocks.get(type) ?? eitherWay.get(type)!;
        child = { schema, layout: olderSdk ? layoutOf(schema.block) : createLayout(schema.block, false) };
        children.set(type, child);
      }
      return child;
    },
  };
}

function blockOfType({ attributes }: ObjectType): BlockSchema {
  return {
    attributes: new Map(Array.from(attributes, ([name, type]) => [name, { type, optional: true }])),
    blocks: new Map(),
  };
}

const couldBeOlderSdk: (block: BlockSchema) => boolean = perObject(
  ({ attributes, blocks }: BlockSchema) =>
    [...attributes.values()].every(({ type, nested }) => !nested && olderSdkCanDeclare(type)) &&
    [...blocks.values()].every(({ block }) => couldBeOlderSdk(block)),
);

function olderSdkCanDeclare(type: Type): boolean {
  if (!isCollectionType(type)) return type.kind !== "object" && type.kind !== "tuple";
  const { element } = type;
  if (type.kind === "map" && element.kind === "object") return false;
  return !isCollectionType(element) || isPrimitiveType(element.element);
}
