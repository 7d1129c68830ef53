import { didYouMean, error, formatRange, spanning, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import type { Attribute, Block, BlockSchema, Body, BodySchema } from "./body.js";

export function duplicateArgument(first: Attribute, again: SourceRange): Diagnostic {
  const detail = `"${first.name}" is already set at ${formatRange(first.nameRange)}. Remove one of them.`;
  return error("Duplicate argument", detail, again);
}

export function missingArgument(name: string, body: Body): Diagnostic {
  return error(
    "Missing required argument",
    `The argument "${name}" is required. Add it to this block.`,
    body.missingRange,
  );
}

const attributeNames = (schema: BodySchema): string[] => (schema.attributes ?? []).map(({ name }) => name);
const blockTypes = (schema: BodySchema): string[] => (schema.blocks ?? []).map(({ type }) => type);

export function unsupportedArgument({ name, nameRange }: Attribute, schema: BodySchema, isBlock: boolean): Diagnostic {
  const hint =
    isBlock || blockTypes(schema).includes(name)
      ? ` It is a block, so write "${name} { ... }" with no equals sign.`
      : didYouMean(name, attributeNames(schema));
  return error("Unsupported argument", `There is no argument named "${name}" here.${hint}`, nameRange);
}

export function unsupportedBlock(type: string, subject: SourceRange, schema: BodySchema): Diagnostic {
  const hint = attributeNames(schema).includes(type)
    ? ` It is an argument, so write "${type} = ...".`
    : didYouMean(type, blockTypes(schema));
  return error("Unsupported block type", `There is no block of type "${type}" here.${hint}`, subject);
}

export function unsupportedProperty(name: string, subject: SourceRange, schema: BodySchema): Diagnostic {
  const hint = didYouMean(name, [...attributeNames(schema), ...blockTypes(schema)]);
  return error(
    "Unsupported argument",
    `There is no argument or block type named ${JSON.stringify(name)} here.${hint}`,
    subject,
  );
}

export function wrongLabels(block: Block, { labels = [] }: BlockSchema): Diagnostic {
  const form = [block.type, ...labels.map((label) => `"${label.toUpperCase()}"`), "{ ... }"].join(" ");
  const extra = block.labelRanges[labels.length];
  const brace = { ...block.body.range, end: block.body.range.start + 1 };
  const detail = `This block takes ${labels.length || "no"} label${labels.length === 1 ? "" : "s"}: ${form}`;
  return {
    ...error(extra ? "Too many block labels" : "Missing block label", detail, extra ?? brace),
    context: spanning(block.typeRange, brace),
  };
}
