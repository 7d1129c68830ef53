import { FunctionError, type FunctionDefinition, type Parameter } from "@yuba/hcl";
import { dynamicType, typeToJson, unknownValue, type Json, type JsonObject, type Type } from "@yuba/values";

/** Functions that exist only to say what replaced them. */
const REMOVED = /^(?:core::)?(?:list|map)$/;

/** The `function_signatures` of `metadata functions -json`. Write it out with `stringifyJson`. */
export function functionSignatures(functions: ReadonlyMap<string, FunctionDefinition>): JsonObject {
  const names = [...functions.keys()].filter((name) => !REMOVED.test(name)).sort();
  return new Map(names.map((name) => [name, signature(functions.get(name)!)]));
}

function signature(definition: FunctionDefinition): Json {
  const { description = "", parameters, variadic } = definition;
  const json = new Map<string, Json>([
    ["description", description],
    ["return_type", typeToJson(generalReturnType(definition))],
  ]);
  if (parameters.length > 0) json.set("parameters", parameters.map(describeParameter));
  if (variadic) json.set("variadic_parameter", describeParameter(variadic));
  return json;
}

function describeParameter({ name, allowNull, type }: Parameter): Json {
  const json = new Map<string, Json>([["name", name]]);
  if (allowNull) json.set("is_nullable", true);
  return json.set("type", typeToJson(type));
}

/** The type of the result when nothing is known of the arguments. */
function generalReturnType({ parameters, variadic, returnType, callUnevaluated }: FunctionDefinition): Type {
  const all = variadic ? [...parameters, variadic] : parameters;
  if (!callUnevaluated && all.some(({ type, allowDynamic }) => type.kind === "dynamic" && !allowDynamic))
    return dynamicType;
  try {
    return typeof returnType === "function" ? returnType(all.map(({ type }) => unknownValue(type))) : returnType;
  } catch (error) {
    if (error instanceof FunctionError) return dynamicType;
    throw error;
  }
}
