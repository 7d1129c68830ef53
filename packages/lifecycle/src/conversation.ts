import { shortProviderSource, type InstanceAddress, type ProviderSource } from "@yuba/addresses";
import { errorOf } from "@yuba/diagnostics";
import { blockType, markSensitive, nullWriteOnly } from "@yuba/providers";
import type {
  DeferralReason,
  Identity,
  PrivateData,
  Provider,
  ProviderDiagnostic,
  ResourceSchema,
} from "@yuba/providers";
import { conforms, formatPath, markPaths, markedPaths, nullValue, pathEquals } from "@yuba/values";
import type { MarkedPath, Path, Value } from "@yuba/values";

/** Who is talking to whom, about what. */
export interface Conversation {
  /** Already configured. */
  readonly provider: Provider;
  readonly type: string;
  readonly schema: ResourceSchema;
  /** For messages: the object's address and the provider's name. */
  readonly address: string;
  readonly providerName: string;
  readonly meta?: Value;
  /** Hears of the broken rules that are forgiven in a provider built on the older SDK. */
  readonly log?: (message: string) => void;
}

/** What planning and applying both take from their caller about talking to providers. */
export interface ConversationOptions extends Pick<Conversation, "log"> {
  /** Stands something else in for the provider of one instance, as a test's override does. */
  readonly override?: (address: InstanceAddress, provider: Provider) => Provider;
}

/** The conversation about one resource instance, whose address as text is `name`. */
export function conversationAbout(
  {
    address,
    name,
    source,
  }: { readonly address: InstanceAddress; readonly name: string; readonly source: ProviderSource },
  { provider, schema, meta }: Pick<Conversation, "provider" | "schema" | "meta">,
  { override, log }: ConversationOptions,
): Conversation {
  const providerName = shortProviderSource(source);
  return {
    provider: override?.(address, provider) ?? provider,
    type: address.type,
    schema,
    address: name,
    providerName,
    meta,
    log,
  };
}

/** An object under its provider's present schema, with its sensitive parts marked. */
export interface LiveObject {
  readonly value: Value;
  readonly private?: PrivateData;
  readonly identity?: Identity;
}

/** `value` is absent after an error or a deferral, and where there is no object. */
export interface Outcome<T> {
  readonly value?: T;
  readonly diagnostics: readonly ProviderDiagnostic[];
  readonly deferred?: DeferralReason;
}

/** A rule that an answer broke. It names a place and never a value, which might be a secret. */
export interface Breach {
  readonly path: Path;
  readonly problem: string;
}

export function absent({ schema }: Conversation): Value {
  return nullValue(blockType(schema.block));
}

/** Where a value is sensitive, with no other mark. */
export function sensitivePaths(value: Value): readonly MarkedPath[] {
  if (!value.containsMarks) return [];
  return markedPaths(value).flatMap(({ path, marks }) =>
    marks.includes("sensitive") ? { path, marks: ["sensitive"] as const } : [],
  );
}

/** An answer as it may be kept: nothing write-only in it, and marked where the schema or `like` is sensitive. */
export function keepable({ schema }: Conversation, answer: Value, like?: Value): Value {
  const value = nullWriteOnly(answer, schema.block);
  return markSensitive(like?.containsMarks ? markPaths(value, sensitivePaths(like)) : value, schema.block);
}

export function providerBug(
  { providerName, address }: Conversation,
  summary: string,
  what: string,
): ProviderDiagnostic {
  const advice = "The fault is the provider's, not the configuration's. Try a newer version, and tell its maintainers.";
  return errorOf("provider-reported", summary, `For ${address}, ${providerName} ${what}.\n\n${advice}`);
}

export function wrongType(conversation: Conversation, answer: Value, doing: string): ProviderDiagnostic[] {
  if (answer.kind === "null" || conforms(answer.type, blockType(conversation.schema.block))) return [];
  return [
    providerBug(
      conversation,
      "Provider gave an unusable object",
      `gave an object that does not fit its own schema when ${doing}`,
    ),
  ];
}

/** Errors for broken rules, unless they are forgiven. A path stops where `secrets` is sensitive, as a map's keys may be. */
export function judge(
  conversation: Conversation,
  summary: string,
  breaches: readonly Breach[],
  { forgiven, secrets }: { readonly forgiven?: boolean; readonly secrets: Value },
): ProviderDiagnostic[] {
  if (breaches.length === 0 || (forgiven && !conversation.log)) return [];
  const hidden = sensitivePaths(secrets).map(({ path }) => path);
  const errors = breaches.map(({ path, problem }) => {
    const shown = hidden.find((secret) => pathEquals(secret, path.slice(0, secret.length))) ?? path;
    const place = formatPath(shown).replace(/^\./, "") || "the object";
    return providerBug(conversation, summary, `gave an answer in which ${place} ${problem}`);
  });
  if (!forgiven) return errors;
  for (const { detail } of errors) conversation.log?.(`Forgiven in the older SDK: ${detail.split("\n", 1)[0]}`);
  return [];
}
