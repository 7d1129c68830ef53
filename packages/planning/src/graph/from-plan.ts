import { formatDeclaration, formatModule } from "@yuba/addresses";
import { reachable } from "@yuba/dag";
import { join, type Declaration, type Dependency, type Desired } from "@yuba/evaluator";
import type { OutputChange, ResourceChange } from "@yuba/plans";
import type { StoredObject } from "@yuba/state";
import { compareStrings } from "@yuba/values";
import type { Pass } from "../pass.js";
import { unplannedOutputs } from "./unplanned-outputs.js";
import type { GraphInput, InstanceWork, NamedWork } from "./work.js";

/** Describes a change for the graph. `stored` is the object in the prior state. */
export function workFor(
  pass: Pass,
  name: string,
  change: ResourceChange,
  { desired, stored }: { desired?: Desired; stored?: StoredObject },
): InstanceWork {
  const { address, action, deposed } = change;
  const declaration = desired?.instance.declaration;
  const { preconditions = [], postconditions = [], provisioners = [], check } = declaration?.resource ?? {};
  // What was read while planning has been judged for good.
  const judged = action === "no-op" && address.mode === "data";
  const deletes = action.includes("delete");
  return {
    address: name,
    deposed,
    declaration: declaration?.address ?? formatDeclaration(address),
    module: formatModule(address.module),
    action,
    provider: pass.connections.nameOf(change.provider),
    after: desired?.after,
    ...(stored && action !== "no-op"
      ? recordedDependencies(pass, name, change, stored)
      : { dependencies: declaration && pass.planning.relations.dependencies(declaration) }),
    createBeforeDestroy: stored?.createBeforeDestroy,
    preconditions: !judged && preconditions.length > 0,
    postconditions: !judged && postconditions.length > 0,
    createProvisioners: provisioners.some(({ when }) => when === "create"),
    destroyProvisioners: deletes && !deposed && !stored?.tainted && pass.evaluator.leaving(address).hasProvisioners,
    last: check !== undefined,
  };
}

/** What an existing object depends on, wherever that has moved to, and what configures its provider. */
function recordedDependencies(
  pass: Pass,
  name: string,
  { provider, deposed }: ResourceChange,
  stored: StoredObject,
): Pick<InstanceWork, "dependencies" | "newDependencies"> {
  const { relations, inputs } = pass.planning;
  const renames = pass.once(renamedBlocks, pass);
  const withRenames = (names: readonly string[]): readonly string[] =>
    renames.size === 0 ? names : names.flatMap((old) => [old, ...(renames.get(old) ?? [])]);
  const ofProvider = relations.dependencies(inputs.blueprint.provider(provider)!);
  const dependencies =
    ofProvider.length === 0
      ? withRenames(stored.dependencies)
      : [...new Set([...withRenames(stored.dependencies), ...ofProvider])];

  const instance = pass.options.moves.origins.get(name) ?? inputs.state.instances.get(name);
  const original = (deposed ? instance?.deposed.get(deposed) : instance?.current)?.dependencies;
  if (!original || original.length === stored.dependencies.length) return { dependencies };
  const known = new Set([...withRenames(original), ...ofProvider]);
  return { dependencies, newDependencies: new Set(dependencies.filter((dependency) => !known.has(dependency))) };
}

function renamedBlocks({ options: { moves } }: Pass): ReadonlyMap<string, ReadonlySet<string>> {
  const renames = new Map<string, Set<string>>();
  for (const [name, origin] of moves.origins) {
    const [from, to] = [formatDeclaration(origin.address), formatDeclaration(moves.instances.get(name)!.address)];
    if (from !== to) renames.set(from, (renames.get(from) ?? new Set()).add(to));
  }
  return renames;
}

/** A module's output is judged again, in every instance, only if something that the apply evaluates refers to it. */
function usedWhileApplying({ work, named, planning }: Pass): ReadonlySet<Declaration> {
  const { resources } = planning.inputs.blueprint;
  const changing = work.flatMap(
    ({ action, declaration, after }) => (after && action !== "no-op" && resources.get(declaration)) || [],
  );
  const judged = named.flatMap(({ declaration }) =>
    declaration.kind === "output" && declaration.module.parent ? [] : declaration,
  );
  const start = new Set<Declaration>([...changing, ...judged]);
  return reachable(start, (declaration) =>
    declaration.kind === "resource" && !start.has(declaration) ? [] : declaration.needs,
  );
}

export function graphInput(pass: Pass, outputs: readonly OutputChange[]): GraphInput {
  const { purpose, selection } = pass.options;
  const named = pass.named.flatMap(({ declaration, address, after }): NamedWork[] => {
    if (after.deferred) return [];
    if (declaration.kind === "output") {
      if (!declaration.module.parent) return [{ kind: "output", subject: declaration.output.name, after }];
      if (declaration.output.preconditions.length === 0 || !pass.once(usedWhileApplying, pass).has(declaration))
        return [];
    }

    return purpose === "change" ? [{ kind: "check", subject: address, after }] : [];
  });
  for (const { name, action } of outputs) if (action === "delete") named.push({ kind: "removeOutput", subject: name });
  named.push(...unplannedOutputs(pass));
  const instances = pass.work.toSorted(
    (a, b) =>
      compareStrings(a.declaration, b.declaration) ||
      a.address.length - b.address.length ||
      compareStrings(a.address, b.address),
  );
  return {
    instances: pass.planning.options.order === "resource" ? inResourceOrder(pass, instances) : instances,
    providers: pass.connections.after,
    named: named.sort((a, b) => compareStrings(a.subject, b.subject)),
    destroying: purpose === "destroy" && !selection.partial,
  };
}

/** Makes each instance wait for every instance of each block that its own block depends on. */
function inResourceOrder(
  { planning: { relations, inputs } }: Pass,
  instances: readonly InstanceWork[],
): InstanceWork[] {
  const members = new Map<string, Dependency[]>();
  for (const { declaration, address, after } of instances) {
    if (after)
      (members.get(declaration) ?? members.set(declaration, []).get(declaration)!).push({
        kind: "instance",
        address,
        deferred: false,
      });
  }
  const barriers = new Map(Array.from(members, ([declaration, all]) => [declaration, join(all)]));
  const upstream = new Map<readonly string[], Dependency>();
  return instances.map((work) => {
    const { after } = work;
    if (!after) return work;
    const configured = relations.dependencies(inputs.blueprint.resources.get(work.declaration)!);
    if (!upstream.has(configured))
      upstream.set(configured, join(configured.flatMap((name) => barriers.get(name) ?? [])));
    return { ...work, after: join([after, upstream.get(configured)!]) };
  });
}
