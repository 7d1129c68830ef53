import { formatRange, type Diagnostic } from "@yuba/diagnostics";
import { evaluate, format, formatValue, isIdentifier, justAttributes, parse } from "@yuba/hcl";
import type { FunctionAnswer, FunctionSchema } from "@yuba/providers";
import { dynamicType, objectValue, stringType, stringValue, unknownValue, type Value } from "@yuba/values";

function decodeTfvars(content: Value): FunctionAnswer {
  if (content.kind !== "string") return { error: "the content must be a string", argument: 0 };
  const body = parse(content.value, "content", { syntax: "native" });
  const attributes = justAttributes(body.value);
  const results = Array.from(attributes.value, ([name, { expression }]) => ({ name, ...evaluate(expression) }));
  const all: readonly Diagnostic[] = [body, attributes, ...results].flatMap(({ diagnostics }) => diagnostics);
  const failure = all.find(({ severity }) => severity === "error");
  if (!failure) return { value: objectValue(results.map(({ name, value }) => [name, value])) };
  const place = failure.subject ? ` at ${formatRange(failure.subject)}` : "";
  return { error: `the content is not a valid variables file${place}: ${failure.summary}: ${failure.detail}` };
}

function encodeTfvars(input: Value): FunctionAnswer {
  if (input.kind !== "object") return { error: "the input must be an object", argument: 0 };
  const invalid = [...input.entries.keys()].find((name) => !isIdentifier(name));
  if (invalid !== undefined) return { error: `${JSON.stringify(invalid)} cannot be a variable's name`, argument: 0 };
  const lines = Array.from(input.entries, ([name, value]) => `${name} = ${formatValue(value)}\n`);
  return { value: stringValue(format(lines.join("")).value) };
}

const DEFINITIONS = new Map<string, FunctionSchema & { run(argument: Value): FunctionAnswer }>([
  [
    "decode_tfvars",
    {
      summary: "Reads the text of a variables file as an object.",
      parameters: [{ name: "content", type: stringType }],
      returns: dynamicType,
      run: decodeTfvars,
    },
  ],
  [
    "encode_expr",
    {
      summary: "Writes a value as an expression.",
      parameters: [{ name: "expr", type: dynamicType }],
      returns: stringType,
      run: (value) => ({ value: stringValue(formatValue(value)) }),
    },
  ],
  [
    "encode_tfvars",
    {
      summary: "Writes an object as the text of a variables file.",
      parameters: [{ name: "input", type: dynamicType }],
      returns: stringType,
      run: encodeTfvars,
    },
  ],
]);

export const FUNCTIONS: Readonly<Record<string, FunctionSchema>> = Object.fromEntries(
  Array.from(DEFINITIONS, ([name, { run, ...schema }]) => [name, schema]),
);

export function callFunction(name: string, [argument, ...extra]: readonly Value[]): FunctionAnswer {
  const definition = DEFINITIONS.get(name);
  if (!definition) return { error: `the built-in provider has no function "${name}"` };
  if (!argument || extra.length > 0) return { error: "it takes one argument" };
  if (argument.kind === "null") return { error: "the argument must not be null", argument: 0 };
  return argument.whollyKnown ? definition.run(argument) : { value: unknownValue(definition.returns) };
}
