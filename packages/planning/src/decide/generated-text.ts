import type { ResourceName } from "@yuba/addresses";
import { format, formatValue, parse, partialContent, quoteString, type Body } from "@yuba/hcl";
import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "@yuba/providers";
import {
  CodecError,
  compareStrings,
  containsMark,
  decodeUntypedJson,
  hasMark,
  isMapping,
  isSequence,
  nullValue,
  unmarkDeep,
  type Value,
} from "@yuba/values";

/** A resource block that would give an existing object. Secrets are left for the user to fill in. */
export function writeResourceBlock(
  { type, name }: ResourceName,
  provider: string | undefined,
  block: BlockSchema,
  object: Value,
): string {
  const lines = [
    `resource ${quoteString(type)} ${quoteString(name)} {`,
    ...(provider ? [`provider = ${provider}`] : []),
    ...bodyLines(block, object),
    "}",
  ];
  return format(lines.join("\n")).value.trimEnd();
}

const RESOURCE_FILE = { blocks: [{ type: "resource", labels: ["type", "name"] }] };

/** What a block that `writeResourceBlock` wrote holds for its provider. */
export function bodyOfGenerated(text: string, filename: string): Body {
  const [block] = partialContent(parse(text, filename).value, RESOURCE_FILE).value.blocks;
  return partialContent(block!.body, { attributes: [{ name: "provider" }] }).value.rest;
}

const byName = <T>(entries: Iterable<[string, T]>): [string, T][] =>
  [...entries].sort(([a], [b]) => compareStrings(a, b));

const part = (object: Value, name: string): Value => (isMapping(object) && object.entries.get(name)) || nullValue();

function bodyLines(
  { attributes, blocks }: Pick<BlockSchema, "attributes"> & Partial<BlockSchema>,
  object: Value,
): string[] {
  // The older SDK lets every resource's id be configured, which nobody means to do.
  const settable = byName(attributes).filter(
    ([name, { required, optional, computed, deprecated }]) =>
      !deprecated && (required || (optional && !(computed && name === "id"))),
  );
  return [
    ...settable.map(([name, schema]) => `${name} = ${attributeText(schema, part(object, name))}`),
    ...byName(blocks ?? []).flatMap(([name, schema]) =>
      schema.block.deprecated ? [] : blockLines(name, schema, part(object, name)),
    ),
  ];
}

function attributeText({ nested, sensitive, writeOnly, optional }: AttributeSchema, value: Value): string {
  if (sensitive || (nested ? hasMark : containsMark)(value, "sensitive")) {
    const blank = !nested ? "null" : nested.nesting === "list" || nested.nesting === "set" ? "[]" : "{}";
    return `${blank} # sensitive${writeOnly ? " write-only" : ""}`;
  }
  const note = writeOnly ? " # write-only" : "";
  if (!nested || value.kind === "null")
    return (optional && value.kind === "string" && value.value === "" ? "null" : valueText(value)) + note;
  const objectText = (object: Value): string =>
    hasMark(object, "sensitive") ? "{} /* sensitive */" : ["{", ...bodyLines(nested, object), "}"].join("\n");
  if (isSequence(value)) return ["[", ...value.items.map((item) => `${objectText(item)},`), "]"].join("\n");
  if (nested.nesting === "single" || !isMapping(value)) return objectText(value);
  return ["{", ...Array.from(value.entries, ([key, item]) => `${quoteString(key)} = ${objectText(item)}`), "}"].join(
    "\n",
  );
}

/** A JSON document is easier to read, and to keep, as a call of `jsonencode`. */
function valueText(value: Value): string {
  if (value.kind === "string" && /^\s*[[{]/.test(value.value)) {
    try {
      return `jsonencode(${formatValue(decodeUntypedJson(value.value))})`;
    } catch (thrown) {
      if (!(thrown instanceof CodecError)) throw thrown;
    }
  }
  return formatValue(unmarkDeep(value));
}

function blockLines(name: string, { nesting, block }: NestedBlockSchema, value: Value): string[] {
  const one = (header: string, object: Value): string[] =>
    hasMark(object, "sensitive") ? [`${header} {} # sensitive`] : [`${header} {`, ...bodyLines(block, object), "}"];
  if (value.kind === "null") return [];
  if (hasMark(value, "sensitive") || nesting === "single" || nesting === "group") return one(name, value);
  if (isSequence(value)) return value.items.flatMap((item) => one(name, item));
  return isMapping(value) ? [...value.entries].flatMap(([key, item]) => one(`${name} ${quoteString(key)}`, item)) : [];
}
