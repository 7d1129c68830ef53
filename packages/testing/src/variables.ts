import { earlyVariables, finalVariableValue, resolveVariables } from "@yuba/config";
import type { GivenVariable, Module, TestFile, TestRun, Variable, VariableSource } from "@yuba/config";
import { DiagnosticError, error, hasErrors, type Diagnostic } from "@yuba/diagnostics";
import { applyDefaults, createScope, evaluate, justAttributes, parse } from "@yuba/hcl";
import type { FunctionDefinition, Namespace, Scope } from "@yuba/hcl";
import { mark, objectValue, stringValue, type Value } from "@yuba/values";

/** A run's variables, as each part of it sees them. */
export interface RunVariables {
  /** For the module under test. */
  readonly given: ReadonlyMap<string, GivenVariable>;
  /** `var` in assertions: undeclared ones too, and as in OpenTofu not converted to their declared types. */
  readonly asWritten: Namespace;
  /** `var` in the test file's provider blocks: the same, but declared ones as the module sees them. */
  readonly converted: Value;
}

export interface VariableInputs {
  readonly sources: readonly VariableSource[];
  readonly functions: ReadonlyMap<string, FunctionDefinition>;
  /** The outputs of the runs that have applied. */
  readonly runs: Value;
}

/** Each expression is evaluated once, so the plan, the apply, the assertions and the clean-up all agree. */
export function variablesOf(
  file: TestFile,
  run: TestRun,
  { variables: declared }: Module,
  { sources: outside, functions, runs }: VariableInputs,
  diagnostics: Diagnostic[],
): RunVariables {
  const sources = [...outside, ...inputsOf(file, outside, diagnostics)];
  const values = new Map<string, Value>();
  const keep = (name: string, value: Value): void => void values.set(name, asDeclared(value, declared.get(name)));
  for (const { name, default: fallback } of declared.values()) if (fallback) keep(name, fallback);
  for (const [name, value] of outsideValues(sources)) keep(name, value);
  const scope: Scope = createScope({ variables: { var: objectValue(new Map(values)), run: runs }, functions });

  const written = new Map([...file.variables, ...run.variables]);
  const given = new Map<string, GivenVariable>();
  const faults = new Map<string, readonly Diagnostic[]>();
  for (const [name, { expression }] of written) {
    const result = evaluate(expression, scope);
    keep(name, result.value);
    // A file's variables serve several modules, so one that this module lacks is at fault only where it is used.
    if (!declared.has(name) && hasErrors(result.diagnostics)) faults.set(name, result.diagnostics);
    if (!declared.has(name)) continue;
    diagnostics.push(...result.diagnostics);
    given.set(name, { value: result.value, range: expression.range });
  }
  // Hidden in messages, but not made sensitive for the module, whose outputs would then be refused.
  for (const input of file.inputs) values.set(input.name, asDeclared(values.get(input.name)!, input));
  const fromOutside = earlyVariables(sources);
  const converted = new Map(values);
  for (const variable of declared.values()) {
    const { name } = variable;
    const found = written.has(name) ? undefined : fromOutside(variable);
    diagnostics.push(...(found?.diagnostics ?? []));
    if (found?.value) given.set(name, { value: found.value });
    if (!given.has(name) && !variable.default) diagnostics.push(missing(variable));
    converted.set(name, asDeclared(finalVariableValue(variable, given.get(name)?.value).value, variable));
  }
  const asWritten: Namespace = {
    kind: "namespace",
    whole: () => objectValue(values),
    step(key) {
      if (key.kind !== "string") return undefined;
      if (faults.has(key.value)) throw new DiagnosticError(faults.get(key.value)!);
      return values.get(key.value);
    },
  };
  return { given, asWritten, converted: objectValue(converted) };
}

/** The values of a file's `variable` blocks, which then count as given from outside. */
function inputsOf(
  { inputs }: TestFile,
  sources: readonly VariableSource[],
  diagnostics: Diagnostic[],
): VariableSource[] {
  const fromOutside = earlyVariables(sources);
  return inputs.map((input) => {
    const given = fromOutside(input);
    const final = finalVariableValue(input, given.value);
    diagnostics.push(...(hasErrors(given.diagnostics) ? given : final).diagnostics);
    return { kind: "value", name: input.name, value: final.value };
  });
}

const missing = ({ name, range }: Variable): Diagnostic =>
  error(
    "No value for required variable",
    `Give "${name}" a value in a variables block of the test file, or with -var or -var-file.`,
    range,
  );

function asDeclared(value: Value, variable: Variable | undefined): Value {
  const filled = applyDefaults(value, variable?.typeDefaults);
  const marked = variable?.sensitive ? mark(filled, "sensitive") : filled;
  return variable?.ephemeral ? mark(marked, "ephemeral") : marked;
}

/** Everything that flags, files and the environment set, declared or not. Text is taken as it stands. */
function* outsideValues(sources: readonly VariableSource[]): Generator<readonly [string, Value]> {
  for (const source of sources) {
    if (source.kind === "value") yield [source.name, source.value];
    else if (source.kind !== "file") yield [source.name, stringValue(source.text)];
    else {
      const syntax = source.filename.endsWith(".json") ? "json" : "native";
      const attributes = justAttributes(parse(source.content, source.filename, { syntax }).value).value;
      for (const [name, { expression }] of attributes) yield [name, evaluate(expression).value];
    }
  }
}

/** Mistakes in the variables files. A name that the root module lacks is none: a run's module may declare it. */
export function checkSources({ variables }: Module, sources: readonly VariableSource[]): Diagnostic[] {
  const files = sources.filter(({ kind }) => kind === "file");
  return resolveVariables(variables, files).diagnostics.filter(({ severity }) => severity === "error");
}
