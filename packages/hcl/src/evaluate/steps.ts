import { didYouMean, type SourceRange } from "@yuba/diagnostics";
import {
  convert,
  formatNumber,
  isInteger,
  isMapping,
  isSequence,
  numberType,
  stringType,
  stringValue,
  toSafeInteger,
  unknownValue,
  withMarks,
  type Value,
} from "@yuba/values";
import { UNKNOWN } from "../constants.js";
import type { Expression, Step } from "../expression.js";
import { quoteString } from "../write/literals.js";
import type { Evaluation } from "./evaluation.js";
import { aType, count } from "./wording.js";

export function stepInto(run: Evaluation, value: Value, step: Step, about?: Expression): Value {
  return step.kind === "attribute"
    ? attributeOf(run, value, step.name, step.range, about)
    : elementOf(run, value, step.key, step.range, about);
}

function attributeOf(run: Evaluation, value: Value, name: string, range: SourceRange, about?: Expression): Value {
  const { type, marks } = value;
  if (isMapping(value)) {
    const found = value.entries.get(name) ?? value.entries.get(stringValue(name).value);
    if (found) return withMarks(found, marks);
  } else if (value.kind === "null") {
    return run.fail("Attribute of a null value", `This value is null, so it has no attribute "${name}".`, range, about);
  } else if (value.kind === "unknown") {
    const result =
      type.kind === "object"
        ? type.attributes.get(name)
        : type.kind === "map"
          ? type.element
          : type.kind === "dynamic"
            ? type
            : undefined;
    if (result) return withMarks(unknownValue(result), marks);
  }
  const names = run.mayShow(value) ? value : undefined;
  const detail = (): string => {
    if (type.kind === "map" || type.kind === "object") {
      return `This ${type.kind} has no ${type.kind === "map" ? "key" : "attribute"} "${name}".${suggestKey(name, names) || listAttributes(names)}`;
    }
    const hint =
      type.kind === "list" || type.kind === "tuple" || type.kind === "set"
        ? ` For that attribute of every element, write [*].${name}.`
        : "";
    return `This value is ${aType(type)}, which has no attributes.${hint}`;
  };
  return run.fail(type.kind === "map" ? "No such key" : "Unsupported attribute", detail, range, about);
}

/** Comparing a name with every key of a huge map, for each of many errors, would take too long. */
const MOST_KEYS_TO_SEARCH = 2000;

function suggestKey(name: string, value: Value | undefined): string {
  const keys =
    value?.type.kind === "object" ? value.type.attributes : value?.kind === "map" ? value.entries : undefined;
  return keys && keys.size <= MOST_KEYS_TO_SEARCH ? didYouMean(name, keys.keys()) : "";
}

const MOST_LISTED = 12;

function listAttributes(value: Value | undefined): string {
  const names = value?.type.kind === "object" ? value.type.attributes : undefined;
  return names?.size && names.size <= MOST_LISTED ? ` It has: ${[...names.keys()].join(", ")}.` : "";
}

const INVALID = "Invalid index";

export function elementOf(run: Evaluation, value: Value, given: Value, range: SourceRange, about?: Expression): Value {
  const { type, marks } = value;
  if (value.kind === "null")
    return run.fail("Index of a null value", "This value is null, so it has no elements.", range, about);
  if (given.kind === "null") return run.fail(INVALID, "The key is null.", range, about);
  if (type.kind === "dynamic" || given.type.kind === "dynamic") return withMarks(UNKNOWN, marks);
  const ordered = type.kind === "list" || type.kind === "tuple";
  if (!ordered && type.kind !== "map" && type.kind !== "object") {
    const hint = type.kind === "set" ? " Go through it with a for expression, or convert it with tolist." : "";
    return run.fail(INVALID, `This value is ${aType(type)}, which cannot be indexed.${hint}`, range, about);
  }
  const converted = convert(given, ordered ? numberType : stringType);
  if (!converted.ok)
    return run.fail(INVALID, `The key does not suit ${aType(type)}: ${converted.message}.`, range, about);
  const key = converted.value;
  // An unknown tuple's type tells which indexes it has. OpenTofu makes no such use of an unknown object's.
  if (key.kind === "unknown" || (value.kind === "unknown" && type.kind !== "tuple")) {
    return withMarks(type.kind === "list" || type.kind === "map" ? unknownValue(type.element) : UNKNOWN, marks);
  }
  const found = lookUp(value, key);
  if (found) return withMarks(withMarks(found, marks), key.marks);
  const [showKey, showValue] = [run.mayShow(key), run.mayShow(value)];
  return run.fail(INVALID, () => explainMissing(value, key, showKey, showValue), range, about);
}

function lookUp(value: Value, key: Value): Value | undefined {
  if (key.kind === "string") return isMapping(value) ? value.entries.get(key.value) : undefined;
  const index = key.kind === "number" ? toSafeInteger(key.value) : undefined;
  if (index === undefined) return undefined;
  if (isSequence(value)) return value.items[index];
  const type = value.type.kind === "tuple" ? value.type.elements[index] : undefined;
  return type && unknownValue(type);
}

function explainMissing(value: Value, key: Value, showKey: boolean, showValue: boolean): string {
  const { kind } = value.type;
  if (!showKey) return `This ${kind} has no element with that key, which is not shown because it is secret.`;
  if (key.kind !== "number") {
    const name = key.kind === "string" ? key.value : "";
    return `This ${kind} has no key ${quoteString(name)}.${suggestKey(name, showValue ? value : undefined)}`;
  }
  const index = formatNumber(key.value);
  if (!isInteger(key.value) || index.startsWith("-"))
    return `An index is a whole number from 0 up, and ${index} is not.`;
  if (showValue && isSequence(value) && value.items.length === 0)
    return `This ${kind} is empty. Where it may be, as with count = 0, use one() on a [*] expression, or try().`;
  const size =
    showValue && isSequence(value) ? ` It has ${count(value.items.length, "element")}, and indexes start at 0.` : "";
  return `This ${kind} has no element ${index}.${size}`;
}
