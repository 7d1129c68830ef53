import { FunctionError, type FunctionDefinition, type FunctionErrorOptions, type Parameter } from "@yuba/hcl";
import {
  boolType,
  convert,
  dynamicType,
  formatPath,
  isInteger,
  listValue,
  numberType,
  refine,
  stringType,
  stringValue,
  toBigInt,
  toDouble,
  toSafeInteger,
  withMarks,
  type Num,
  type NumberValue,
  type SequenceValue,
  type StringValue,
  type Type,
  type Value,
} from "@yuba/values";

export type Definitions = Readonly<Record<string, FunctionDefinition>>;

type Allowance = "null" | "unknown" | "dynamic" | "marked";

export function parameter(name: string, type: Type, ...allowed: Allowance[]): Parameter {
  return {
    name,
    type,
    allowNull: allowed.includes("null"),
    allowUnknown: allowed.includes("unknown"),
    allowDynamic: allowed.includes("dynamic"),
    allowMarked: allowed.includes("marked"),
  };
}

export const aString = (name: string, ...allowed: Allowance[]): Parameter => parameter(name, stringType, ...allowed);
export const aNumber = (name: string, ...allowed: Allowance[]): Parameter => parameter(name, numberType, ...allowed);
export const aValue = (name: string, ...allowed: Allowance[]): Parameter => parameter(name, dynamicType, ...allowed);

/** Arguments as a function sees them: their number has been checked, so the first three need no check for absence. */
export type Arguments = readonly [Value, Value, Value, ...Value[]];

export interface Specification {
  readonly description: string;
  readonly parameters?: readonly Parameter[];
  readonly variadic?: Parameter;
  readonly returnType: Type | ((args: Arguments) => Type);
  /** An unknown result is promised not to be null unless this is set, and comparisons with null can tell. */
  readonly nullable?: boolean;
  readonly call: (args: Arguments, returnType: Type) => Value;
}

const notNull = (unknown: Value): Value => refine(unknown, { notNull: true });

export function define({
  description,
  parameters = [],
  variadic,
  returnType,
  nullable,
  call,
}: Specification): FunctionDefinition {
  return {
    description,
    parameters,
    ...(variadic && { variadic }),
    returnType: returnType as FunctionDefinition["returnType"],
    ...(!nullable && { refineResult: notNull }),
    call(args, type) {
      try {
        return call(args as Arguments, type);
      } catch (error) {
        // This is how the JavaScript engine refuses a string, an array or a stack that is too big.
        if (error instanceof RangeError) fail("the result is too large, or nested too deeply");
        throw error;
      }
    },
  };
}

/** A function from strings to a string. */
export function textFunction(
  description: string,
  names: readonly string[],
  compute: (...texts: string[]) => string,
): FunctionDefinition {
  const parameters = names.map((name) => aString(name));
  return define({
    description,
    parameters,
    returnType: stringType,
    call: (args) => stringValue(compute(...args.map(textOf))),
  });
}

/** For a message that quotes nothing of any argument, and so may be shown even when one is secret. */
export function fail(message: string, argument?: number): never {
  throw mistake(message, { argument, safe: true });
}

/** For a message that reveals something of an argument. The caller withholds it when one is secret. */
export function failQuoting(message: string, argument?: number): never {
  throw mistake(message, { argument });
}

/** Failing is ordinary under `can` and `try`, and a stack trace that nobody reads would be most of its cost. */
function mistake(message: string, options: FunctionErrorOptions): FunctionError {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const error = new FunctionError(message, options);
  Error.stackTraceLimit = stackTraceLimit;
  return error;
}

// These read an argument that its parameter has already converted, and shown to be known and not null.
export const textOf = (value: Value): string => (value as StringValue).value;
export const numOf = (value: Value): Num => (value as NumberValue).value;
export const itemsOf = (value: Value): readonly Value[] => (value as SequenceValue).items;

/** A whole number that fits in 64 bits. Past 2^53 it is approximate, which no length or position can tell. */
export function integerOf(value: Value, argument: number): number {
  const small = toSafeInteger(numOf(value));
  if (small !== undefined) return small;
  const whole = bigIntOf(value, argument);
  return BigInt.asIntN(64, whole) === whole ? toDouble(numOf(value)) : fail("must fit in 64 bits", argument);
}

export function bigIntOf(value: Value, argument: number): bigint {
  return (isInteger(numOf(value)) ? toBigInt(numOf(value)) : undefined) ?? fail("must be a whole number", argument);
}

export function converted(value: Value, type: Type, argument?: number): Value {
  const result = convert(value, type);
  if (result.ok) return result.value;
  if (result.path.length === 0) fail(result.message, argument);
  return failQuoting(`at ${formatPath(result.path)}, ${result.message}`, argument);
}

/** The result, with the marks that each source has of its own. */
export function marksFrom(sources: readonly Value[], result: Value): Value {
  return sources.reduce((marked, source) => withMarks(marked, source.marks), result);
}

export const stringList = (texts: readonly string[]): Value => listValue(texts.map(stringValue), stringType);

export const boolFunction = (
  description: string,
  parameters: readonly Parameter[],
  call: Specification["call"],
): Specification => ({
  description,
  parameters,
  returnType: boolType,
  call,
});
