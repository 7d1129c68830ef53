import {
  compareModules,
  formatAddress,
  formatDeclaration,
  formatModule,
  formatResource,
  formatTarget,
  type ModuleAddress,
  type Target,
} from "@yuba/addresses";
import { error, errorOf, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { State, StoredInstance } from "../model.js";
import { instancesOf } from "./select.js";

/** The states after a move, and what moved. */
export interface MoveOutcome {
  readonly state: State;
  /** The receiving state. For a move within one state, the same as `state`. */
  readonly into: State;
  /** Each module, resource or instance that moved. */
  readonly moves: readonly { readonly from: string; readonly to: string }[];
}

interface Relocation {
  readonly moves: MoveOutcome["moves"];
  readonly instances: readonly (readonly [old: StoredInstance, moved: StoredInstance])[];
  /** Whether a dependency names what moved. */
  readonly isMoved: (dependency: string) => boolean;
}

type ResourceTarget = Extract<Target, { kind: "resource" }>;

const badTarget = (detail: string): Diagnostic => error("Invalid target address", detail);
const noSource = (from: Target): Diagnostic =>
  errorOf(
    "no-such-instance",
    "Invalid source address",
    `${formatTarget(from)} matches nothing in the state. See "yuba state list".`,
  );
const occupied = (address: string): Diagnostic =>
  badTarget(`The state already has ${address}. Move or remove that first.`);

/** Moves a module, a resource or one instance, within a state or `into` another, as `state mv` does. */
export function moveInState(state: State, from: Target, to: Target, into?: State): Result<MoveOutcome | undefined> {
  const relocation = relocate(state, from, to, into ?? state);
  if ("severity" in relocation) return { value: undefined, diagnostics: [relocation] };

  const left = new Map(state.instances);
  const joined = into ? new Map(into.instances) : left;
  for (const [old] of relocation.instances) left.delete(formatAddress(old.address));
  for (const [, moved] of relocation.instances) joined.set(formatAddress(moved.address), moved);
  // An order that names the old address no longer holds. The next apply records the new one.
  for (const [key, instance] of joined) {
    if (!instance.current?.dependencies.some(relocation.isMoved)) continue;
    joined.set(key, { ...instance, current: { ...instance.current, dependencies: [] } });
  }
  const source = { ...state, instances: left };
  const value = { state: source, into: into ? { ...into, instances: joined } : source, moves: relocation.moves };
  return { value, diagnostics: [] };
}

function relocate(state: State, from: Target, to: Target, into: State): Relocation | Diagnostic {
  if (from.kind === "module" && to.kind === "module") return relocateModule(state, from.module, to.module, into);
  if (from.kind === "resource" && to.kind === "resource") return relocateResource(state, from, to, into);
  return badTarget(`${formatTarget(from)} is a ${from.kind}, so it can move only to the address of a ${from.kind}.`);
}

function relocateModule(state: State, from: ModuleAddress, to: ModuleAddress, into: State): Relocation | Diagnostic {
  const inside = instancesOf(state).filter(({ address }) => {
    return compareModules(address.module.slice(0, from.length), from) === 0;
  });
  if (inside.length === 0) return noSource({ kind: "module", module: from });
  const moves = new Map<string, string>();
  const instances = inside.map((instance) => {
    const module = [...to, ...instance.address.module.slice(from.length)];
    moves.set(formatModule(instance.address.module), formatModule(module));
    return [instance, { ...instance, address: { ...instance.address, module } }] as const;
  });
  const existing = new Set(Array.from(into.instances.values(), ({ address }) => formatModule(address.module)));
  for (const module of moves.values()) if (existing.has(module)) return occupied(module);
  // Dependencies have no keys, so moving one instance of a call leaves them true of the others.
  const prefix = `${formatModule(from)}.`;
  const isMoved = (dependency: string): boolean => dependency.startsWith(prefix);
  return { moves: Array.from(moves, ([old, moved]) => ({ from: old, to: moved })), instances, isMoved };
}

function relocateResource(
  state: State,
  from: ResourceTarget,
  to: ResourceTarget,
  into: State,
): Relocation | Diagnostic {
  const single = state.instances.get(formatAddress(from));
  const sources = single ? [single] : instancesOf(state, from);
  if (sources.length === 0) return noSource(from);
  const [old, moved] = [formatTarget(from), formatTarget(to)];
  if (from.mode !== to.mode || from.type !== to.type) {
    const what = from.mode === to.mode ? "type" : "mode";
    return error("Incompatible addresses", `${old} cannot move to ${moved}: a move cannot change the ${what}.`);
  }
  if (!single && to.key !== undefined) {
    return badTarget(`${old} is a whole resource, so it cannot move to the one instance ${moved}.`);
  }
  const [neighbour] = instancesOf(into, { ...to, key: undefined });
  if (single ? into.instances.has(moved) : neighbour) return occupied(single ? moved : formatResource(to));

  const { module, mode, type, name } = to;
  const instances = sources.map((instance) => {
    const address = { module, mode, type, name, key: single ? to.key : instance.address.key };
    const provider = neighbour ? { ...neighbour.provider, key: instance.provider.key } : instance.provider;
    return [instance, { ...instance, address, provider }] as const;
  });
  const declaration = formatDeclaration(from);
  return { moves: [{ from: old, to: moved }], instances, isMoved: (dependency) => dependency === declaration };
}
