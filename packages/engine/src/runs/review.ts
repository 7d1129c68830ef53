// A plan as plain data for a reviewer. It hides what the plan's text hides.
import { formatAddress, formatCallAddress, type ProviderSource, type ResourceMode } from "@yuba/addresses";
import { markCopiedSecrets } from "@yuba/builtin";
import { breathe } from "@yuba/dag";
import { hasMoved, plannedValue, reportedDrift, schemaKey, summarizePlan } from "@yuba/plans";
import type { Action, ActionReason, Invocation, OutputChange, Plan, PlanSummary, ResourceChange } from "@yuba/plans";
import type { State } from "@yuba/state";
import { compareStrings, containsMark, formatNumber, hasMark, isMapping, isSequence } from "@yuba/values";
import { formatPath, nullValue, numberValue, stringValue, type Path, type Value } from "@yuba/values";

/** A value as JSON holds it. A number that a double cannot spell is a string of its digits. */
export type ReviewValue =
  null | boolean | number | string | readonly ReviewValue[] | { readonly [key: string]: ReviewValue };

/** A value before and after. Null stands for none. */
export interface ValueReview {
  /** It is a secret on either side, so neither is given. */
  readonly sensitive: boolean;
  /** Some or all of `after` is not known until apply, and is null there. */
  readonly unknown: boolean;
  readonly before?: ReviewValue;
  readonly after?: ReviewValue;
}

/** One place in an object that changes. A set and a sensitive collection each count as one place. */
export interface AttributeReview extends ValueReview {
  /** Such as `tags["team"]` or `disk[0].size`. */
  readonly path: string;
  readonly forcesReplacement: boolean;
}

/** What becomes of one object. */
export interface ChangeReview {
  readonly address: string;
  /** Present if it moves. */
  readonly previousAddress?: string;
  /** The key of an object that a replacement left behind. */
  readonly deposed?: string;
  readonly mode: ResourceMode;
  readonly type: string;
  readonly provider: ProviderSource;
  readonly action: Action;
  readonly reason?: ActionReason;
  readonly importing: boolean;
  readonly attributes: readonly AttributeReview[];
}

/** What becomes of one root output. */
export interface OutputReview extends ValueReview {
  readonly name: string;
  readonly action: OutputChange["action"];
}

/** One run of an `action` block. */
export interface InvocationReview {
  readonly address: string;
  /** The instance whose change calls for it, and when. */
  readonly trigger?: { readonly resource: string; readonly event: NonNullable<Invocation["trigger"]>["event"] };
  /** Its configuration, as if newly made. */
  readonly attributes: readonly AttributeReview[];
}

/** What a plan would do, as data that holds no secret and survives `JSON.stringify`. */
export interface Review {
  readonly summary: PlanSummary;
  /** Without the objects to which nothing happens. */
  readonly changes: readonly ChangeReview[];
  /** What has changed outside since the previous run. */
  readonly drift: readonly ChangeReview[];
  readonly invocations: readonly InvocationReview[];
  /** Every root output, changed or not. */
  readonly outputs: readonly OutputReview[];
  readonly deferred: Plan["deferred"];
  /** The addresses at which an object may exist that no state records. */
  readonly inDoubt: readonly string[];
  /** Planning failed part of the way, so this is not all, and it cannot be applied. */
  readonly errored: boolean;
}

/** A root output as it may be shown: a sensitive one has no value. */
export type RedactedOutput = { readonly sensitive: true } | { readonly sensitive: false; readonly value: ReviewValue };

export function redactOutputs({ outputs }: State): Record<string, RedactedOutput> {
  return Object.fromEntries(
    Array.from(outputs, ([name, { value, sensitive }]): [string, RedactedOutput] => [
      name,
      sensitive ? { sensitive: true } : { sensitive: false, value: dataOf(value) },
    ]),
  );
}

/** The plan's `hidden` paths must be marked already. */
export async function reviewOf(plan: Plan): Promise<Review> {
  const reviewAll = async (changes: readonly ResourceChange[]): Promise<ChangeReview[]> => {
    const reviews: ChangeReview[] = [];
    for (const change of changes.filter(isNews)) {
      reviews.push(reviewChange(change, plan));
      await breathe();
    }
    return reviews;
  };
  return {
    summary: summarizePlan(plan),
    changes: await reviewAll(plan.changes),
    drift: await reviewAll(reportedDrift(plan)),
    invocations: plan.invocations?.map(reviewInvocation) ?? [],
    outputs: plan.outputs.map(({ name, action, before, after, sensitive }) => ({
      name,
      action,
      ...reviewValue(before, after, sensitive),
    })),
    deferred: plan.deferred,
    inDoubt: plan.inDoubt?.map(formatAddress) ?? [],
    errored: plan.errored,
  };
}

function isNews(change: ResourceChange): boolean {
  const { address, action, importing } = change;
  if (address.mode === "ephemeral" || (address.mode === "data" && action === "delete")) return false;
  return action !== "no-op" || importing !== undefined || hasMoved(change);
}

function reviewChange(change: ResourceChange, { schemas }: Plan): ChangeReview {
  const { address, deposed, provider, action, reason, importing } = change;
  const schema = schemas.get(schemaKey(provider.source, address));
  // A forgotten object stays as it is.
  const versions = [change.before, action === "forget" ? change.before : plannedValue(change, schema)];
  const [before, after] = versions.map((one) => markCopiedSecrets(address.type, one, versions));
  return {
    address: formatAddress(address),
    ...(hasMoved(change) && { previousAddress: formatAddress(change.previousAddress!) }),
    ...(deposed !== undefined && { deposed }),
    mode: address.mode,
    type: address.type,
    provider: provider.source,
    action,
    ...(reason && { reason }),
    importing: importing !== undefined,
    attributes: reviewAttributes(before!, after!, change.replacePaths),
  };
}

function reviewInvocation({ action, trigger, config }: Invocation): InvocationReview {
  return {
    address: formatCallAddress(action),
    ...(trigger && { trigger: { resource: formatAddress(trigger.resource), event: trigger.event } }),
    attributes: reviewAttributes(NONE, config, []),
  };
}

function reviewAttributes(before: Value, after: Value, replacePaths: readonly Path[]): AttributeReview[] {
  const forcing = replacePaths.map(keyOf);
  const forces = (place: string): boolean => forcing.some((one) => one.startsWith(place) || place.startsWith(one));
  return differences(before, after, []).map(({ path, ...sides }) => ({
    path: formatPath(path).slice(1),
    ...sides,
    forcesReplacement: forces(keyOf(path)),
  }));
}

/** A provider may spell an attribute as an index. The key of a path starts with the keys of those that lead to it. */
function keyOf(path: Path): string {
  return path.map((step) => `${JSON.stringify(step.kind === "attribute" ? step.name : dataOf(step.key))},`).join("");
}

const NONE = nullValue();

function differences(before: Value, after: Value, path: Path): (ValueReview & { readonly path: Path })[] {
  const inner = membersOf(before, after)?.flatMap(([step, was, now]) => differences(was, now, [...path, step]));
  if (inner && (inner.length > 0 || (before.kind === "null") === (after.kind === "null"))) return inner;
  const bothUnset = before.kind === "null" && after.kind === "null";
  const same =
    after.whollyKnown &&
    holdsSecret(before) === holdsSecret(after) &&
    JSON.stringify(dataOf(before)) === JSON.stringify(dataOf(after));
  return same || bothUnset ? [] : [{ path, ...reviewValue(before, after) }];
}

/** The parts of two values side by side, if they can be told apart without showing a secret's keys or length. */
function membersOf(before: Value, after: Value): (readonly [Path[number], Value, Value])[] | undefined {
  if ([before, after].some((one) => hasMark(one, "sensitive") || hasMark(one, "ephemeral"))) return undefined;
  const present = [before, after].filter(({ kind }) => kind !== "null");
  if (present.length === 0) return undefined;
  if (present.every(isMapping)) {
    const at = (side: Value, key: string): Value => (isMapping(side) && side.entries.get(key)) || NONE;
    const keys = [...new Set(present.flatMap(({ entries }) => [...entries.keys()]))].sort(compareStrings);
    return keys.map((name) => [
      present[0]!.kind === "object" ? { kind: "attribute", name } : { kind: "index", key: stringValue(name) },
      at(before, name),
      at(after, name),
    ]);
  }
  if (!present.every(isSequence) || present.some(({ kind }) => kind === "set")) return undefined;
  const at = (side: Value, index: number): Value => (isSequence(side) && side.items[index]) || NONE;
  return Array.from({ length: Math.max(...present.map(({ items }) => items.length)) }, (_, index) => [
    { kind: "index", key: numberValue(index) },
    at(before, index),
    at(after, index),
  ]);
}

const holdsSecret = (value: Value): boolean => containsMark(value, "sensitive") || containsMark(value, "ephemeral");

function reviewValue(before: Value, after: Value, declaredSensitive = false): ValueReview {
  const sensitive = declaredSensitive || holdsSecret(before) || holdsSecret(after);
  return {
    sensitive,
    unknown: !after.whollyKnown,
    ...(!sensitive && { before: dataOf(before), after: dataOf(after) }),
  };
}

function dataOf(value: Value): ReviewValue {
  if (isSequence(value)) return value.items.map(dataOf);
  if (isMapping(value)) return Object.fromEntries(Array.from(value.entries, ([key, item]) => [key, dataOf(item)]));
  if (value.kind === "null" || value.kind === "unknown") return null;
  if (value.kind !== "number") return value.value;
  const digits = formatNumber(value.value);
  return String(Number(digits)) === digits ? Number(digits) : digits;
}
