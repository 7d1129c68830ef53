import { PHRASES, error, formatRange, type Result, type SourceRange } from "@yuba/diagnostics";
import { applyDefaults } from "@yuba/hcl";
import { convert, formatPath, unknownValue, withMarks, withoutOptional, type Value } from "@yuba/values";
import type { Variable } from "../model.js";

export const isSecret = ({ sensitive, ephemeral }: Variable): boolean => sensitive || ephemeral;

/**
 * What a module sees of a variable: the given value or the default, with optional attributes filled in, converted to
 * its type. The given value's marks are kept and none is added. `range` is where the value was written.
 */
export function finalVariableValue(variable: Variable, given: Value | undefined, range?: SourceRange): Result<Value> {
  const { name, type } = variable;
  const refuse = (summary: string, detail: string, subject = variable.range): Result<Value> => ({
    value: withMarks(unknownValue(withoutOptional(type)), given?.marks ?? []),
    diagnostics: [
      { ...error(summary, detail, subject), ...(subject === range && isSecret(variable) && { hideSource: true }) },
    ],
  });
  const chosen = given ?? variable.default;
  if (!chosen) {
    const detail = `"${name}" has no default. Set it with -var, with -var-file or as TF_VAR_${name} in the environment.`;
    return refuse(PHRASES.missingVariable, detail);
  }
  const converted = convert(applyDefaults(chosen, variable.typeDefaults), type);
  if (!converted.ok) {
    const origin = range ? ` at ${formatRange(range)}` : "";
    // A secret's keys are secret too.
    const part = isSecret(variable) ? "" : formatPath(converted.path);
    const detail = `The value given${origin} does not suit var.${name}${part}: ${converted.message}.`;
    return refuse("Value does not suit the variable", detail);
  }
  if (converted.value.kind !== "null" || variable.nullable) return { value: converted.value, diagnostics: [] };
  if (variable.default) return { value: withMarks(variable.default, chosen.marks), diagnostics: [] };
  return refuse("Variable cannot be null", `var.${name} cannot be null, and has no default to use instead.`, range);
}
