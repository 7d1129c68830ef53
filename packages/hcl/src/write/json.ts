import { DiagnosticError, error, rangeText, type SourceRange } from "@yuba/diagnostics";
import { formatNumber, type Value } from "@yuba/values";
import { asTraversal } from "../analysis/static.js";
import type { Body } from "../body/body.js";
import type { Expression, JsonNode, Pair } from "../expression.js";
import { scan } from "../syntax/scanner.js";
import { formatTraversal } from "./literals.js";

/** Data that `JSON.stringify` can write. */
export type PlainJson = null | boolean | number | string | PlainJson[] | { [key: string]: PlainJson };
type PlainObject = { [key: string]: PlainJson };

/**
 * A parsed file, or a block's body, as plain data in HCL's JSON syntax. Each block is an element of an array under
 * its type and labels. Whatever is not a constant, and a number that a double cannot hold, becomes a `"${...}"`.
 * It throws a `DiagnosticError` if one name is used in two shapes, as `a = 1` and `a {}`.
 */
export function toJson(body: Body): PlainJson {
  if (body.kind === "json") return fromJson(body.node);
  if (body.kind !== "native") throw new Error(`toJson takes a body as it was parsed, and this one is ${body.kind}`);
  const object: PlainObject = {};
  for (const { name, expression } of body.attributes.values()) define(object, name, fromExpression(expression));
  for (const { type, labels, body: inner, typeRange } of body.blocks) {
    if (body.attributes.has(type)) throw clash(typeRange);
    let holder = object;
    let key = type;
    for (const label of labels) {
      holder = member(holder, key, {}, typeRange);
      key = label;
    }
    member<PlainJson[]>(holder, key, [], typeRange).push(toJson(inner));
  }
  return object;
}

function define(object: PlainObject, key: string, value: PlainJson): void {
  if (key !== "__proto__") object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The object or array under a key, which starts as `empty`. */
function member<T extends PlainObject | PlainJson[]>(object: PlainObject, key: string, empty: T, at: SourceRange): T {
  if (!Object.hasOwn(object, key)) define(object, key, empty);
  if (Array.isArray(object[key]) !== Array.isArray(empty)) throw clash(at);
  return object[key] as T;
}

function clash(subject: SourceRange): DiagnosticError {
  const detail =
    "This name is also an argument, or a block with another number of labels, and one JSON object cannot hold both.";
  return new DiagnosticError(error("No JSON form", detail, subject));
}

function fromJson(node: JsonNode): PlainJson {
  switch (node.kind) {
    case "constant":
      return fromConstant(node.value) ?? (node.value.kind === "null" ? null : `\${${rangeText(node.range)}}`);
    case "string":
      return node.text;
    case "array":
      return node.items.map(fromJson);
    case "object": {
      const entries = node.properties.map(({ name, value }) => [name, fromJson(value)] as const);
      const repeats = new Set(entries.map(([name]) => name)).size < entries.length;
      return repeats ? entries.map((entry) => Object.fromEntries([entry])) : Object.fromEntries(entries);
    }
    case "invalid":
      return null;
  }
}

const DIGITS_OF_A_DOUBLE = 15;

function fromConstant(value: Value): boolean | number | undefined {
  if (value.kind === "bool") return value.value;
  if (value.kind !== "number") return undefined;
  const text = formatNumber(value.value);
  if (text.length <= DIGITS_OF_A_DOUBLE && Number.isFinite(Number(text))) return Number(text);
  const digits = (number: string): string => number.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
  const double = Number(text);
  return Number.isFinite(double) && digits(String(double)) === digits(text) ? double : undefined;
}

function fromExpression(expression: Expression): PlainJson {
  if (expression.kind === "literal")
    return expression.value.kind === "null" ? null : (fromConstant(expression.value) ?? sequence("$", expression));
  if (expression.kind === "unary" && expression.operator === "-" && expression.operand.kind === "literal") {
    const number = fromConstant(expression.operand.value);
    if (typeof number === "number") return -number;
  }
  if (expression.kind === "tuple") return expression.items.map(fromExpression);
  if (expression.kind === "object") return Object.fromEntries(expression.pairs.map(fromPair));
  return expression.kind === "invalid" ? null : asTemplate(expression);
}

/** A dotted key is a provider's address, as in `providers = { aws.west = aws }`, which JSON writes as plain text. */
function fromPair({ key, value }: Pair): [string, PlainJson] {
  const traversal = asTraversal(key);
  return [traversal ? formatTraversal(traversal) : asTemplate(key), fromExpression(value)];
}

function asTemplate(expression: Expression): string {
  if (expression.kind !== "template")
    return sequence("$", expression.kind === "interpolation" ? expression.inner : expression);
  const [first] = expression.parts;
  if (expression.parts.length === 1 && first?.kind === "literal" && first.value.kind === "string")
    return escapeText(first.value.value, false);
  const pieces = piecesOf(expression).filter((piece) => piece !== "");
  // An interpolation by itself would keep its value's type, where this template gives a string.
  return pieces.join("") + (pieces.length === 1 && pieces[0]!.startsWith("${") ? '${""}' : "");
}

function piecesOf(template: Expression, followed = false): string[] {
  const parts = template.kind === "template" ? template.parts : [template];
  return parts.flatMap((part, index) => {
    if (part.kind === "literal" && part.value.kind === "string")
      return escapeText(part.value.value, followed || index < parts.length - 1);
    if (part.kind === "join" && part.loop.kind === "for") {
      const { keyName, valueName, collection, value } = part.loop;
      return [
        sequence("%", collection, `for ${keyName ? `${keyName}, ` : ""}${valueName} in `),
        ...piecesOf(value, true),
        "%{endfor}",
      ];
    }
    if (part.kind !== "conditional" || !rangeText(part.range).startsWith("%{")) return sequence("$", part);
    const otherwise = piecesOf(part.whenFalse, true);
    return [
      sequence("%", part.condition, "if "),
      ...piecesOf(part.whenTrue, true),
      ...(otherwise.length > 0 ? ["%{else}", ...otherwise] : []),
      "%{endif}",
    ];
  });
}

/** A last `$` or `%` would escape the sequence after it, and a lone carriage return would switch off all later ones. */
function escapeText(text: string, followed: boolean): string {
  if (!/[$%\r]/.test(text)) return text;
  const escaped = text.replace(/([$%])\{/g, "$1$1{");
  return followed ? escaped.replace(/[$%]+$|\r(?!\n)/g, (found) => `\${${JSON.stringify(found)}}`) : escaped;
}

function sequence(sigil: "$" | "%", expression: Expression, keywords = ""): string {
  const source = rangeText(expression.range);
  const endsInHeredoc = source.includes("<<") && scan(source).at(-2)?.kind === "close-heredoc";
  return `${sigil}{${keywords}${source}${endsInHeredoc ? "\n" : ""}}`;
}
