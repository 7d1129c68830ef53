import { PHRASES, hasErrors } from "@yuba/diagnostics";
import type { PrivateData } from "@yuba/providers";
import { unknownAsNull, unmarkDeep, walk, type Value } from "@yuba/values";
import { absent, judge, keepable, providerBug, wrongType } from "./conversation.js";
import type { Breach, Conversation, LiveObject, Outcome } from "./conversation.js";
import { sameSensitivity } from "./plan.js";
import { isEqual, resultBreaches } from "./result-rules.js";

const INVALID_RESULT = "Provider gave an unusable result";

/**
 * Creates or updates an object. A value beside errors is a real object all the same, and must be recorded.
 * With no value, nothing is known to have changed; `unanswered` says that the provider did not deny it either.
 */
export async function applyObject(
  conversation: Conversation,
  { prior, config, planned }: { readonly prior?: LiveObject; readonly config: Value; readonly planned: LiveObject },
): Promise<Outcome<LiveObject> & { readonly unanswered?: boolean }> {
  const { provider, type, schema, meta } = conversation;
  const [before, next] = [unmarkDeep(prior?.value ?? absent(conversation)), unmarkDeep(planned.value)];
  // Sensitivity is nothing that the provider knows of.
  if (prior && isEqual(before, next) && !sameSensitivity(prior.value, planned.value)) {
    return { value: { ...prior, value: planned.value }, diagnostics: [] };
  }

  const answer = await provider.apply({
    type,
    prior: before,
    config: unmarkDeep(config),
    next,
    private: planned.private,
    identity: planned.identity,
    meta,
  });
  const unusable = wrongType(conversation, answer.value, "applying it");
  const diagnostics = [...answer.diagnostics, ...unusable];
  if (unusable.length > 0 || answer.value.kind !== "object") {
    const vanished = providerBug(conversation, PHRASES.inconsistentResult, "reported success but gave no object");
    const refused = answer.diagnostics.some(({ severity, code }) => severity === "error" && code !== "provider-failed");
    const unanswered = !refused || unusable.length > 0;
    return { diagnostics: hasErrors(diagnostics) ? diagnostics : [...diagnostics, vanished], unanswered };
  }

  const secrets = planned.value;
  diagnostics.push(...judge(conversation, INVALID_RESULT, stillUnknown(answer.value), { secrets }));
  const value = keepable(conversation, unknownAsNull(answer.value), secrets);
  const forgiven = answer.legacyTypeSystem;
  if (!hasErrors(diagnostics) && (!forgiven || conversation.log)) {
    const breaches = resultBreaches(schema.block, next, unmarkDeep(value));
    diagnostics.push(...judge(conversation, PHRASES.inconsistentResult, breaches, { forgiven, secrets }));
  }
  return { value: { value, private: answer.private, identity: answer.identity }, diagnostics };
}

/** With no error, the object is gone. After one, a value is what the provider says is left of it. */
export async function deleteObject(
  conversation: Conversation,
  prior: LiveObject,
  plannedPrivate: PrivateData = prior.private,
): Promise<Outcome<LiveObject>> {
  const { provider, type, meta } = conversation;
  const nothing = absent(conversation);
  const answer = await provider.apply({
    type,
    prior: unmarkDeep(prior.value),
    config: nothing,
    next: nothing,
    private: plannedPrivate,
    identity: prior.identity,
    meta,
  });
  if (answer.value.kind === "null") return { diagnostics: answer.diagnostics };
  const unusable = wrongType(conversation, answer.value, "deleting it");
  const diagnostics = [...answer.diagnostics, ...unusable];
  if (!hasErrors(diagnostics))
    diagnostics.push(providerBug(conversation, INVALID_RESULT, "reported a delete but still gave an object"));
  if (unusable.length > 0 || answer.value.kind !== "object") return { diagnostics };
  return {
    value: {
      value: keepable(conversation, unknownAsNull(answer.value), prior.value),
      private: answer.private,
      identity: answer.identity,
    },
    diagnostics,
  };
}

export function stillUnknown(value: Value): Breach[] {
  const breaches: Breach[] = [];
  walk(value, (part, path) => {
    if (part.kind === "unknown") breaches.push({ path, problem: "is still unknown" });
    return !part.whollyKnown;
  });
  return breaches;
}
