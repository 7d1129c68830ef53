import { didYouMean, error, type Diagnostic, type Result } from "@yuba/diagnostics";
import {
  commonType,
  convert,
  formatPath,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  objectValue,
  setValue,
  stringValue,
  tupleValue,
  unknownValue,
  withMarks,
  type Path,
  type Type,
  type Value,
} from "@yuba/values";
import { attributeConstraint, blockType, emptyValue, isLooselyTyped, nestedBlockType } from "./implied.js";
import type { BlockSchema, NestedBlockSchema } from "./schema.js";

type Refuse = (path: Path, problem: string, type: Type) => Value;

/** Fits a loosely built object to a schema: converts its attributes and fills in those that may be left out. */
export function coerceValue(value: Value, block: BlockSchema): Result<Value> {
  const diagnostics: Diagnostic[] = [];
  const refuse: Refuse = (path, problem, type) => {
    const place = path.length === 0 ? "The object" : `The value at ${formatPath(path)}`;
    diagnostics.push(error("Value does not fit its schema", `${place} is unsuitable: ${problem}`));
    return unknownValue(type);
  };
  return { value: coerceBlock(value, block, [], refuse), diagnostics };
}

function coerceBlock(value: Value, block: BlockSchema, path: Path, refuse: Refuse): Value {
  const type = blockType(block);
  if (value.kind === "null" || value.kind === "unknown") return retyped(value, type);
  if (!isMapping(value)) return refuse(path, "it must be an object.", type);
  const entries = new Map(emptyValue(block).entries);
  for (const [name, { required }] of block.attributes) {
    if (required && !value.entries.has(name)) refuse(path, `the attribute "${name}" is required.`, type);
  }
  for (const [name, member] of value.entries) {
    const here: Path = [...path, { kind: "attribute", name }];
    const [attribute, nested] = [block.attributes.get(name), block.blocks.get(name)];
    if (attribute) {
      const converted = convert(member, attributeConstraint(attribute));
      entries.set(
        name,
        converted.ok ? converted.value : refuse([...here, ...converted.path], `${converted.message}.`, attribute.type),
      );
    } else if (nested) entries.set(name, coerceNested(member, nested, here, refuse));
    else refuse(path, `there is no attribute "${name}".${didYouMean(name, entries.keys())}`, type);
  }
  return withMarks(objectValue(entries), value.marks);
}

function coerceNested(value: Value, nested: NestedBlockSchema, path: Path, refuse: Refuse): Value {
  const { nesting, block } = nested;
  if (nesting === "single" || nesting === "group") return coerceBlock(value, block, path, refuse);
  const type = nestedBlockType(nested);
  if (value.kind === "null" || value.kind === "unknown") return retyped(value, type);
  const coerce = (item: Value, key: Value): Value =>
    coerceBlock(item, block, [...path, { kind: "index", key }], refuse);
  const loose = isLooselyTyped(block);
  if (nesting === "map") {
    if (!isMapping(value)) return refuse(path, "it must be a map.", type);
    const entries = Array.from(
      value.entries,
      ([key, item]) => [key, coerce(item, withMarks(stringValue(key), value.marks))] as const,
    );
    return withMarks(loose ? objectValue(entries) : mapValue(entries, blockType(block)), value.marks);
  }
  if (!isSequence(value)) return refuse(path, `it must be a ${nesting}.`, type);
  const items = value.items.map((item, i) => coerce(item, numberValue(i)));
  if (nesting === "list") return withMarks(loose ? tupleValue(items) : listValue(items, blockType(block)), value.marks);
  if (!commonType(items)) return refuse(path, "all elements must have the same type.", type);
  return withMarks(setValue(items, blockType(block)), value.marks);
}

function retyped(value: Value, type: Type): Value {
  return withMarks(value.kind === "null" ? nullValue(type) : unknownValue(type), value.marks);
}
