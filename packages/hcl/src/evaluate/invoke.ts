import { DiagnosticError, type Diagnostic } from "@yuba/diagnostics";
import {
  convert,
  deepMarks,
  formatPath,
  mergeMarks,
  unknownValue,
  unmark,
  unmarkDeep,
  withMarks,
  type Mark,
  type Value,
} from "@yuba/values";
import { UNKNOWN } from "../constants.js";
import { holdsSecret } from "./evaluation.js";
import { FunctionError, type FunctionDefinition, type Parameter } from "./function.js";
import { count } from "./wording.js";

/** Checks the number of arguments, converts them and calls. A mistake is thrown as a `FunctionError`. */
export function callFunction(definition: FunctionDefinition, args: readonly Value[]): Value {
  const problem = arityProblem(definition, args.length);
  if (problem) throw new FunctionError(`the function ${problem}`, { safe: true });
  const converted = args.map((value, argument) => {
    const result = convert(value, parameterAt(definition, argument).type);
    if (result.ok) return result.value;
    const where = result.path.length > 0 && !holdsSecret(value) ? `at ${formatPath(result.path)}, ` : "";
    throw new FunctionError(where + result.message, { argument, safe: true });
  });
  return invoke(definition, converted, false);
}

export function arityProblem({ parameters, variadic }: FunctionDefinition, given: number): string | undefined {
  if (given === parameters.length || (given > parameters.length && variadic)) return undefined;
  const missing = parameters[given];
  return `takes ${variadic ? "at least " : ""}${count(parameters.length, "argument")} and has ${given}${missing ? `: "${missing.name}" is missing` : ""}`;
}

export function parameterAt({ parameters, variadic }: FunctionDefinition, index: number): Parameter {
  return (parameters[index] ?? variadic)!;
}

/** Calls with converted arguments. `secret` says that even unmarked ones must not be quoted. */
export function invoke(definition: FunctionDefinition, given: readonly Value[], secret: boolean): Value {
  let marks: readonly Mark[] = [];
  let known = true;
  let typed = true;
  const args = given.map((value, argument) => {
    const parameter = parameterAt(definition, argument);
    if (typed && value.kind === "null" && !parameter.allowNull)
      throw new FunctionError("it must not be null", { argument, safe: true });
    if (value.type.kind === "dynamic" && !parameter.allowDynamic) typed = false;
    if (value.kind === "unknown" && !parameter.allowUnknown) known = false;
    if (!value.containsMarks || parameter.allowMarked) return value;
    marks = mergeMarks(marks, deepMarks(value));
    return unmarkDeep(value);
  });
  if (!typed) return withMarks(UNKNOWN, marks);
  try {
    const { returnType, refineResult } = definition;
    const type = typeof returnType === "function" ? returnType(args) : returnType;
    const result = known ? definition.call(args, type) : unknownValue(type);
    const refinable = refineResult && result.kind === "unknown" && result.type.kind !== "dynamic";
    return withMarks(refinable ? withMarks(refineResult(unmark(result)), result.marks) : result, marks);
  } catch (thrown) {
    const failure =
      thrown instanceof DiagnosticError
        ? new FunctionError("see the errors that follow", { diagnostics: thrown.diagnostics, safe: true })
        : thrown;
    throw failure instanceof FunctionError && (secret || given.some(holdsSecret)) ? withoutSecrets(failure) : failure;
  }
}

const WITHHELD = "the reason is not shown, because it could reveal a sensitive or ephemeral value";

function withoutSecrets({ message, safe, argument, diagnostics }: FunctionError): FunctionError {
  const hide = ({ severity, code, subject }: Diagnostic): Diagnostic => ({
    severity,
    code,
    summary: "Error in a function with a secret argument",
    detail: `It failed here, and ${WITHHELD}.`,
    ...(subject && { subject }),
    hideSource: true,
  });
  return new FunctionError(safe ? message : WITHHELD, { argument, diagnostics: diagnostics.map(hide), safe: true });
}
