import type { Result } from "@yuba/diagnostics";
import { FunctionError, type FunctionDefinition, type Parameter, type Scope } from "@yuba/hcl";
import type { FunctionAnswer, FunctionSchema, ParameterSchema, Provider } from "@yuba/providers";
import {
  dynamicType,
  encodeMsgpack,
  isLarge,
  recall,
  tupleValue,
  unknownValue,
  unmarkDeep,
  type Value,
} from "@yuba/values";
import type { Cell } from "./cell.js";
import type { Run } from "./module-instance.js";

/** While validating, a function that the schema lacks may yet come with the configured provider. */
export type ProviderFunction =
  | { readonly kind: "unchecked" }
  | {
      readonly kind: "callable";
      readonly provider: Provider;
      readonly owner: string;
      readonly name: string;
      readonly schema: FunctionSchema;
    };

const UNCHECKED: FunctionDefinition = {
  parameters: [],
  variadic: { name: "arguments", type: dynamicType, allowNull: true, allowUnknown: true, allowDynamic: true },
  returnType: dynamicType,
  call: () => unknownValue(),
};

const IMPURE = /^(core::)?(uuid|timestamp|bcrypt)$/;

const keyOf = (values: readonly Value[]): string =>
  Buffer.from(encodeMsgpack(unmarkDeep(tupleValue(values)), dynamicType)).toString("latin1");

/**
 * Evaluation cannot wait, so a call whose answer is not in yet gives an unknown value. Then the calls are made
 * and the work is done again, until a pass asks for nothing new. Only that pass's diagnostics count.
 */
export async function withProviderFunctions<T>(
  outer: Required<Pick<Scope, "variable" | "function" | "functionNames">>,
  provided: ReadonlyMap<string, ProviderFunction>,
  run: Run,
  work: (scope: Scope) => Result<T>,
): Promise<Result<T>> {
  const impureResults = new Map<string, Value[]>();
  for (;;) {
    const waiting: Promise<unknown>[] = [];
    const impureCalls = new Map<string, number>();
    const result = work({
      variable: (name, range) => outer.variable(name, range),
      functionNames: () => [...outer.functionNames(), ...provided.keys()],
      function(name) {
        const found = provided.get(name);
        if (found) return found.kind === "unchecked" ? UNCHECKED : define(run, found, waiting);
        const definition = outer.function(name);
        return definition && IMPURE.test(name) ? replayed(name, definition, impureResults, impureCalls) : definition;
      },
    });
    if (waiting.length === 0) return result;
    await Promise.all(waiting);
  }
}

function define(
  run: Run,
  { provider, owner, name, schema }: Extract<ProviderFunction, { kind: "callable" }>,
  waiting: Promise<unknown>[],
): FunctionDefinition {
  const parameter = ({ name, type, allowNull, allowUnknown }: ParameterSchema): Parameter => ({
    name,
    type,
    allowNull,
    allowUnknown,
    allowDynamic: allowNull,
  });
  const ask = (values: readonly Value[]): Cell<FunctionAnswer> => {
    const key = `${owner} ${name} ${keyOf(values)}`;
    let answer = run.functionAnswers.get(key);
    if (!answer) run.functionAnswers.set(key, (answer = run.cell(() => provider.call({ name, arguments: values }))));
    return answer;
  };
  return {
    parameters: schema.parameters.map(parameter),
    variadic: schema.variadic && parameter(schema.variadic),
    returnType: schema.returns,
    call(values) {
      if (values.some((value, at) => !value.whollyKnown && !(schema.parameters[at] ?? schema.variadic)?.allowUnknown))
        return unknownValue(schema.returns);
      const answer = values.some(isLarge) ? recall(schema, values, () => ask(values), [run, provider]) : ask(values);
      if (!answer.done) {
        waiting.push(answer.ready);
        return unknownValue(schema.returns);
      }
      const { result = { error: "the provider gave no answer" } } = answer;
      if ("error" in result) throw new FunctionError(result.error, { argument: result.argument });
      return result.value;
    },
  };
}

/** The nth call with the same arguments gives the same result in every pass, or the passes would never agree. */
function replayed(
  name: string,
  definition: FunctionDefinition,
  results: Map<string, Value[]>,
  calls: Map<string, number>,
): FunctionDefinition {
  return {
    ...definition,
    call(values, returnType) {
      const key = `${name} ${keyOf(values)}`;
      const ordinal = calls.get(key) ?? 0;
      calls.set(key, ordinal + 1);
      if (!results.has(key)) results.set(key, []);
      return (results.get(key)![ordinal] ??= definition.call(values, returnType));
    },
  };
}
