import type { InstanceKey } from "@yuba/addresses";
import type { Repetition } from "@yuba/config";
import { error, type Diagnostic } from "@yuba/diagnostics";
import { describeReferences } from "@yuba/hcl";
import {
  boolType,
  convert,
  describeType,
  hasMark,
  isInteger,
  isMapping,
  isNegative,
  numberType,
  numberValue,
  stringType,
  stringValue,
  toSafeInteger,
  unknownValue,
} from "@yuba/values";
import type { Value } from "@yuba/values";
import { DEFERRED, join, type Dependency } from "./dependency.js";
import type { Frame } from "./frame.js";
import type { Expansion, Repeat } from "./module-instance.js";

/** Of resources and modules together. Far more than this would exhaust memory long before it finished. */
export const MAX_INSTANCES = 1_000_000;

type Repeats = ReadonlyMap<InstanceKey, Repeat>;

/** The instances, "unknown", or what is wrong with the value. */
type KeysOrProblem = Repeats | "unknown" | { readonly problem: string };

const ONE: Repeats = new Map([[undefined, {}]]);

/** What validation takes each block's single instance to be. */
const UNKNOWN_INSTANCE: Readonly<Record<Repetition["kind"], Repeats>> = {
  count: new Map([[undefined, { key: unknownValue(numberType) }]]),
  for_each: new Map([[undefined, { key: unknownValue(stringType), value: unknownValue() }]]),
  enabled: ONE,
};

/** Evaluates `count`, `for_each` or `enabled` in a frame into which its uses have been gathered. */
export async function expand(
  repetition: Repetition | undefined,
  frame: Frame,
  after: Dependency,
  address: string,
): Promise<Expansion | undefined> {
  if (!repetition) return { repeats: ONE, after };
  const { run } = frame.module;
  const { kind, expression } = repetition;
  frame.after = after;
  const value = await frame.evaluate(expression);
  const room = MAX_INSTANCES - run.instances;
  const reading =
    value &&
    (kind === "count"
      ? readCount(value, room, run.validating)
      : kind === "for_each"
        ? readForEach(value, room)
        : readEnabled(value));
  const refuse = (detail: string): Diagnostic => ({
    ...error(`Invalid ${kind} argument`, detail, expression.range),
    values: describeReferences(expression, frame),
    address,
  });

  // OpenTofu's validation passes whatever is unknown, even if it is also secret or of the wrong type.
  if (typeof reading === "object" && "problem" in reading && (value!.kind !== "unknown" || !run.validating))
    run.report([refuse(reading.problem)]);
  if (run.validating) return { repeats: UNKNOWN_INSTANCE[kind], after };
  if (reading === undefined || (typeof reading === "object" && "problem" in reading)) return undefined;
  if (reading !== "unknown") {
    run.instances += reading.size;
    return { repeats: reading, after };
  }
  const { unknownKeys = "error" } = run.options;
  if (unknownKeys !== "error")
    return { repeats: undefined, after: unknownKeys === "defer" ? join([after, DEFERRED]) : after };
  const remedy =
    kind === "for_each"
      ? "Use a map whose keys are fixed in the configuration, with what is unknown only in its values"
      : "Compute it from variables or other values that are known while planning";
  const advice = `${remedy}. Otherwise plan with -allow-deferral, or apply with -converge, to leave it for a later round; or apply the rest first with -exclude=${address}.`;
  run.report([
    refuse(
      `"${kind}" depends on values that are not known until apply, so the instances of ${address} cannot be planned yet.\n\n${advice}`,
    ),
  ]);
  return undefined;
}

const tooMany = {
  problem: `A configuration may have at most ${MAX_INSTANCES} instances of resources and modules in all.`,
};

function secretProblem(value: Value, argument: string): KeysOrProblem | undefined {
  const secret = (["sensitive", "ephemeral"] as const).find((mark) => hasMark(value, mark));
  return (
    secret && {
      problem: `"${argument}" cannot be ${secret}, because the addresses of instances are shown and stored. Make the keys from values that are not secret${secret === "sensitive" ? ", or wrap them in nonsensitive()" : ""}.`,
    }
  );
}

function readCount(given: Value, room: number, onlyCheck: boolean): KeysOrProblem {
  if (hasMark(given, "ephemeral"))
    return { problem: '"count" cannot be ephemeral, because the number of instances is stored.' };
  const converted = convert(given, numberType);
  if (!converted.ok) return { problem: `"count" must be a whole number, not ${describeType(given.type)}.` };
  const { value } = converted;
  if (value.kind === "unknown") return "unknown";
  if (value.kind !== "number") return { problem: '"count" must be a whole number, not null.' };
  const count = toSafeInteger(value.value) ?? Infinity;
  if (!isInteger(value.value) || (isNegative(value.value) && count !== 0))
    return { problem: '"count" must be a whole number, zero or more.' };
  if (count > room) return tooMany;
  return new Map(Array.from({ length: onlyCheck ? 0 : count }, (_, index) => [index, { key: numberValue(index) }]));
}

export function readForEach(value: Value, room = MAX_INSTANCES): KeysOrProblem {
  const { type } = value;
  const secret = secretProblem(value, "for_each");
  if (secret) return secret;
  const keyed = type.kind === "map" || type.kind === "object" || type.kind === "dynamic";
  if (!keyed && !(type.kind === "set" && (type.element.kind === "string" || type.element.kind === "dynamic"))) {
    const hint = type.kind === "list" || type.kind === "tuple" ? " For a list of strings, use toset()." : "";
    return { problem: `"for_each" must be a map, or a set of strings, not ${describeType(type)}.${hint}` };
  }
  if (value.kind === "unknown" || (value.kind === "set" && !value.whollyKnown)) return "unknown";
  if (isMapping(value)) {
    return value.entries.size > room
      ? tooMany
      : new Map(Array.from(value.entries, ([key, element]) => [key, { key: stringValue(key), value: element }]));
  }
  if (value.kind !== "set") return { problem: '"for_each" must be a map, or a set of strings, not null.' };
  const keys = value.items.filter((item) => item.kind === "string");
  if (keys.length < value.items.length) return { problem: 'The set in "for_each" must not hold null.' };
  return keys.length > room ? tooMany : new Map(keys.map((key) => [key.value, { key, value: key }]));
}

function readEnabled(given: Value): KeysOrProblem {
  const converted = convert(given, boolType);
  const secret = secretProblem(given, "enabled");
  if (secret) return secret;
  if (converted.ok && converted.value.kind === "unknown") return "unknown";
  if (converted.ok && converted.value.kind === "bool") return converted.value.value ? ONE : new Map();
  return {
    problem: `"enabled" must be true or false, not ${given.kind === "null" ? "null" : describeType(given.type)}.`,
  };
}
