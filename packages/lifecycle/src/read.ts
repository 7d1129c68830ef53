import { hasErrors } from "@yuba/diagnostics";
import { blockType, type ObjectAnswer, type ResourceSchema } from "@yuba/providers";
import { markPaths, unknownValue, unmarkDeep, type Value } from "@yuba/values";
import { stillUnknown } from "./apply.js";
import { judge, providerBug, sensitivePaths, type Conversation, type Outcome } from "./conversation.js";
import { propose } from "./propose.js";
import { refusal } from "./refresh.js";

type Read = Outcome<Value> & Pick<ObjectAnswer, "provisional">;

/** Reads a data source. The result is sensitive where its configuration is. */
export async function readData(conversation: Conversation, config: Value): Promise<Read> {
  const { provider, type, meta } = conversation;
  const request = { type, config: unmarkDeep(config) };
  const validated = await provider.validateResource({ mode: "data", ...request });
  if (hasErrors(validated.diagnostics)) return validated;
  const result = checkedResult(
    conversation,
    await provider.read({ ...request, meta, address: conversation.address }),
    config,
  );
  return { ...result, diagnostics: [...validated.diagnostics, ...result.diagnostics] };
}

/** What a data source or an ephemeral resource gives must exist, and be wholly known. */
export function checkedResult(conversation: Conversation, answer: ObjectAnswer, config: Value): Read {
  const refused = refusal(conversation, answer, "reading it");
  if (refused) return refused;
  const { provisional } = answer;
  const invalid =
    answer.value.kind === "null"
      ? [providerBug(conversation, "Provider gave no object", "gave no result")]
      : judge(conversation, "Provider gave an unusable object", provisional ? [] : stillUnknown(answer.value), {
          secrets: config,
        });
  if (invalid.length > 0) return { diagnostics: [...answer.diagnostics, ...invalid] };
  return { value: markPaths(answer.value, sensitivePaths(config)), diagnostics: answer.diagnostics, provisional };
}

/** What stands for a result that cannot be had yet: the configuration, with its computed attributes unknown. */
export function placeholderFor({ block }: ResourceSchema, config: Value): Value {
  return markPaths(propose(block, unknownValue(blockType(block)), unmarkDeep(config)), sensitivePaths(config));
}
