import { formatModule, formatResource, formatResourceName, modulePath } from "@yuba/addresses";
import { error, type Diagnostic } from "@yuba/diagnostics";
import type { Blueprint, Evaluator, ModuleBlueprint } from "@yuba/evaluator";
import type { Selection } from "../selection.js";
import type { Moves } from "./mover.js";
import { describe, type Statement } from "./move-statements.js";

/** A plan that took in only one end of a move would leave the state and the configuration at odds. */
export function checkMovesAreSelected({ instances, origins }: Moves, selection: Selection): Diagnostic[] {
  const ends = [...origins].flatMap(([name, origin]) => [origin.address, instances.get(name)!.address]);
  const left = [...new Set(ends.filter((address) => !selection.names(address)).map(formatResource))].sort();
  if (left.length === 0) return [];
  const remedy = selection.excluding ? "Stop excluding" : "Also target";
  const detail = `Some objects have moved, and a plan must take in both ends of each move. ${remedy}:\n${left.map((name) => `  ${name}`).join("\n")}`;
  return [error("Plan leaves out one end of a move", detail)];
}

/** What has moved must no longer be declared where it was. */
export async function checkMovedAreGone(
  statements: readonly Statement[],
  blueprint: Blueprint,
  evaluator: Evaluator,
  selection: Selection,
): Promise<Diagnostic[]> {
  const known = new Map<ModuleBlueprint, Promise<ReadonlySet<string>>>();
  const instancesOf = (module: ModuleBlueprint): Promise<ReadonlySet<string>> => {
    if (!known.has(module))
      known.set(
        module,
        evaluator.moduleInstances(module).then((all) => new Set(all.map(formatModule))),
      );
    return known.get(module)!;
  };
  const stillDeclared = async ({ from, whole, module }: Statement): Promise<boolean> => {
    const holder = blueprint.module([...module.configuration.path, ...modulePath(from.module)]);
    const declaration = from.kind === "module" ? holder?.expansion : holder?.resources.get(formatResourceName(from));
    if (!holder || !declaration || !selection.wants(declaration)) return false;
    const places = (await evaluator.moduleInstances(module)).map((instance) => [...instance, ...from.module]);
    if (from.kind === "resource") {
      const found = await Promise.all(places.map((place) => evaluator.find({ ...from, module: place })));
      return found.some((instance) => typeof instance !== "string" || (whole && instance === "no-key"));
    }
    const existing = await instancesOf(whole ? holder.parent! : holder);
    return places.some((place) => existing.has(formatModule(whole ? place.slice(0, -1) : place)));
  };
  const verdicts = await Promise.all(statements.map(stillDeclared));
  return statements
    .filter((_, at) => verdicts[at])
    .map((statement) => {
      const detail = `${describe(statement, statement.from)} is still declared. Declare it as ${describe(statement, statement.to)} instead, or remove this block.`;
      return error("Moved object is still declared", detail, statement.range);
    });
}

export function checkRemovedAreGone(blueprint: Blueprint): Diagnostic[] {
  return blueprint.removals.flatMap(({ block: { from, range }, module, address }) => {
    const declared =
      from.kind === "module"
        ? blueprint.module([...module.configuration.path, ...modulePath(from.module)])
        : blueprint.resources.get(address);
    return declared
      ? error(
          `Removed ${from.kind} is still declared`,
          `${address} is still declared. Delete its block, or this one.`,
          range,
        )
      : [];
  });
}

/** An object that changes its type must have been converted by its provider in this very plan. */
export function checkMovesAreComplete({ instances, origins }: Moves, converted: ReadonlySet<string>): Diagnostic[] {
  return [...origins].flatMap(([name, origin]) => {
    const { mode, type } = instances.get(name)!.address;
    if (mode !== "managed" || type === origin.address.type || converted.has(name)) return [];
    const detail = `${name} is moving from another resource type, which its provider must convert now, but it is not part of this plan. Apply what it waits for before adding the move.`;
    return error("Move cannot be completed", detail);
  });
}
