import { formatAddress, formatDeclaration, type InstanceAddress } from "@yuba/addresses";
import type { BlockSchema } from "@yuba/providers";
import { encodeJson, isMapping, isSequence, unmarkDeep, type Value } from "@yuba/values";
import { schemaKey, type Plan, type ResourceChange } from "./model.js";

/** A delete and a create that a `moved` block would both avoid. */
export interface Rename {
  readonly from: InstanceAddress;
  readonly to: InstanceAddress;
}

/** The deletes and creates of one type that have the same arguments. Where it is unclear which is which, none. */
export function likelyRenames({ mode, changes, schemas }: Pick<Plan, "mode" | "changes" | "schemas">): Rename[] {
  const typeOf = ({ provider, address }: ResourceChange): string => schemaKey(provider.source, address);
  const deletes = grouped(mode === "normal" ? changes.filter(canMove) : [], typeOf);
  if (deletes.size === 0) return [];
  const blockOf = (change: ResourceChange): BlockSchema | undefined => schemas.get(typeOf(change))?.block;
  const creates = changes.filter((one) => one.action === "create" && deletes.has(typeOf(one)) && blockOf(one));
  // Creates that leave the same attributes to their provider are compared with the deletes in one pass.
  const alike = grouped(creates, (one) => `${typeOf(one)} ${argumentNames(one.after, blockOf(one)!).join()}`);
  const pairs = [...alike.values()].flatMap((group) => {
    const block = blockOf(group[0]!)!;
    const names = argumentNames(group[0]!.after, block);
    const olds = grouped(deletes.get(typeOf(group[0]!))!, ({ before }) => textOf(unmarkDeep(before), block, names));
    const news = grouped(group, ({ after }) => textOf(unmarkDeep(after), block, names));
    return [...news].flatMap(([text, found]) => paired(olds.get(text) ?? [], found));
  });
  return [...grouped(pairs, ({ from }) => formatAddress(from)).values()].filter(({ length }) => length === 1).flat();
}

/** A block that is only turned off is still declared, so nothing can move from it. */
function canMove({ action, address, deposed, reason }: ResourceChange): boolean {
  return action === "delete" && address.mode === "managed" && !deposed && reason !== "delete_because_enabled_false";
}

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** One with one. Of several, those with the same key, and the same name too unless one block became another. */
function paired(olds: readonly ResourceChange[], news: readonly ResourceChange[]): Rename[] {
  const oneBlock = [olds, news].every(
    (side) => new Set(side.map(({ address }) => formatDeclaration(address))).size === 1,
  );
  const keyOf = ({ address }: ResourceChange): string =>
    olds.length + news.length > 2 ? `${oneBlock ? "" : address.name} ${address.key}` : "";
  const byKey = grouped(olds, keyOf);
  return [...grouped(news, keyOf)].flatMap(([key, [to, ...others]]) => {
    const [from, ...rivals] = byKey.get(key) ?? [];
    if (!from || others.length + rivals.length > 0) return [];
    // An address with no key names the whole block, which can then move only to an instance of itself.
    const declared = from.address.key === undefined && from.reason === "delete_because_wrong_repetition";
    return declared && from.address.name !== to!.address.name ? [] : { from: from.address, to: to!.address };
  });
}

const memberOf = (object: Value, name: string): Value | undefined =>
  isMapping(object) ? object.entries.get(name) : undefined;

/** All but what the provider is to compute. In a nested block, where no object says, all that it may compute. */
function argumentNames(object: Value | undefined, { attributes, blocks }: BlockSchema): string[] {
  const given = [...attributes].filter(
    ([name, { computed, optional }]) => !computed || (optional && object && memberOf(object, name)?.whollyKnown),
  );
  return [
    ...given.map(([name]) => name),
    ...[...blocks.keys()].filter((name) => !object || memberOf(object, name)?.kind !== "unknown"),
  ];
}

/** Older providers store an unset argument as an empty one, so the two read alike. An unknown one matches no stored one. */
function textOf(object: Value, block: BlockSchema, names: readonly string[]): string {
  const parts = names.map((name) => {
    const [value, nested] = [memberOf(object, name), block.blocks.get(name)];
    if (!value || value.kind === "null") return "";
    if (!nested || nested.nesting === "map")
      return value.whollyKnown ? encodeJson(value, value.type).replace(/^(""|\[\]|\{\}|false)$/, "") : "?";
    const inner = argumentNames(undefined, nested.block);
    const items = (isSequence(value) ? value.items : [value]).map((item) => textOf(item, nested.block, inner));
    return (nested.nesting === "set" ? items.sort() : items).join();
  });
  return `(${parts.join()})`;
}
