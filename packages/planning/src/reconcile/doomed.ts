import { formatDeclaration, formatModule, type ModuleAddress } from "@yuba/addresses";
import { reachable } from "@yuba/dag";
import type { StoredInstance } from "@yuba/state";
import type { Unwanted } from "../decide/removal.js";
import type { Scope } from "../scope.js";
import { currentOf, deposedOf } from "./orphans.js";

/** Every object that a destroy takes. */
export function doomedObjects(scope: Scope): Unwanted[] {
  return doomed(scope).flatMap(([name, instance]) => [...deposedOf(name, instance), ...currentOf(name, instance)]);
}

/** A target takes with it whatever depends on it; an exclusion spares whatever it depends on. */
function doomed({ moves: { instances }, selection }: Scope): (readonly [string, StoredInstance])[] {
  const entries = [...instances];
  if (!selection.partial) return entries;

  // Instances meet at junctions: "the objects of this resource, within this module instance".
  const edges = new Map<unknown, unknown[]>();
  const connect = (user: unknown, used: unknown): void => {
    const [from, to] = selection.excluding ? [user, used] : [used, user];
    (edges.get(from) ?? edges.set(from, []).get(from)!).push(to);
  };
  const junction = (declaration: string, within: ModuleAddress): string => `${declaration} in ${formatModule(within)}`;
  for (const instance of instances.values()) {
    const { address, current, deposed } = instance;
    for (let depth = 0; depth <= address.module.length; depth++)
      connect(junction(formatDeclaration(address), address.module.slice(0, depth)), instance);
    for (const dependency of [current, ...deposed.values()].flatMap((object) => object?.dependencies ?? [])) {
      connect(instance, junction(dependency, sharedModule(address.module, dependency)));
    }
  }
  const named = [...instances.values()].filter(({ address }) => selection.names(address) !== selection.excluding);
  const reached = reachable<unknown>(named, (node) => edges.get(node) ?? []);
  return entries.filter(([, instance]) => reached.has(instance) !== selection.excluding);
}

/** The innermost of an object's module instances that also holds the resource it depends on. */
function sharedModule(module: ModuleAddress, dependency: string): ModuleAddress {
  let prefix = "";
  const outside = module.findIndex(({ name }) => !dependency.startsWith((prefix += `module.${name}.`)));
  return outside < 0 ? module : module.slice(0, outside);
}
