import { formatRange, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { applyDefaults, FunctionError, parseTypeConstraint, type FunctionDefinition } from "@yuba/hcl";
import {
  boolType,
  boolValue,
  canConvert,
  convert,
  describeType,
  dynamicType,
  formatPath,
  hasMark,
  listType,
  mapType,
  mark,
  nullValue,
  numberType,
  setType,
  stringType,
  transform,
  unknownValue,
  unmark,
  withMarks,
  type Mark,
  type Type,
  type Value,
} from "@yuba/values";
import { aValue, converted, define, fail, type Definitions } from "./define.js";

// Functions about the language itself: conversions, marks and errors.

const ANYTHING = [aValue("value", "null", "unknown", "dynamic", "marked")];

function conversion(wanted: Type): FunctionDefinition {
  return define({
    description: `Converts a value to a ${wanted.kind}.`,
    parameters: [aValue("v", "null", "dynamic", "marked")],
    nullable: true,
    returnType: ([{ kind, type }]) =>
      kind !== "unknown" || canConvert(type, wanted)
        ? wanted
        : fail(`${describeType(type)} does not convert to ${describeType(wanted)}`, 0),
    call: ([value]) => converted(value, wanted, 0),
  });
}

function remarking(description: string, change: (value: Value) => Value): FunctionDefinition {
  return define({
    description,
    parameters: ANYTHING,
    nullable: true,
    returnType: ([{ type }]) => type,
    call: ([value]) => change(value),
  });
}

const marksExcept = (value: Value, unwanted: Mark): Mark[] => value.marks.filter((one) => one !== unwanted);

function nullIfEphemeral(value: Value): Value {
  if (value.kind !== "unknown" && !hasMark(value, "ephemeral")) return value;
  return withMarks((value.kind === "unknown" ? unknownValue : nullValue)(value.type), marksExcept(value, "ephemeral"));
}

function removed(name: string, replacement: string): FunctionDefinition {
  const refuse = (): never => fail(`the ${name} function no longer exists; write ${replacement} instead`);
  return define({
    description: `No longer available; write ${replacement} instead.`,
    variadic: aValue("vals", "unknown", "dynamic", "null"),
    returnType: refuse,
    call: refuse,
  });
}

function describeFailure({ summary, detail, subject }: Diagnostic): string {
  return `\n- ${summary}${subject ? ` (at ${formatRange(subject)})` : ""}: ${detail}`;
}

export const languageFunctions: Definitions = {
  tobool: conversion(boolType),
  tonumber: conversion(numberType),
  tostring: conversion(stringType),
  tolist: conversion(listType(dynamicType)),
  toset: conversion(setType(dynamicType)),
  tomap: conversion(mapType(dynamicType)),
  convert: {
    description: "Converts a value to a type, which is written as in a variable's declaration.",
    parameters: [...ANYTHING, aValue("type")],
    returnType: dynamicType,
    call: () => fail("its type must be written out in an expression", 1),
    callUnevaluated([given, written]) {
      const constraint = parseTypeConstraint(written!.expression);
      const { value, diagnostics } = given!.evaluate();
      const mistakes = [...diagnostics, ...constraint.diagnostics];
      if (hasErrors(mistakes)) throw new FunctionError("see the errors that follow", { diagnostics: mistakes });
      const { type, defaults } = constraint.value;
      const result = convert(applyDefaults(value, defaults), type);
      if (result.ok) return result.value;
      // The keys of a secret are secret too.
      const place = result.path.length > 0 && !value.containsMarks ? `at ${formatPath(result.path)}, ` : "";
      return fail(place + result.message, 0);
    },
  },
  list: removed("list", "tolist([ ... ])"),
  map: removed("map", "tomap({ ... })"),
  sensitive: remarking("Marks a value as a secret, so that it is not shown.", (value) => mark(value, "sensitive")),
  nonsensitive: remarking("Takes the sensitive mark off a value.", (value) =>
    withMarks(unmark(value), marksExcept(value, "sensitive")),
  ),
  ephemeralasnull: remarking("Puts null in place of each ephemeral part of a value.", (value) =>
    transform(value, nullIfEphemeral),
  ),
  issensitive: define({
    description: "Tells whether a value is marked as a secret.",
    parameters: ANYTHING,
    returnType: boolType,
    call: ([value]) => (value.kind === "unknown" ? unknownValue(boolType) : boolValue(hasMark(value, "sensitive"))),
  }),
  try: {
    description: "Gives the value of the first expression that has no error.",
    parameters: [],
    variadic: aValue("expressions"),
    returnType: dynamicType,
    call: ([first]) => first ?? fail("it needs an argument"),
    callUnevaluated(args) {
      if (args.length === 0) fail("it needs an argument");
      const failures: Diagnostic[] = [];
      for (const argument of args) {
        const { value, diagnostics } = argument.evaluate();
        // What is unknown now may still fail later, and then a different argument would be the result.
        if (!hasErrors(diagnostics)) return value.whollyKnown ? value : unknownValue();
        for (const diagnostic of diagnostics) failures.push(diagnostic);
      }
      return fail(`every expression failed:${failures.map(describeFailure).join("")}\n\nAt least one must succeed`);
    },
  },
  can: {
    description: "Tells whether an expression has no error.",
    parameters: [aValue("expression")],
    returnType: boolType,
    call: () => boolValue(true),
    callUnevaluated([argument]) {
      const { value, diagnostics } = argument!.evaluate();
      if (hasErrors(diagnostics)) return boolValue(false);
      return value.whollyKnown ? boolValue(true) : unknownValue(boolType);
    },
  },
};
