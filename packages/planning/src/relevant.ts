import {
  formatAddress,
  formatModule,
  formatResourceName,
  formatSubject,
  modulePath,
  parseReference,
} from "@yuba/addresses";
import type { ModuleAddress, Referent } from "@yuba/addresses";
import type { Blueprint, NamedValue, ResourceDeclaration } from "@yuba/evaluator";
import { references, type Expression, type Reference } from "@yuba/hcl";
import type { OutputChange, Plan, ResourceChange } from "@yuba/plans";
import { bodyExpressions, bodyReferences } from "@yuba/providers";
import { formatPath, type Path } from "@yuba/values";

type Relevant = Plan["relevantAttributes"][number];

/** A reference, and the module instance that it is made in. */
interface Lead {
  readonly module: ModuleAddress;
  readonly referent: Referent;
}

/** The resource attributes that the changes were computed from, followed back through everything in between. */
export function relevantAttributes(
  blueprint: Blueprint,
  changes: Iterable<ResourceChange>,
  outputs: readonly OutputChange[],
  named: readonly NamedValue[],
): Relevant[] {
  const leads = new Map<string, Lead>();
  const followed = new Set<string>();
  const follow = (module: ModuleAddress, found: readonly Reference[], owner?: ResourceDeclaration): void => {
    for (const reference of found) {
      const referent = parseReference(reference).value;
      if (!referent) continue;
      const { subject, rest } = referent;
      if (subject.kind === "count" || subject.kind === "each")
        followExpression(module, owner?.resource.repetition?.expression);
      else leads.set(`${formatModule(module)} ${formatSubject(subject)}${formatPath(rest)}`, { module, referent });
    }
  };
  const followExpression = (
    module: ModuleAddress,
    expression: Expression | undefined,
    owner?: ResourceDeclaration,
  ): void => follow(module, expression ? references(expression) : [], owner);
  const followResource = (module: ModuleAddress, name: string, attribute?: string): void => {
    const identity = `${formatModule(module)} ${name} ${attribute}`;
    const declaration = followed.has(identity) ? undefined : blueprint.module(modulePath(module))?.resources.get(name);
    followed.add(identity);
    if (!declaration?.schema) return;
    const {
      resource: { body },
      schema: { block },
    } = declaration;
    if (attribute === undefined) return follow(module, bodyReferences(body, block).references, declaration);
    for (const expression of bodyExpressions(body, block).get(attribute) ?? [])
      followExpression(module, expression, declaration);
  };

  for (const { address, action } of changes)
    if (action !== "no-op") followResource(address.module, formatResourceName(address));
  for (const { name, action } of outputs)
    if (action !== "no-op") followExpression([], blueprint.root.outputs.get(name)?.output.value);

  // A state holds no module's outputs, so OpenTofu takes each that has a value to be new.
  for (const { declaration, module, value } of named) {
    if (declaration.kind === "output" && module.length > 0 && value.kind !== "null")
      followExpression(module, declaration.output.value);
  }

  const relevant = new Map<string, Relevant>();
  for (const {
    module,
    referent: { subject, rest },
  } of leads.values()) {
    const here = blueprint.module(modulePath(module));
    if (subject.kind === "var") followExpression(module.slice(0, -1), here?.inputs.get(subject.name)?.argument);
    if (subject.kind === "local") followExpression(module, here?.locals.get(subject.name)?.expression);
    if (subject.kind === "module") {
      for (const [name, { output }] of here?.children.get(subject.name)?.outputs ?? []) {
        if ((subject.output ?? name) === name)
          followExpression([...module, { name: subject.name, key: subject.key }], output.value);
      }
    }
    // What is not declared is a dynamic block's iterator.
    if (subject.kind !== "resource" || !here?.resources.has(formatResourceName(subject.resource))) continue;
    const address = { module, key: subject.key, ...subject.resource };
    const path: Path = rest.map((step) =>
      step.kind === "attribute" ? { kind: step.kind, name: step.name } : { kind: step.kind, key: step.key },
    );
    relevant.set(formatAddress(address) + formatPath(path), { address, path });
    followResource(module, formatResourceName(address), rest[0]?.kind === "attribute" ? rest[0].name : undefined);
  }
  return [...relevant.values()];
}
