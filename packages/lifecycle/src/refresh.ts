import { error, hasErrors } from "@yuba/diagnostics";
import { blockType, emptyValue, type BlockSchema, type ObjectAnswer, type RawObject } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import {
  hasDynamic,
  isMapping,
  listValue,
  objectValue,
  setValue,
  unknownAsNull,
  unknownValue,
  unmarkDeep,
  type Value,
} from "@yuba/values";
import { keepable, providerBug, wrongType, type Conversation, type LiveObject, type Outcome } from "./conversation.js";
import { mapElements } from "./parts.js";
import { markedAt, withoutDroppedAttributes } from "./stored.js";

/** Brings a stored object up to the provider's present schema, or over from the type that it was moved from. */
export async function upgradeObject(
  conversation: Conversation,
  stored: StoredObject,
  movedFrom?: { readonly provider: string; readonly type: string },
): Promise<Outcome<LiveObject>> {
  const { provider, type, schema, address, providerName } = conversation;
  if (!movedFrom && stored.schemaVersion > schema.version) {
    const detail = `${address} was last written by a newer version of ${providerName} than the one selected. Upgrade the provider to work with it.`;
    return { diagnostics: [error("Object is newer than its provider", detail)] };
  }
  const current = !movedFrom && stored.schemaVersion === schema.version;
  const json =
    current && stored.attributes
      ? withoutDroppedAttributes(stored.attributes, blockType(schema.block))
      : stored.attributes;
  const raw: RawObject = {
    version: stored.schemaVersion,
    json,
    flatmap: stored.flatAttributes,
    identity: stored.identity,
  };
  const answer = await (movedFrom
    ? provider.move({
        type,
        fromProvider: movedFrom.provider,
        fromType: movedFrom.type,
        stored: raw,
        private: stored.private,
      })
    : provider.upgrade({ type, stored: raw }));
  const refused = refusal(conversation, answer, "upgrading it");
  if (refused) return refused;
  // Taking this for "it is gone" would forget a real object.
  if (answer.value.kind === "null") {
    return {
      diagnostics: [providerBug(conversation, "Provider gave no object", "gave nothing when asked to upgrade it")],
    };
  }
  const value = markedAt(unknownAsNull(answer.value), stored.sensitivePaths);
  return {
    value: { value, private: movedFrom ? answer.private : stored.private, identity: answer.identity },
    diagnostics: answer.diagnostics,
  };
}

/** Asks what the object is like now. With no value and no error, it is gone. */
export async function refreshObject(conversation: Conversation, prior: LiveObject): Promise<Outcome<LiveObject>> {
  const { provider, type, schema, meta } = conversation;
  const answer = await provider.refresh({
    type,
    prior: unmarkDeep(prior.value),
    private: prior.private,
    identity: prior.identity,
    meta,
  });
  const refused = refusal(conversation, answer, "refreshing it");
  if (refused || answer.value.kind === "null") return refused ?? { diagnostics: answer.diagnostics };
  const value = keepable(conversation, unknownAsNull(withBlocksFilledIn(schema.block, answer.value)), prior.value);
  return { value: { value, private: answer.private, identity: answer.identity }, diagnostics: answer.diagnostics };
}

/** Finds an existing object by its id or identity, and refreshes it. */
export async function importObject(
  conversation: Conversation,
  which: { readonly id?: string; readonly identity?: Value },
): Promise<Outcome<LiveObject>> {
  const { provider, type, address } = conversation;
  const { objects, diagnostics, deferred } = await provider.import({ type, ...which });
  if (hasErrors(diagnostics) || deferred) return { diagnostics, deferred };
  const refuse = (summary: string, detail: string): Outcome<LiveObject> => ({
    diagnostics: [...diagnostics, error(summary, detail)],
  });
  if (objects.length > 1) {
    return refuse(
      "Import gave several objects",
      `The provider found ${objects.length} objects for ${address}, and one import can adopt only one.`,
    );
  }
  const [found] = objects;
  const refreshed =
    found && found.value.kind !== "null" ? await refreshObject(conversation, found) : { diagnostics: [] };
  if (refreshed.value || refreshed.deferred || hasErrors(refreshed.diagnostics)) {
    return { ...refreshed, diagnostics: [...diagnostics, ...refreshed.diagnostics] };
  }
  return refuse(
    "Cannot import non-existent remote object",
    `The provider found no such object for ${address}. Check the id, and the provider's region or endpoint; or apply without importing to create one.`,
  );
}

/** The outcome for an answer that holds no usable object. */
export function refusal(conversation: Conversation, answer: ObjectAnswer, doing: string): Outcome<never> | undefined {
  const { diagnostics, deferred, value } = answer;
  if (hasErrors(diagnostics) || deferred) return { diagnostics, deferred };
  const wrong = wrongType(conversation, value, doing);
  return wrong.length > 0 ? { diagnostics: [...diagnostics, ...wrong] } : undefined;
}

/** The older SDK gives null or unknown for blocks, where everything else has an empty collection or an object. */
function withBlocksFilledIn(block: BlockSchema, object: Value): Value {
  if (block.blocks.size === 0 || !isMapping(object)) return object;
  return mapElements(object, (value, name) => {
    const nested = block.blocks.get(name as string);
    if (!nested || nested.nesting === "map" || hasDynamic(blockType(nested.block))) return value;
    const type = blockType(nested.block);
    const stub = value.kind === "unknown" ? [unknownBlock(nested.block)] : [];
    if (nested.nesting === "single" || nested.nesting === "group") {
      if (value.kind === "null") return nested.nesting === "group" ? emptyValue(nested.block) : value;
      return stub[0] ?? withBlocksFilledIn(nested.block, value);
    }
    if (value.kind === "null" || value.kind === "unknown")
      return (nested.nesting === "list" ? listValue : setValue)(stub, type);
    return mapElements(value, (element) => withBlocksFilledIn(nested.block, element));
  });
}

function unknownBlock(block: BlockSchema): Value {
  const type = blockType(block);
  const attributes = type.kind === "object" ? [...type.attributes] : [];
  return withBlocksFilledIn(block, objectValue(attributes.map(([name, inner]) => [name, unknownValue(inner)])));
}
