import { justAttributes, type Expression } from "@yuba/hcl";
import { containsMark, convert, hasMark, isMapping, stringType, type Value } from "@yuba/values";
import type { CallBlock } from "./blocks/call.js";
import { isEmptyBody, type DeclaredProvider } from "./blocks/provider.js";
import { providerKey } from "./blocks/provider-reference.js";
import { constraintText } from "./blocks/reading.js";
import type { Early } from "./early.js";
import { providerSourceOf, type Declarations } from "./merge.js";
import type { Module, ModuleCall, ProviderBlock } from "./model.js";
import { parseModuleSource } from "./module-source.js";
import { mapValues, present } from "./present.js";
import type { Report } from "./report.js";

/** Evaluates what one call of a module must know early. */
export function bindDeclarations(
  declarations: Declarations,
  early: Early,
  isRoot: boolean,
  report: Report,
): Pick<Module, "calls" | "providers"> {
  for (const variable of declarations.variables.values()) if (variable.const) report.take(early.variable(variable));
  const bindProvider = (provider: DeclaredProvider): ProviderBlock => {
    const { forEach } = provider;
    return present({
      ...provider,
      source: providerSourceOf(declarations, provider.name),
      instances:
        forEach && providerInstances(forEach, `the for_each of provider ${providerKey(provider)}`, early, report),
      proxy: !isRoot && !forEach && isEmptyBody(provider.body),
    });
  };
  return {
    calls: mapValues(declarations.calls, (call) => bindCall(call, early, report)),
    providers: mapValues(declarations.providers, bindProvider),
  };
}

function bindCall({ source, version, ...call }: CallBlock, early: Early, report: Report): ModuleCall {
  const before = report.errors;
  const visible = (expression: Expression, setting: string): Value | undefined =>
    visibleValue(expression, `the ${setting} of module.${call.name}`, early, report);
  const versionConstraint = version && constraintText(visible(version, "version"), version.range, report);
  const text = source && sourceText(visible(source, "source"), source, versionConstraint !== undefined, report);
  return present({
    providers: [],
    dependsOn: [],
    ...call,
    source: report.errors === before ? (text ?? "") : "",
    sourceRange: source?.range ?? call.range,
    versionConstraint,
    arguments: justAttributes(call.body).value,
  });
}

/** A value that will be shown and stored, and so cannot be a secret. */
function visibleValue(expression: Expression, purpose: string, early: Early, report: Report): Value | undefined {
  const value = report.takeSound(early.evaluate(expression, purpose));
  const secret = (["sensitive", "ephemeral"] as const).find((kind) => value && containsMark(value, kind));
  if (!secret) return value;
  return report.error(
    "Secret value not allowed",
    `This value is ${secret}, and ${purpose} is public.`,
    expression.range,
  );
}

function sourceText(
  value: Value | undefined,
  { range }: Expression,
  versioned: boolean,
  report: Report,
): string | undefined {
  if (!value) return undefined;
  const converted = convert(value, stringType);
  if (!converted.ok || converted.value.kind !== "string") {
    return report.error("Invalid module source", "The source must be a string.", range);
  }
  const source = report.take(parseModuleSource(converted.value.value, range));
  if (source && source.kind !== "registry" && versioned) {
    const remedy = source.kind === "local" ? "" : ' To pin a Git source, add "?ref=" and a tag to its URL.';
    report.error("Invalid module source", `Only a module from a registry can have a "version".${remedy}`, range);
  }
  return converted.value.value;
}

function providerInstances(expression: Expression, purpose: string, early: Early, report: Report): Map<string, Value> {
  const value = report.takeSound(early.evaluate(expression, purpose));
  const instances = value && providerInstancesOf(value);
  if (typeof instances !== "string") return instances ?? new Map();
  report.error("Invalid for_each argument", instances, expression.range);
  return new Map();
}

/** Gives each key's value, or a sentence that says why there are no keys. */
export function providerInstancesOf(value: Value): Map<string, Value> | string {
  if (hasMark(value, "sensitive") || hasMark(value, "ephemeral")) {
    return "Instance keys are shown and stored, so they cannot come from a sensitive or ephemeral value.";
  }
  if (isMapping(value)) return new Map(value.entries);
  if (value.kind !== "set") return "It must be a map or a set of strings. To use a list, wrap it in toset().";
  const instances = new Map<string, Value>();
  for (const item of value.items) {
    if (item.kind !== "string") return "Every element of the set must be a string, and none may be null.";
    instances.set(item.value, item);
  }
  return instances;
}
