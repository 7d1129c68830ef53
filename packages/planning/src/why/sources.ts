import { formatModule, formatResourceName, modulePath, parseReference } from "@yuba/addresses";
import type { InstanceKey, ModuleAddress } from "@yuba/addresses";
import type { Variable } from "@yuba/config";
import { hasErrors, type SourceRange } from "@yuba/diagnostics";
import type { Blueprint, ModuleBlueprint, ResourceDeclaration } from "@yuba/evaluator";
import {
  createScope,
  evaluate,
  functionCalls,
  references,
  type Expression,
  type Reference,
  type Step,
} from "@yuba/hcl";
import { fromPlain, toSafeInteger } from "@yuba/values";

/** Every instance, where the key cannot be told without evaluating the configuration. */
export const ALL = Symbol("all instances");

export type Key = InstanceKey | typeof ALL;

/** Module instances, some of whose keys may be open. */
export type Modules = readonly { readonly name: string; readonly key: Key }[];

/** Where a value comes from, once locals, module arguments and outputs are seen through. */
export type Source =
  | { readonly kind: "variable"; readonly variable: Variable }
  | { readonly kind: "function"; readonly name: string; readonly range: SourceRange }
  | {
      readonly kind: "resource";
      readonly declaration: ResourceDeclaration;
      readonly modules: Modules;
      readonly key: Key;
      readonly attribute?: string;
      /** The name that follows the attribute's. */
      readonly member?: string;
    };

/** An expression, and the instance that it is evaluated for. */
export interface Lead {
  readonly expression: Expression;
  readonly modules: Modules;
  readonly key?: Key;
  /** What `each.value` comes from. */
  readonly repetition?: Expression;
}

const UNSTEADY = /^(core::)?(uuid|timestamp|plantimestamp|bcrypt|file.*|templatefile)$/;

const textOf = (modules: Modules): string =>
  formatModule(modules.map(({ name, key }) => ({ name, key: key === ALL ? "*" : key })));

export function sourcesOf(blueprint: Blueprint, start: readonly Lead[]): Source[] {
  const sources = new Map<string, Source>();
  const seen = new Map<Expression, Set<string>>();
  const leads = [...start];
  for (const lead of leads) {
    const { expression, modules } = lead;
    const places = seen.get(expression) ?? seen.set(expression, new Set()).get(expression)!;
    const here = blueprint.module(modulePath(modules as ModuleAddress));
    if (places.has(textOf(modules)) || !here) continue;
    places.add(textOf(modules));
    for (const { name, range } of functionCalls(expression))
      if (UNSTEADY.test(name)) sources.set(name, { kind: "function", name, range });
    for (const reference of references(expression)) {
      for (const found of follow(reference, lead, here)) {
        if ("expression" in found) leads.push(found);
        else sources.set(identityOf(found), found);
      }
    }
  }
  return [...sources.values()];
}

export function identityOf(source: Source): string {
  if (source.kind !== "resource") return source.kind === "variable" ? `var.${source.variable.name}` : source.name;
  return `${textOf(source.modules)} ${source.declaration.address} ${String(source.key)} ${source.attribute} ${source.member}`;
}

const nameOf = (step: Step | undefined): string | undefined => (step?.kind === "attribute" ? step.name : undefined);

function follow(reference: Reference, lead: Lead, here: ModuleBlueprint): (Lead | Source)[] {
  const { modules } = lead;
  const { subject, rest } = parseReference(reference).value ?? {};
  const leadTo = (expression: Expression | undefined, where: Omit<Lead, "expression">): Lead[] =>
    expression ? [{ expression, ...where }] : [];
  const computed = rest?.length === 0 ? reference.computedIndex : undefined;
  const keyOf = (literal: InstanceKey, repetition: string | undefined): Key =>
    repetition !== "count" && repetition !== "for_each"
      ? undefined
      : (literal ?? (computed ? computeKey(computed.key, lead.key) : ALL));

  switch (subject?.kind) {
    case "each":
      return subject.name === "value" ? leadTo(lead.repetition, { modules }) : [];
    case "local":
      return leadTo(here.locals.get(subject.name)?.expression, { modules });
    case "var": {
      const input = here.inputs.get(subject.name);
      if (input && !here.parent) return [{ kind: "variable", variable: input.variable }];
      const repetition = here.expansion?.call.repetition?.expression;
      return leadTo(input?.argument, { modules: modules.slice(0, -1), key: modules.at(-1)?.key, repetition });
    }
    case "module": {
      const called = here.children.get(subject.name);
      const inside: Modules = [
        ...modules,
        { name: subject.name, key: keyOf(subject.key, called?.expansion?.call.repetition?.kind) },
      ];
      const wanted = subject.output ?? nameOf(computed?.steps[0]);
      return [...(called?.outputs ?? [])].flatMap(([name, { output }]) =>
        (wanted ?? name) === name ? leadTo(output.value, { modules: inside }) : [],
      );
    }
    case "resource": {
      const declaration = here.resources.get(formatResourceName(subject.resource));
      const key = keyOf(subject.key, declaration?.resource.repetition?.kind);
      const [attribute, member] = (computed?.steps ?? rest!).map(nameOf);
      return declaration ? [{ kind: "resource", declaration, modules, key, attribute, member }] : [];
    }
    default:
      return [];
  }
}

/** An index that needs nothing but `count.index` or `each.key`. */
function computeKey(expression: Expression, own: Key): Key {
  if (own === ALL || own === undefined) return ALL;
  const variables = typeof own === "number" ? { count: fromPlain({ index: own }) } : { each: fromPlain({ key: own }) };
  const { value, diagnostics } = evaluate(expression, createScope({ variables: new Map(Object.entries(variables)) }));
  if (hasErrors(diagnostics)) return ALL;
  return value.kind === "string" ? value.value : value.kind === "number" ? (toSafeInteger(value.value) ?? ALL) : ALL;
}
