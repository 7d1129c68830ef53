import { SourceFile, type Result, type SourceRange } from "@yuba/diagnostics";
import {
  asKeyword,
  asList,
  asTraversal,
  evaluate,
  parseExpression,
  parseTraversal,
  type Attribute,
  type Expression,
  type Traversal,
} from "@yuba/hcl";
import type { Report } from "../report.js";
import type { Reading } from "./reading.js";

// Arguments that are read for their form and never evaluated: lists, references and keywords.

export function staticList(expression: Expression, report: Report): readonly Expression[] {
  const items = asList(expression);
  if (!items) report.error("Invalid expression", "Write this as a list in square brackets.", expression.range);
  return items ?? [];
}

export function staticTraversal(expression: Expression, report: Report): Traversal | undefined {
  const detail = "Only a plain reference is allowed here: names joined by dots, with constant keys in brackets.";
  return asTraversal(expression) ?? report.error("Invalid expression", detail, expression.range);
}

export function isQuoted(expression: Expression): boolean {
  return expression.kind === "template" || (expression.kind === "literal" && expression.value.kind === "string");
}

/** Configurations from before 0.12 put references and keywords in quotes. */
export function unquoted(expression: Expression, what: "references" | "keywords", report: Report): Expression {
  const text = isQuoted(expression) ? evaluate(expression).value : undefined;
  if (text?.kind !== "string") return expression;
  const { range } = expression;
  report.warn(`Quoted ${what} are deprecated`, `Remove the quotes: ${what} are written bare here.`, range);
  const traversal = parseTraversal(text.value, range.file.name);
  if (!traversal.value || traversal.diagnostics.length > 0) return expression;
  return { kind: "traversal", traversal: intoString(traversal.value, range), range };
}

/** In JSON, these arguments are strings that hold an expression with no `${ }` around it. */
export function nativeExpression(expression: Expression, report: Report): Expression | undefined {
  if (expression.kind !== "json") return expression;
  const { node, range } = expression;
  if (node.kind !== "string") return report.error("Invalid expression", "Write this reference as a string.", range);
  return report.takeSound<Expression>(
    intoString<Result<Expression>>(parseExpression(node.text, range.file.name), range),
  );
}

/** Copies what was parsed from a string's text, with each range moved into the string as its file has it. */
function intoString<T>(parsed: T, string: SourceRange): T {
  const move = (offset: number): number => Math.min(string.start + 1 + offset, string.end);
  const copy = (part: unknown): unknown => {
    if (Array.isArray(part)) return part.map(copy);
    if (typeof part !== "object" || part === null || "whollyKnown" in part) return part;
    if ("file" in part && part.file instanceof SourceFile) {
      const { start, end } = part as SourceRange;
      return { file: string.file, start: move(start), end: move(end) };
    }
    return Object.fromEntries(Object.entries(part).map(([key, member]) => [key, copy(member)]));
  };
  return copy(parsed) as T;
}

export function keywordAmong<K extends string>(
  attribute: Attribute | undefined,
  keywords: readonly K[],
  report: Report,
): K | undefined {
  if (!attribute) return undefined;
  const { name, expression } = attribute;
  const given = asKeyword(unquoted(expression, "keywords", report));
  return (
    keywords.find((keyword) => keyword === given) ??
    report.error(`Invalid "${name}" keyword`, `"${name}" must be ${keywords.join(" or ")}.`, expression.range)
  );
}

/** Nothing when it is not set, which differs from an empty list in an override. */
export function readDependsOn(
  attribute: Attribute | undefined,
  { report, override }: Reading,
): Traversal[] | undefined {
  if (!attribute) return undefined;
  const traversals = staticList(attribute.expression, report).flatMap(
    (item) => staticTraversal(unquoted(item, "references", report), report) ?? [],
  );
  if (!override) return traversals;
  const detail = 'An override file cannot change "depends_on". Set it in a normal file.';
  return traversals[0] && report.error("Not allowed in an override file", detail, traversals[0].range);
}
