import { didYouMean, error, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";
import {
  boolType,
  convert,
  dynamicType,
  formatPath,
  isCollectionType,
  listType,
  mapType,
  numberType,
  objectType,
  setType,
  stringType,
  tupleType,
  type Type,
  type Value,
} from "@yuba/values";
import { asCall, asKeyword, asList, asPairs } from "../analysis/static.js";
import { evaluate } from "../evaluate/evaluate.js";
import type { Expression, Pair } from "../expression.js";
import { isIdentifier } from "../syntax/identifier.js";
import { quoteString } from "../write/literals.js";
import { applyDefaults, type Defaults, type MemberDefaults } from "./defaults.js";

/** A type as it was declared, with the defaults of its optional attributes. */
export interface TypeConstraint {
  readonly type: Type;
  readonly defaults: Defaults | undefined;
}

/** Reads a type such as `list(object({ port = optional(number, 80) }))`. A part that is wrong becomes `any`. */
export function parseTypeConstraint(expression: Expression): Result<TypeConstraint> {
  const diagnostics: Diagnostic[] = [];
  return { value: readType(expression, diagnostics), diagnostics };
}

/** A type as it would be written in a variable's `type`, without any defaults. */
export function formatTypeConstraint(type: Type): string {
  if (isCollectionType(type)) return `${type.kind}(${formatTypeConstraint(type.element)})`;
  if (type.kind === "tuple") return `tuple([${type.elements.map(formatTypeConstraint).join(", ")}])`;
  if (type.kind !== "object") return type.kind === "dynamic" ? "any" : type.kind;
  const attributes = Array.from(type.attributes, ([name, each]) => {
    const text = formatTypeConstraint(each);
    return `${isIdentifier(name) ? name : quoteString(name)} = ${type.optional?.has(name) ? `optional(${text})` : text}`;
  });
  return attributes.length === 0 ? "object({})" : `object({ ${attributes.join(", ")} })`;
}

const KEYWORDS = new Map([
  ["string", stringType],
  ["number", numberType],
  ["bool", boolType],
  ["any", dynamicType],
]);
const COLLECTIONS = new Map<string, (element: Type) => Type>([
  ["list", listType],
  ["set", setType],
  ["map", mapType],
]);
const EXAMPLES = new Map([
  ["list", "list(string)"],
  ["set", "set(string)"],
  ["map", "map(string)"],
  ["object", "object({ name = string })"],
  ["tuple", "tuple([string, number])"],
]);

function invalid(detail: string, subject: SourceRange, diagnostics: Diagnostic[]): TypeConstraint {
  diagnostics.push(error("Invalid type", detail, subject));
  return { type: dynamicType, defaults: undefined };
}

function structure(type: Type, all: Iterable<readonly [string | number, MemberDefaults]>): TypeConstraint {
  const members = new Map([...all].filter(([, { fallback, inner }]) => fallback ?? inner));
  return { type, defaults: members.size > 0 ? { kind: "structure", members } : undefined };
}

function readType(expression: Expression, diagnostics: Diagnostic[]): TypeConstraint {
  const call = asCall(expression);
  const name = call?.name ?? asKeyword(expression);
  const primitive = KEYWORDS.get(name ?? "");
  if (primitive && !call) return { type: primitive, defaults: undefined };
  const argument = call?.arguments.length === 1 ? call.arguments[0] : undefined;
  if (argument) {
    const collection = COLLECTIONS.get(name!);
    if (collection) {
      const { type, defaults } = readType(argument, diagnostics);
      return { type: collection(type), defaults: defaults && { kind: "collection", element: defaults } };
    }
    const pairs = name === "object" && asPairs(argument);
    if (pairs) return readObject(pairs, diagnostics);
    const elements = name === "tuple" && asList(argument)?.map((item) => readType(item, diagnostics));
    if (elements)
      return structure(
        tupleType(elements.map(({ type }) => type)),
        elements.map(({ defaults }, i) => [i, { inner: defaults }]),
      );
  }
  return invalid(explain(name), expression.range, diagnostics);
}

function explain(name: string | undefined): string {
  if (name === undefined) return "Write a type with no quotes, such as string or list(number).";
  if (name === "optional") return "Only the attributes of an object type can be optional.";
  if (KEYWORDS.has(name)) return `The type ${name} takes no arguments.`;
  if (EXAMPLES.has(name)) return `The type ${name} takes one argument, as in ${EXAMPLES.get(name)}.`;
  const names = [...KEYWORDS.keys(), ...EXAMPLES.keys()];
  return `There is no type "${name}".${didYouMean(name, names) || ` The types are ${names.join(", ")}.`}`;
}

function readObject(pairs: readonly Pair[], diagnostics: Diagnostic[]): TypeConstraint {
  const attributes = new Map<string, Type>();
  const optional: string[] = [];
  const members = new Map<string, MemberDefaults>();
  for (const { key, value } of pairs) {
    const name = asKeyword(key);
    if (name === undefined || attributes.has(name)) {
      invalid(
        name ? `The attribute "${name}" is declared twice.` : "An attribute's name is a single word, with no quotes.",
        key.range,
        diagnostics,
      );
      continue;
    }
    const call = asCall(value);
    const [typeSource, defaultSource, extra] = call?.name === "optional" ? call.arguments : [value];
    if (call?.name === "optional") optional.push(name);
    const { type, defaults } =
      typeSource && !extra
        ? readType(typeSource, diagnostics)
        : invalid("Write optional(TYPE) or optional(TYPE, DEFAULT).", value.range, diagnostics);
    attributes.set(name, type);
    const fallback = defaultSource && readDefault(defaultSource, type, diagnostics);
    members.set(name, { fallback: fallback && applyDefaults(fallback, defaults), inner: defaults });
  }
  return structure(objectType(attributes, optional), members);
}

function readDefault(source: Expression, type: Type, diagnostics: Diagnostic[]): Value | undefined {
  const { value, diagnostics: problems } = evaluate(source);
  for (const problem of problems) diagnostics.push(problem);
  if (problems.length > 0) return undefined;
  const result = convert(value, type);
  if (result.ok) return result.value;
  const where = result.path.length > 0 ? ` at ${formatPath(result.path)}` : "";
  diagnostics.push(
    error(
      "Invalid default for an optional attribute",
      `It does not suit the attribute's type${where}: ${result.message}.`,
      source.range,
    ),
  );
  return undefined;
}
