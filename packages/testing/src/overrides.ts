import { formatModulePath, formatResourceName, formatTarget, modulePath } from "@yuba/addresses";
import type { Configuration, Module, TestFile, TestOverride, TestRun } from "@yuba/config";
import { didYouMean, error, warning, type Diagnostic } from "@yuba/diagnostics";
import { literalExpression, references } from "@yuba/hcl";
import { dynamicType, nullValue } from "@yuba/values";

export type Overrides = ReadonlyMap<string, TestOverride>;

/** The overrides that hold for a run, each checked against the configuration. */
export function overridesOf(file: TestFile, run: TestRun, root: Configuration, diagnostics: Diagnostic[]): Overrides {
  for (const [name, { range }] of file.overrides) {
    const detail = `Run "${run.name}" has its own override for ${name}, which is used in place of this one.`;
    if (run.overrides.has(name)) diagnostics.push(warning("Target overridden twice", detail, range));
  }
  const overrides = new Map([...file.overrides, ...run.overrides]);
  for (const override of overrides.values()) diagnostics.push(...checkOverride(override, root));
  return overrides;
}

function checkOverride({ target, mode, values, range }: TestOverride, root: Configuration): Diagnostic[] {
  const name = formatTarget(target);
  const found = modulePath(target.module).reduce<Configuration | undefined>((at, step) => at?.children.get(step), root);
  if (!found || (target.kind === "resource" && !found.module.resources.has(formatResourceName(target))))
    return [error("Override target not found", `The module under test has no ${name}.`, range)];
  if (target.kind === "resource") {
    const detail = "Use override_resource for a managed resource, and override_data for a data source.";
    return target.mode === mode ? [] : [error("Wrong kind of override", detail, range)];
  }
  const { outputs } = found.module;
  return [...values.keys()]
    .filter((key) => !outputs.has(key))
    .map((key) =>
      warning("Output not found", `${name} has no output "${key}".${didYouMean(key, outputs.keys())}`, range),
    );
}

/** A copy of a tree in which the root has `module`, and each overridden module is hollowed out. */
export function withOverrides(
  from: Configuration,
  module: Module,
  overrides: Overrides,
  parent?: Configuration,
): Configuration {
  const override = overrides.get(formatModulePath(from.path));
  const children = new Map<string, Configuration>();
  const copy = { ...from, parent, children, module: override ? hollowed(module, override) : module };
  if (override) return copy;
  for (const [name, child] of from.children) children.set(name, withOverrides(child, child.module, overrides, copy));
  return copy;
}

/** It still takes and validates its arguments, but makes nothing. */
function hollowed(module: Module, { values }: TestOverride): Module {
  const variables = Array.from(module.variables, ([name, variable]) => {
    const validations = variable.validations.filter(({ condition, errorMessage }) =>
      [condition, errorMessage].flatMap(references).every(({ root }) => root === "var"),
    );
    return [name, { ...variable, validations }] as const;
  });
  const outputs = Array.from(module.outputs, ([name, output]) => {
    const value = literalExpression(values.get(name) ?? nullValue(dynamicType), output.value.range);
    return [name, { ...output, value, dependsOn: [], preconditions: [] }] as const;
  });
  const none = new Map<string, never>();
  return {
    ...module,
    ...{ locals: none, resources: none, calls: none, providers: none, providerMeta: none, checks: none },
    variables: new Map(variables),
    outputs: new Map(outputs),
    moved: [],
    removed: [],
  };
}
