import type { FunctionDefinition, Parameter } from "@yuba/hcl";
import {
  admits,
  dynamicType,
  equals,
  lengthRange,
  listType,
  mapType,
  refine,
  safePrefix,
  setType,
  stringType,
  unknownValue,
  type Refinement,
  type Type,
  type UnknownValue,
  type Value,
} from "@yuba/values";
import { aNumber, aString, aValue, converted, define, fail, integerOf, parameter, textOf } from "./define.js";
import type { Arguments, Definitions } from "./define.js";

// An assumption is a promise about a value: the plan relies on it, and it is checked once the value is known.

function assumption(
  description: string,
  type: Type,
  parameters: readonly Parameter[],
  promise: (args: Arguments) => Refinement,
): FunctionDefinition {
  return define({
    description,
    parameters: [parameter("value", type, "null", "unknown", "dynamic"), ...parameters],
    nullable: true,
    returnType: ([value]) => (value.type.kind === "dynamic" ? type : value.type),
    call(args) {
      const [[value], promised] = [args, promise(args)];
      if (!mayKeep(value, promised)) fail("it is not what it was assumed to be", 0);
      return refine(value, promised.prefix ? { prefix: safePrefix(promised.prefix) } : promised);
    },
  });
}

function mayKeep(value: Value, promised: Refinement): boolean {
  if (value.kind === "null") return !promised.notNull;
  if (value.kind !== "unknown") return admits(unknownValue(value.type, promised) as UnknownValue, value);
  const { prefix = "", minLength = 0, maxLength = Infinity } = promised;
  const { prefix: start = "" } = value.refinement;
  const [least, most] = lengthRange(value);
  const startsAlike = start.startsWith(prefix) || prefix.startsWith(start);
  return startsAlike && Math.max(least, minLength) <= Math.min(most, maxLength);
}

function lengthAt(args: Arguments, argument: number): number {
  const length = integerOf(args[argument]!, argument);
  return length < 0 ? fail("a length cannot be negative", argument) : length;
}

function lengthAssumptions(type: Type): Definitions {
  const [name, min, max] = [`assume${type.kind}length`, aNumber("min_length"), aNumber("max_length")];
  const promising = (bound: string): string => `Promises that a ${type.kind}'s length will be ${bound}.`;
  return {
    [name]: assumption(promising("within bounds"), type, [min, max], (args) => ({
      minLength: lengthAt(args, 1),
      maxLength: lengthAt(args, 2),
    })),
    [`${name}min`]: assumption(promising("at least a number"), type, [min], (args) => ({
      minLength: lengthAt(args, 1),
    })),
    [`${name}max`]: assumption(promising("at most a number"), type, [max], (args) => ({
      maxLength: lengthAt(args, 1),
    })),
  };
}

export const assumptionFunctions: Definitions = {
  assumeequal: define({
    description: "Gives the second value at once, and fails if the first turns out to differ from it.",
    parameters: ["actual_value", "expected_value"].map((name) => aValue(name, "null", "unknown", "dynamic", "marked")),
    nullable: true,
    returnType: ([, expected]) => expected.type,
    call([actual, expected]) {
      const same = equals(converted(actual, expected.type, 0), expected);
      return same.kind === "bool" && !same.value ? fail("it differs from the value that was assumed", 0) : expected;
    },
  }),
  assumenotnull: assumption("Promises that a value will not be null.", dynamicType, [], ([{ kind, type }]) =>
    kind === "unknown" && type.kind === "dynamic"
      ? fail("its type is not known yet; give it one with convert, as in convert(value, string)", 0)
      : { notNull: true },
  ),
  assumestringprefix: assumption("Promises how a string will start.", stringType, [aString("prefix")], (args) => ({
    prefix: textOf(args[1]),
  })),
  ...lengthAssumptions(listType(dynamicType)),
  ...lengthAssumptions(mapType(dynamicType)),
  ...lengthAssumptions(setType(dynamicType)),
};
