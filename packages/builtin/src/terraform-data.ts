import { error, errorOf } from "@yuba/diagnostics";
import { blockType, defineBlock, emptyValue } from "@yuba/providers";
import type { Answer, BlockDefinition, ChangeRequest, ObjectAnswer, Provider, RawObject } from "@yuba/providers";
import { CodecError, decodeJson, dynamicType, identical, mapType, nullValue, objectType } from "@yuba/values";
import { objectValue, stringType, stringValue, unknownValue, type Path, type Type, type Value } from "@yuba/values";
import { attribute, withAttributes } from "./objects.js";

export const TERRAFORM_DATA: BlockDefinition = {
  attributes: {
    id: { type: stringType, computed: true },
    input: dynamicType,
    output: { type: dynamicType, computed: true },
    triggers_replace: dynamicType,
  },
};

const BLOCK = defineBlock(TERRAFORM_DATA);
const NULL_RESOURCE = objectType(Object.entries({ id: stringType, triggers: mapType(stringType) }));
const NEW_ID = unknownValue(stringType, { notNull: true });
const TRIGGERS: Path = [{ kind: "attribute", name: "triggers_replace" }];

export function validateData(config: Value): Answer {
  const set = ["id", "output"].filter((name) => attribute(config, name).kind !== "null");
  const diagnostics = set.map((name) => ({
    ...error("Read-only attribute", `The "${name}" of a terraform_data is set by Yuba. Remove it.`),
    path: [{ kind: "attribute", name } as const],
  }));
  return { diagnostics };
}

function readStored({ json }: RawObject, type: Type): ObjectAnswer {
  try {
    if (json === undefined) throw new CodecError("it has flat attributes, from before values had types");
    return { value: decodeJson(json, type), diagnostics: [] };
  } catch (cause) {
    if (!(cause instanceof CodecError)) throw cause;
    const detail = `The object in the state cannot be read: ${cause.message}.`;
    return {
      value: nullValue(blockType(BLOCK)),
      diagnostics: [errorOf("state-damaged", "Invalid stored object", detail)],
    };
  }
}

export function upgradeData(stored: RawObject): ObjectAnswer {
  const answer = readStored(stored, blockType(BLOCK));
  if (answer.value.kind === "null") return answer;
  // The output is the input again, and one copy is enough.
  const input = attribute(answer.value, "input");
  return identical(input, attribute(answer.value, "output"))
    ? { ...answer, value: withAttributes(answer.value, { output: input }) }
    : answer;
}

export function moveToData(request: Parameters<Provider["move"]>[0]): ObjectAnswer {
  if (request.fromType !== "null_resource") {
    const detail = `A ${request.fromType} cannot become a terraform_data. Only a null_resource can.`;
    return {
      value: nullValue(blockType(BLOCK)),
      diagnostics: [errorOf("provider-call-unsupported", "Unsupported move", detail)],
    };
  }
  const old = readStored(request.stored, NULL_RESOURCE);
  if (old.diagnostics.length > 0) return old;
  const triggers = attribute(old.value, "triggers");
  const value = withAttributes(emptyValue(BLOCK), {
    id: attribute(old.value, "id"),
    triggers_replace: triggers.kind === "map" ? objectValue(triggers.entries) : nullValue(),
  });
  return { value, private: request.private, diagnostics: [] };
}

export function importData(id: string): Value {
  return withAttributes(emptyValue(BLOCK), { id: stringValue(id) });
}

export function planData({ prior, next }: ChangeRequest): Awaited<ReturnType<Provider["plan"]>> {
  if (next.kind === "null") return { value: next, diagnostics: [] };
  const input = attribute(next, "input");
  const differs = (name: string): boolean => !identical(attribute(prior, name), attribute(next, name));
  if (prior.kind === "null" || differs("triggers_replace")) {
    const value = withAttributes(next, {
      id: NEW_ID,
      output: input.kind === "null" ? input : unknownValue(input.type),
    });
    return { value, requiresReplace: prior.kind === "null" ? [] : [TRIGGERS], diagnostics: [] };
  }
  return {
    value: differs("input") ? withAttributes(next, { output: unknownValue(input.type) }) : next,
    diagnostics: [],
  };
}

export function applyData({ next }: ChangeRequest): ObjectAnswer {
  if (next.kind === "null") return { value: next, diagnostics: [] };
  const [id, output] = [attribute(next, "id"), attribute(next, "output")];
  const value = withAttributes(next, {
    id: id.kind === "unknown" ? stringValue(crypto.randomUUID()) : id,
    output: output.kind === "unknown" ? attribute(next, "input") : output,
  });
  return { value, diagnostics: [] };
}
