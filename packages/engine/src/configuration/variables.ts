import {
  automaticVariableFiles,
  resolveVariables,
  type GivenVariable,
  type Module,
  type Variable,
  type VariableSource,
} from "@yuba/config";
import { PHRASES, error, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { fromPlain } from "@yuba/values";
import { invalidCall } from "../request/check.js";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";

const PREFIX = "TF_VAR_";

/** Every source of root variables, the weakest first. */
export async function variableSources(context: Context): Promise<VariableSource[]> {
  const { env, files, answers } = context;
  return [
    ...Array.from(answers, ([name, text]) => ({ kind: "flag", name, text }) as const),
    ...Object.entries(env).flatMap(([key, text]) =>
      key.startsWith(PREFIX) && text !== undefined
        ? [{ kind: "environment", name: key.slice(PREFIX.length), text } as const]
        : [],
    ),
    ...(await automaticVariableFiles(files)),
    ...explicitSources(context),
  ];
}

/** Those that the engine's caller named. */
export function explicitSources({ options }: Context): VariableSource[] {
  return [...(options.variableSources ?? []), ...Object.entries(options.variables ?? {}).flatMap(plainSource)];
}

function plainSource([name, data]: readonly [string, unknown]): VariableSource[] {
  try {
    return data === undefined ? [] : [{ kind: "value", name, value: fromPlain(data) }];
  } catch (thrown) {
    throw invalidCall(`options.variables.${name} cannot be a variable's value: ${(thrown as Error).message}.`);
  }
}

/** Asks for each of these variables, and answers whether any got a value. */
export async function askFor({ options, answers }: Context, variables: readonly Variable[]): Promise<boolean> {
  const known = answers.size;
  for (const variable of variables.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
    const answer = answers.has(variable.name) ? undefined : await options.askVariable?.(variable);
    if (answer !== undefined) answers.set(variable.name, answer);
  }
  return answers.size > known;
}

/** The values given for a module's variables. Each that `isNeeded` picks must have one, if need be by asking. */
export async function givenVariables(
  context: Context,
  report: Report,
  { variables }: Module,
  isNeeded: (variable: Variable) => boolean = (variable) => !variable.default,
): Promise<Map<string, GivenVariable>> {
  const resolve = async () =>
    resolveVariables(variables, await variableSources(context), context.options.commons?.variables);
  const missingFrom = (given: ReadonlyMap<string, GivenVariable>): Variable[] =>
    [...variables.values()].filter((variable) => isNeeded(variable) && !given.get(variable.name)?.value.whollyKnown);
  const first = await resolve();
  const { value: given, diagnostics } =
    !hasErrors(first.diagnostics) && (await askFor(context, missingFrom(first.value))) ? await resolve() : first;
  const lacking = ({ name, range }: Variable): Diagnostic =>
    given.has(name) && hasErrors(diagnostics)
      ? error(
          "Variable has no usable value",
          `"${name}" has no default, and its value could not be read. Mend that value.`,
          range,
        )
      : error(
          PHRASES.missingVariable,
          `${PHRASES.rootVariable} "${name}" ${PHRASES.variableUnset}. Give it a value with -var, -var-file or TF_VAR_${name}.`,
          range,
        );
  report.check([...diagnostics, ...missingFrom(given).map(lacking)]);
  return given;
}
