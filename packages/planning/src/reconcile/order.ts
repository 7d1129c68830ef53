import type { InstanceKey } from "@yuba/addresses";
import { join, type Blueprint, type Declaration, type Dependency, type Relations } from "@yuba/evaluator";
import { completionOf, isAtWork, type Decision } from "../decision.js";

/** What all the instances of each declaration wait for. */
export type Waits = ReadonlyMap<Declaration, Dependency>;

/**
 * OpenTofu's order, which goes by block across all the instances of a module. A reference with a literal key waits for
 * that instance if there is work on it. Any other waits for all of the resource's instances, through one shared join.
 */
export function waitsByBlock({ declarations }: Blueprint, relations: Relations, decisions: readonly Decision[]): Waits {
  const members = new Map<Declaration, Decision[]>();
  for (const decision of decisions) {
    const { block } = decision;
    if (block) (members.get(block) ?? members.set(block, []).get(block)!).push(decision);
  }
  const waits = new Map<Declaration, Dependency>();
  const wholes = new Map<Declaration, Dependency>();
  const whole = (need: Declaration): Dependency => {
    const instances = members.get(need);
    if (!instances) return waits.get(need)!;
    return wholes.get(need) ?? wholes.set(need, join(instances.map(completionOf))).get(need)!;
  };
  const byKey = new Map<Declaration, ReadonlyMap<InstanceKey, Dependency>>();
  const picked = (need: Declaration, key: InstanceKey): Dependency => {
    if (!byKey.has(need)) byKey.set(need, workByKey(members.get(need) ?? []));
    return byKey.get(need)!.get(key) ?? whole(need);
  };

  for (const declaration of declarations) {
    const keys = relations.literalKeys(declaration);
    const awaited = declaration.needs.flatMap((need) =>
      need.kind === "import" ? [] : (keys.get(need)?.map((key) => picked(need, key)) ?? whole(need)),
    );
    waits.set(declaration, join(awaited));
  }
  return waits;
}

function workByKey(instances: readonly Decision[]): Map<InstanceKey, Dependency> {
  const found = new Map<InstanceKey, Dependency[]>();
  for (const decision of instances.filter(isAtWork)) {
    const { key } = decision.details!.address;
    (found.get(key) ?? found.set(key, []).get(key)!).push(completionOf(decision));
  }
  return new Map(Array.from(found, ([key, all]) => [key, join(all)]));
}
