import { DiagnosticError, hasErrors } from "@yuba/diagnostics";
import type { FunctionAnswer, FunctionSchema } from "@yuba/providers";
import { unknownValue, type Value } from "@yuba/values";
import { isUnsupported, type Client } from "./client.js";
import { decodeFunctions } from "./schema/decode.js";
import { packValue, unpackDiagnostics, unpackValue } from "./wire/convert.js";

/** Those of the schema, and any that the provider has gained by being configured. */
export async function listFunctions(client: Client): Promise<ReadonlyMap<string, FunctionSchema>> {
  const { functions } = await client.schema();
  try {
    const answer = await client.call("GetFunctions", {});
    const diagnostics = unpackDiagnostics(answer.diagnostics);
    if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
    return new Map([...functions, ...decodeFunctions(answer.functions)]);
  } catch (cause) {
    if (isUnsupported(cause)) return functions;
    throw cause;
  }
}

export async function callFunction(
  client: Client,
  name: string,
  { parameters, variadic, returns }: FunctionSchema,
  values: readonly Value[],
): Promise<FunctionAnswer> {
  if (values.length < parameters.length || (!variadic && values.length > parameters.length)) {
    return { error: `it takes ${variadic ? "at least " : ""}${parameters.length} arguments, not ${values.length}` };
  }
  const parameterAt = (i: number): (typeof parameters)[number] => parameters[i] ?? variadic!;
  const refused = values.findIndex((value, i) => value.kind === "null" && !parameterAt(i).allowNull);
  if (refused >= 0) return { error: "the argument must not be null", argument: refused };
  if (values.some((value, i) => !value.whollyKnown && !parameterAt(i).allowUnknown)) {
    return { value: unknownValue(returns) };
  }
  const packed = values.map((value, i) => packValue(value, parameterAt(i).type));
  const { value, error } = await client.call("CallFunction", { name, arguments: packed });
  return error ? { error: error.text ?? "", argument: error.argument } : { value: unpackValue(value, returns) };
}
