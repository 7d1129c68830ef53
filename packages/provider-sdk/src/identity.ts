// A resource's identity is some of its own attributes, so no handler has to give it.
import type { Identity } from "@yuba/providers";
import { isPrimitiveType, objectType, objectValue, type Type, type Value } from "@yuba/values";
import type { Attributes } from "./attribute.js";
import type { ResourceDefinition } from "./definitions.js";
import { member } from "./objects.js";

type Resource = ResourceDefinition<Attributes, unknown>;

export function checkIdentity({ identity = [], attributes }: Resource, type: string): void {
  for (const name of identity) {
    const traits = attributes[name]?.traits;
    if (!traits || !isPrimitiveType(traits.type) || traits.sensitive || traits.writeOnly)
      throw new TypeError(
        `${type}.${name} is in the identity, so it must be a string, number or bool that is no secret.`,
      );
  }
}

export function identityType({ identity, attributes }: Resource): Type | undefined {
  return (
    identity &&
    objectType(
      identity.map((name) => [name, attributes[name]!.traits.type]),
      identity.filter((name) => attributes[name]!.traits.presence === "optional"),
    )
  );
}

/** The answer with its object's identity, once that is known. */
export function identified<T extends { readonly value: Value }>(
  { identity, version = 0 }: Resource,
  answer: T,
): T & { identity?: Identity } {
  if (!identity || answer.value.kind !== "object") return answer;
  const value = objectValue(identity.map((name) => [name, member(answer.value, name)]));
  return value.whollyKnown ? { ...answer, identity: { version, value } } : answer;
}
