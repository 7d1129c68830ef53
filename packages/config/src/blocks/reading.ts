import { formatRange, type SourceRange } from "@yuba/diagnostics";
import {
  evaluate,
  isIdentifier,
  mergeBodies,
  type Attribute,
  type Block,
  type Body,
  type BodyContent,
  type BodySchema,
} from "@yuba/hcl";
import { boolType, convert, stringType, type Type, type Value } from "@yuba/values";
import type { Report } from "../report.js";
import { parseConstraints } from "../versions.js";

/** What every block's reader needs to know. */
export interface Reading {
  readonly report: Report;
  /** The block is in an override file, where arguments may be left out and some blocks may not appear. */
  readonly override: boolean;
}

/** `blocks` gives each type's label names. */
export function schema(parts: {
  required?: readonly string[];
  optional?: readonly string[];
  blocks?: Readonly<Record<string, readonly string[]>>;
}): BodySchema {
  const { required = [], optional = [], blocks = {} } = parts;
  return {
    attributes: [...required.map((name) => ({ name, required: true })), ...optional.map((name) => ({ name }))],
    blocks: Object.entries(blocks).map(([type, labels]) => ({ type, labels })),
  };
}

export function checkName(name: string, range: SourceRange, what: string, report: Report): void {
  if (isIdentifier(name)) return;
  const detail =
    "A name starts with a letter or an underscore, and goes on with letters, digits, underscores and dashes.";
  report.error(`Invalid ${what}`, detail, range);
}

/** A label that must be a name. */
export function nameLabel(block: Block, index: number, what: string, report: Report): string {
  checkName(block.labels[index]!, block.labelRanges[index]!, what, report);
  return block.labels[index]!;
}

export function blocksOf({ blocks }: BodyContent, type: string): Block[] {
  return blocks.filter((block) => block.type === type);
}

/** The block of a type that may appear at most once. */
export function soleBlock(content: BodyContent, type: string, report: Report): Block | undefined {
  const [first, ...others] = blocksOf(content, type);
  for (const other of others) {
    const detail = `Only one "${type}" block is allowed here, and there is one at ${formatRange(first!.headerRange)}.`;
    report.error(`Duplicate ${type} block`, detail, other.headerRange);
  }
  return first;
}

export function refuseReserved(content: BodyContent, types: readonly string[], report: Report): void {
  for (const { type, typeRange } of content.blocks) {
    if (!types.includes(type)) continue;
    report.error("Reserved block type", `The language keeps the name "${type}" for itself in this place.`, typeRange);
  }
}

/** What a `_` block holds belongs to the provider or module, even under the name of a meta-argument. */
export function withEscaped(content: BodyContent & { readonly rest: Body }, report: Report): Body {
  const escaped = soleBlock(content, "_", report);
  return escaped ? mergeBodies(content.rest, escaped.body) : content.rest;
}

function constant(attribute: Attribute | undefined, type: Type, wanted: string, report: Report): Value | undefined {
  const given = attribute && report.takeSound(evaluate(attribute.expression));
  if (!attribute || !given) return undefined;
  const converted = convert(given, type);
  if (converted.ok && converted.value.kind !== "null") return converted.value;
  return report.error("Unsuitable value", `"${attribute.name}" must be ${wanted}.`, attribute.expression.range);
}

export function constantString(attribute: Attribute | undefined, report: Report): string | undefined {
  const value = constant(attribute, stringType, "a string", report);
  return value?.kind === "string" ? value.value : undefined;
}

export function constantBool(attribute: Attribute | undefined, report: Report): boolean | undefined {
  const value = constant(attribute, boolType, "true or false", report);
  return value?.kind === "bool" ? value.value : undefined;
}

/** A variable's or output's `deprecated` message. */
export function deprecation(attribute: Attribute | undefined, range: SourceRange, report: Report): string | undefined {
  const message = constantString(attribute, report);
  if (message?.trim() !== "") return message;
  return report.error("Empty deprecation message", 'Say in "deprecated" what to use instead.', range);
}

/** The text of a well-formed version constraint. Null stands for none. */
export function constraintText(value: Value | undefined, range: SourceRange, report: Report): string | undefined {
  if (!value || value.kind === "null" || value.kind === "unknown") return undefined;
  const converted = convert(value, stringType);
  const text = converted.ok && converted.value.kind === "string" ? converted.value.value : undefined;
  if (text !== undefined && parseConstraints(text, "module")) return text;
  const detail = 'Write a string of conditions with commas between them, such as ">= 1.2.0, < 2.0.0" or "~> 1.2".';
  return report.error("Invalid version constraint", detail, range);
}

export function constantConstraint(attribute: Attribute | undefined, report: Report): string | undefined {
  if (!attribute) return undefined;
  return constraintText(report.takeSound(evaluate(attribute.expression)), attribute.expression.range, report);
}

/** OpenTofu gives these no effect in an override file. Doing the same keeps plans equal, but deserves a word. */
export function warnNotOverridden(name: string, range: SourceRange, report: Report): void {
  report.warn("Override has no effect", `An override file cannot change "${name}". Set it in a normal file.`, range);
}
