import { formatAddress, formatModule, formatResource } from "@yuba/addresses";
import type { InstanceAddress, InstanceKey } from "@yuba/addresses";
import type { Repetition } from "@yuba/config";
import { warning, type Result } from "@yuba/diagnostics";
import type { Blueprint, ModuleBlueprint } from "@yuba/evaluator";
import type { StoredInstance } from "@yuba/state";
import type { Statement } from "./move-statements.js";
import { moduleOf, Mover, stepsOf, type Moves } from "./mover.js";
import { ANY, declarationOf, PatternIndex, withKey, type Pattern } from "./patterns.js";

/** Applies the `moved` blocks, and the moves between no key and `[0]` that adding or removing `count` implies. */
export function applyMoves(
  blueprint: Blueprint,
  statements: readonly Statement[],
  instances: ReadonlyMap<string, StoredInstance>,
): Result<Moves> {
  const implied = impliedMoves(blueprint.root);
  const isStray = (address: InstanceAddress): boolean => {
    let declaration = "";
    return stepsOf(address).some(({ name, key }) => {
      const move = implied.get((declaration += declaration ? `.${name}` : name));
      return move !== undefined && move.source.at(-1)!.key === key;
    });
  };
  if (statements.length === 0 && ![...instances.values()].some(({ address }) => isStray(address)))
    return { value: { instances, origins: new Map() }, diagnostics: [] };

  const mover = new Mover(instances);
  const ends = new Ends(statements);
  // Nothing is assumed of a module instance that a statement names, nor of a resource that one names with any key.
  const isNamed = ({ ofModule }: ImpliedMove, place: Pattern): boolean =>
    ends.name(ofModule ? place : withKey(place, ANY));
  // A statement may use a module's new key. So what is in no statement's way goes first, from the inside out.
  for (const move of [...implied.values()].reverse())
    applyImplied(mover, move, (place) => isNamed(move, withKey(place, move.key)) || ends.enter(place));
  for (const statement of statements) applyStatement(mover, statement);
  for (const move of implied.values()) applyImplied(mover, move, (place) => isNamed(move, place));

  const detail = `The state already has objects at:\n${[...mover.blocked].sort().join("\n")}\n\nThe objects that could not move are planned to be destroyed. To keep them, move or remove the others first with "yuba state".`;
  return {
    value: mover,
    diagnostics: mover.blocked.size > 0 ? [warning("Some objects cannot move", detail)] : [],
  };
}

/** The places that statements move things from and to. */
class Ends {
  readonly #index = new PatternIndex<{ readonly length: number; readonly writtenAt: number }>();

  constructor(statements: readonly Statement[]) {
    for (const { source, destination, module } of statements)
      for (const end of [source, destination])
        this.#index.add(end, { length: end.length, writtenAt: module.configuration.path.length });
  }

  name(place: Pattern): boolean {
    return this.#index.along(place).some(({ length }) => length === place.length);
  }

  /** Whether a statement from outside a place names it, or something in it. */
  enter(place: Pattern): boolean {
    return this.#index.along(place).some(({ length, writtenAt }) => length >= place.length && writtenAt < place.length);
  }
}

interface ImpliedMove {
  readonly source: Pattern;
  /** What the last step's key becomes. */
  readonly key: InstanceKey;
  readonly ofModule: boolean;
}

/** By declaration, with each call before what is in it. */
function impliedMoves(module: ModuleBlueprint, found = new Map<string, ImpliedMove>()): Map<string, ImpliedMove> {
  const here = module.configuration.path.map((name) => ({ name: `module.${name}`, key: ANY }) as const);
  const add = (name: string, repetition: Repetition | undefined, ofModule: boolean): void => {
    if (repetition?.kind === "for_each") return;
    const [from, key] = repetition?.kind === "count" ? [undefined, 0] : [0, undefined];
    const source = [...here, { name, key: from }];
    found.set(declarationOf(source), { source, key, ofModule });
  };
  for (const [name, { resource }] of module.resources) add(name, resource.repetition, false);
  for (const [name, child] of module.children) {
    add(`module.${name}`, child.configuration.call!.repetition, true);
    impliedMoves(child, found);
  }
  return found;
}

/** `isSpokenFor` is asked once about each resource or module instance that would move. */
function applyImplied(
  mover: Mover,
  { source, key, ofModule }: ImpliedMove,
  isSpokenFor: (place: Pattern) => boolean,
): void {
  const depth = source.length - 1;
  const verdicts = new Map<string, boolean>();
  const stray = mover.addressesAt(source).filter((address) => {
    const holder = formatModule(address.module.slice(0, depth));
    if (!verdicts.has(holder)) verdicts.set(holder, isSpokenFor(stepsOf(address).slice(0, source.length)));
    return !verdicts.get(holder);
  });
  const rekeyed = (address: InstanceAddress): InstanceAddress =>
    ofModule
      ? { ...address, module: address.module.with(depth, { ...address.module[depth]!, key }) }
      : { ...address, key };
  mover.move(
    stray.map((address) => [address, rekeyed(address)]),
    ofModule ? moduleOf : formatAddress,
  );
}

function applyStatement(mover: Mover, { source, to, whole, module }: Statement): void {
  const depth = module.configuration.path.length;
  const destination = (address: InstanceAddress): InstanceAddress => {
    const inside = [...address.module.slice(0, depth), ...to.module];
    if (to.kind === "resource")
      return { module: inside, mode: to.mode, type: to.type, name: to.name, key: whole ? address.key : to.key };
    const call = whole ? inside.with(-1, { ...inside.at(-1)!, key: address.module[source.length - 1]!.key }) : inside;
    return { ...address, module: [...call, ...address.module.slice(source.length)] };
  };
  const pairs = mover.addressesAt(source).map((address) => [address, destination(address)] as const);
  mover.move(pairs, to.kind === "module" ? moduleOf : whole ? formatResource : formatAddress);
}
