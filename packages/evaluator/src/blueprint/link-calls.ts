// What actions, their triggers and lists refer to.
import { shortProviderSource } from "@yuba/addresses";
import { didYouMean, error, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import { references, type Traversal } from "@yuba/hcl";
import { bodyReferences, type ProviderSchema } from "@yuba/providers";
import { noUses, type CallDeclaration, type ModuleBlueprint, type ResourceDeclaration } from "./declarations.js";
import { UsesCollector } from "./uses.js";

/** A list may use the results of other lists, which whoever runs the query supplies. */
const LIST_ROOT = new Set(["list"]);

export function linkCall(declaration: CallDeclaration, providerSchema: ProviderSchema | undefined): void {
  const { call, module, schema, needs } = declaration;
  const { kind, type, repetition, body, limit, includeResource } = call;
  const supplied = kind === "list" ? LIST_ROOT : undefined;
  new UsesCollector(module, declaration.repetitionUses, needs).expression(repetition?.expression, { supplied });
  const uses = new UsesCollector(module, declaration.uses, needs);
  const setting = { repetition: repetition?.kind, supplied };
  for (const expression of [call.provider.key, limit, includeResource]) uses.expression(expression, setting);
  if (schema) uses.body(body, schema.block, setting);
  else {
    const lack = kind === "action" ? `has no action "${type}"` : `cannot list "${type}"`;
    const detail = `The provider ${shortProviderSource(call.providerSource)} ${lack}.${didYouMean(type, providerSchema?.resourceTypes(kind) ?? [])}`;
    declaration.uses.problems.push(error(`Unknown ${kind} type`, detail, call.typeRange));
  }
  if (kind !== "list") return;
  const all: Traversal[] = [
    ...[repetition?.expression, limit, includeResource].flatMap((expression) =>
      expression ? references(expression) : [],
    ),
    ...(schema ? bodyReferences(body, schema.block).references : []),
  ];
  for (const { steps, range } of all.filter(({ root }) => root === "list")) {
    const name = ["list", ...steps.slice(0, 2).flatMap((step) => (step.kind === "attribute" ? step.name : []))].join(
      ".",
    );
    const other = module.providerCalls.get(name);
    if (other) needs.push(other);
    else declaration.repetitionUses.problems.push(undeclared("list", name, module, range));
  }
}

export function linkTriggers(owner: ResourceDeclaration): void {
  const { resource, module, triggerNeeds } = owner;
  const setting = { repetition: resource.repetition?.kind };
  for (const { condition, actions } of resource.actionTriggers) {
    const uses = noUses();
    const collector = new UsesCollector(module, uses, triggerNeeds);
    collector.expression(condition, setting);
    for (const { name, key, range } of actions) {
      collector.expression(key, setting);
      const action = module.providerCalls.get(name);
      if (action) triggerNeeds.push(action);
      else uses.problems.push(undeclared("action", name, module, range));
    }
    owner.triggerUses.push(uses);
    // A mistake counts even in a trigger that does not fire.
    owner.uses.problems.push(...uses.problems.splice(0));
  }
}

function undeclared(kind: string, name: string, module: ModuleBlueprint, range: SourceRange): Diagnostic {
  const detail = `${module.address || "The root module"} declares no ${name}.${didYouMean(name, module.providerCalls.keys())}`;
  return error(`Undeclared ${kind}`, detail, range);
}
