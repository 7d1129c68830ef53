import { hasErrors } from "@yuba/diagnostics";
import { attributeAt, type PrivateData, type ProviderDiagnostic } from "@yuba/providers";
import { formatPath, nullValue, pathEquals, unmarkDeep, valueAt, type Path, type Value } from "@yuba/values";
import { absent, judge, keepable, providerBug, sensitivePaths } from "./conversation.js";
import type { Conversation, LiveObject, Outcome } from "./conversation.js";
import { asConfiguration, keepIgnored, type IgnoreChanges } from "./ignore.js";
import { planBreaches } from "./plan-rules.js";
import { propose } from "./propose.js";
import { refusal } from "./refresh.js";
import { isEqual, resultBreaches } from "./result-rules.js";

/** What `planObject` asks about. */
export interface PlanRequest {
  /** Absent to plan a new object. */
  readonly prior?: LiveObject;
  readonly config: Value;
  readonly ignoreChanges?: IgnoreChanges;
  /** Replace the object even if it could be updated or left alone. */
  readonly replace?: boolean;
  /** The provider has already accepted this very configuration. */
  readonly validated?: boolean;
}

/** An object as it will be, and what it takes to get there. */
export interface PlannedObject extends LiveObject {
  readonly action: "no-op" | "create" | "update" | "replace";
  /** The attributes whose change the provider cannot make in place. */
  readonly replacePaths: readonly Path[];
}

/** Asks the provider what a configuration would do to an object, and checks the answer. */
export async function planObject(conversation: Conversation, request: PlanRequest): Promise<Outcome<PlannedObject>> {
  const { provider, type, schema } = conversation;
  const { prior, config } = request;
  const diagnostics: ProviderDiagnostic[] = [];
  if (!request.validated) {
    diagnostics.push(
      ...(await provider.validateResource({ mode: "managed", type, config: unmarkDeep(config) })).diagnostics,
    );
    if (hasErrors(diagnostics)) return { diagnostics };
  }

  const ignored = prior ? (request.ignoreChanges ?? []) : [];
  const wanted = !prior
    ? config
    : ignored === "all"
      ? asConfiguration(schema.block, prior.value)
      : keepIgnored(prior.value, config, ignored);
  const first = await ask(conversation, prior ?? { value: absent(conversation) }, wanted, ignored);
  diagnostics.push(...first.diagnostics);
  if (!first.value) return { diagnostics, deferred: first.deferred };
  const { requiresReplace, value: next, private: notes, identity } = first.value;
  if (!prior)
    return { value: { value: next, private: notes, identity, action: "create", replacePaths: [] }, diagnostics };

  const [before, after] = [unmarkDeep(prior.value), unmarkDeep(next)];
  const replacePaths = changedAmong(conversation, requiresReplace, before, after, diagnostics);
  if (hasErrors(diagnostics)) return { diagnostics };
  if (!request.replace && replacePaths.length === 0) {
    const unchanged = isEqual(before, after) && sameSensitivity(prior.value, next);
    // Most objects of a plan are unchanged, and one copy of each is enough.
    const value = unchanged && !next.containsMarks ? prior.value : next;
    return {
      value: { value, private: notes, identity, action: unchanged ? "no-op" : "update", replacePaths },
      diagnostics,
    };
  }

  // The new object owes nothing to the old one, so it is planned afresh and nothing is ignored.
  const second = await ask(conversation, { value: absent(conversation), private: notes }, config, []);
  if (!second.value) return { diagnostics: [...diagnostics, ...second.diagnostics], deferred: second.deferred };
  return {
    value: {
      value: second.value.value,
      private: second.value.private,
      identity: second.value.identity,
      action: "replace",
      replacePaths,
    },
    diagnostics,
  };
}

async function ask(
  conversation: Conversation,
  { value: markedPrior, private: privateData, identity }: LiveObject,
  markedConfig: Value,
  ignored: IgnoreChanges,
): Promise<Outcome<LiveObject & { readonly requiresReplace: readonly Path[] }>> {
  const { provider, type, schema, meta } = conversation;
  const [prior, config] = [unmarkDeep(markedPrior), unmarkDeep(markedConfig)];
  const answer = await provider.plan({
    type,
    prior,
    config,
    next: propose(schema.block, prior, config),
    private: privateData,
    identity,
    meta,
  });
  const refused = refusal(conversation, answer, "planning it");
  if (refused) return refused;

  const forgiven = answer.legacyTypeSystem && answer.value.kind === "object";
  const breaches = forgiven && !conversation.log ? [] : planBreaches(schema.block, prior, config, answer.value);
  const invalid = judge(conversation, "Provider produced invalid plan", breaches, { forgiven, secrets: markedConfig });
  if (invalid.length > 0) return { diagnostics: [...answer.diagnostics, ...invalid] };
  // The older SDK plans changes to attributes even when their configuration did not change.
  const next = !forgiven ? answer.value : ignored === "all" ? prior : keepIgnored(prior, answer.value, ignored);
  const value = keepable(conversation, next, markedConfig);
  return {
    value: { value, private: answer.private, identity: answer.identity, requiresReplace: answer.requiresReplace ?? [] },
    diagnostics: answer.diagnostics,
  };
}

/** Providers name attributes that force a replacement whether or not they changed. */
function changedAmong(
  conversation: Conversation,
  paths: readonly Path[],
  prior: Value,
  planned: Value,
  diagnostics: ProviderDiagnostic[],
): Path[] {
  const distinct = paths.filter((path, at) => paths.findIndex((other) => pathEquals(other, path)) === at);
  return distinct.filter((path) => {
    const [before, after] = [reach(prior, path), reach(planned, path)];
    if (!before && !after) {
      const what = `asked for a replacement because of ${formatPath(path)}, which does not exist`;
      diagnostics.push(providerBug(conversation, "Provider produced invalid plan", what));
    }
    // A write-only attribute is null on both sides, so the provider's word is all there is.
    return (
      !isEqual(before ?? nullValue(), after ?? nullValue()) || attributeAt(conversation.schema.block, path)?.writeOnly
    );
  });
}

/** Like `valueAt`, but a path into an unknown value leads to that value. */
function reach(value: Value, path: Path): Value | undefined {
  for (let length = path.length; length >= 0; length--) {
    const found = valueAt(value, path.slice(0, length));
    if (found) return length === path.length || found.kind === "unknown" ? found : undefined;
  }
  return undefined;
}

export function sameSensitivity(a: Value, b: Value): boolean {
  if (!a.containsMarks && !b.containsMarks) return true;
  const [first, second] = [sensitivePaths(a), sensitivePaths(b)];
  return first.length === second.length && first.every(({ path }, at) => pathEquals(path, second[at]!.path));
}

/** Gives a provider that wants it the chance to object to a delete. The value is the private data to delete with. */
export async function planDelete(
  conversation: Conversation,
  prior: LiveObject,
): Promise<Outcome<{ readonly private?: PrivateData }>> {
  const { provider, type, meta } = conversation;
  if (!(await provider.schema()).plansDestroy) return { value: { private: prior.private }, diagnostics: [] };
  const nothing = absent(conversation);
  const answer = await provider.plan({
    type,
    prior: unmarkDeep(prior.value),
    config: nothing,
    next: nothing,
    private: prior.private,
    identity: prior.identity,
    meta,
  });
  const { diagnostics, deferred } = answer;
  if (hasErrors(diagnostics) || deferred) return { diagnostics, deferred };
  if (answer.value.kind === "null") return { value: { private: answer.private }, diagnostics };
  return {
    diagnostics: [
      ...diagnostics,
      providerBug(
        conversation,
        "Provider produced invalid plan",
        "planned an object where it was asked to plan a delete",
      ),
    ],
  };
}

/** The plan made while applying, with every value known, must be one that the approved plan allowed for. */
export function checkFinalPlan(
  conversation: Conversation,
  approved: { readonly action: "create" | "update"; readonly value: Value },
  final: PlannedObject,
): ProviderDiagnostic[] {
  const summary = "Provider produced inconsistent final plan";
  if (final.action !== approved.action && final.action !== "no-op") {
    return [
      providerBug(conversation, summary, `first planned to ${approved.action} it, and now plans to ${final.action} it`),
    ];
  }
  const breaches = resultBreaches(conversation.schema.block, unmarkDeep(approved.value), unmarkDeep(final.value));
  return judge(conversation, summary, breaches, { secrets: final.value });
}
