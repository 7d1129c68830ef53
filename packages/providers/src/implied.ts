import {
  dynamicType,
  hasDynamic,
  listType,
  listValue,
  mapType,
  mapValue,
  nullValue,
  objectType,
  objectValue,
  setType,
  setValue,
  tupleValue,
  withoutOptional,
  type ObjectType,
  type ObjectValue,
  type Type,
  type Value,
} from "@yuba/values";
import { perObject } from "./memo.js";
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "./schema.js";

type Nested = NonNullable<AttributeSchema["nested"]>;

/** The type of the object that a block describes. */
export const blockType: (block: BlockSchema) => ObjectType = perObject(({ attributes, blocks }: BlockSchema) =>
  objectType([
    ...Array.from(attributes, ([name, { type }]) => [name, withoutOptional(type)] as const),
    ...Array.from(blocks, ([name, nested]) => [name, nestedBlockType(nested)] as const),
  ]),
);

/** Blocks with an attribute of any type may differ in type, so their list is a tuple and their map an object. */
export const isLooselyTyped: (block: BlockSchema) => boolean = perObject((block: BlockSchema) =>
  hasDynamic(blockType(block)),
);

export function nestedBlockType({ nesting, block }: NestedBlockSchema): Type {
  if ((nesting === "list" || nesting === "map") && isLooselyTyped(block)) return dynamicType;
  return nest(nesting, blockType(block));
}

function nest(nesting: NestedBlockSchema["nesting"], element: Type): Type {
  switch (nesting) {
    case "single":
    case "group":
      return element;
    case "list":
      return listType(element);
    case "set":
      return setType(element);
    case "map":
      return mapType(element);
  }
}

/** The `type` of an attribute that has these nested attributes. */
export function nestedAttributeType({ nesting, attributes }: Nested): Type {
  return nest(nesting, objectType(Array.from(attributes, ([name, { type }]) => [name, type] as const)));
}

/** What a configured value is converted to: the attribute's type, with the parts that may be left out optional. */
export const attributeConstraint: (attribute: AttributeSchema) => Type = perObject(
  ({ type, nested }: AttributeSchema) => {
    if (!nested) return type;
    const members = [...nested.attributes];
    const element = objectType(
      members.map(([name, member]) => [name, attributeConstraint(member)] as const),
      members.filter(([, member]) => member.optional || member.computed).map(([name]) => name),
    );
    return nest(nested.nesting, element);
  },
);

/** What an empty body decodes to: null attributes and no nested blocks. */
export const emptyValue: (block: BlockSchema) => ObjectValue = perObject(({ attributes, blocks }: BlockSchema) =>
  objectValue([
    ...Array.from(attributes, ([name, { type }]) => [name, nullValue(withoutOptional(type))] as const),
    ...Array.from(blocks, ([name, nested]) => [name, noBlocks(nested)] as const),
  ]),
);

function noBlocks({ nesting, block }: NestedBlockSchema): Value {
  switch (nesting) {
    case "single":
      return nullValue(blockType(block));
    case "group":
      return emptyValue(block);
    case "list":
      return isLooselyTyped(block) ? tupleValue([]) : listValue([], blockType(block));
    case "set":
      return setValue([], blockType(block));
    case "map":
      return isLooselyTyped(block) ? objectValue([]) : mapValue([], blockType(block));
  }
}
