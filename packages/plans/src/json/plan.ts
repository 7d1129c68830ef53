import { formatAddress, type ProviderSource } from "@yuba/addresses";
import type { Configuration } from "@yuba/config";
import { atOnce, mapInSteps, type Steps } from "@yuba/dag";
import { LANGUAGE_VERSION } from "@yuba/diagnostics";
import type { ProviderSchema } from "@yuba/providers";
import { stringifyJson, typeToJson, type Json, type Value } from "@yuba/values";
import { schemaKey, type OutputChange, type Plan, type ResourceChange } from "../model.js";
import { asConfigured } from "../shown.js";
import { isDroppedRead, reportedDrift } from "../summary.js";
import { asData, asText, list, object, sortedBy, table, type Finish } from "./build.js";
import { deferredChangeJson, invocationJson, outputChangeJson, resourceChangeJson } from "./changes.js";
import { checksJson } from "./checks.js";
import { configurationToJson } from "./configuration.js";
import { instanceMembers, moduleTreeJson } from "./modules.js";
import { isEmptyState, stateDocument } from "./state.js";
import { attributesJson, contentJson, pathJson, sensitiveJson } from "./values.js";

const FORMAT_VERSION = "1.2";

/** What a plan's JSON holds beside the plan itself. */
export interface PlanJsonOptions {
  /** Without it the document has no `configuration`. */
  readonly configuration?: Configuration | undefined;
  /** For the configuration's expressions. A block whose schema is missing lists only its arguments. */
  readonly providerSchemas?: ReadonlyMap<ProviderSource, ProviderSchema> | undefined;
}

/** What `show -json` prints for a plan. Sensitive values are in it, and are flagged. */
export function planToJson(plan: Plan, options: PlanJsonOptions = {}): Json {
  return atOnce(planDocument(plan, options, asData));
}

/** The text of `planToJson`, for `paced`, from `@yuba/dag`. */
export function* planJsonInSteps(plan: Plan, options: PlanJsonOptions = {}): Steps<string> {
  return stringifyJson(yield* planDocument(plan, options, asText));
}

function* planDocument(
  plan: Plan,
  { configuration, providerSchemas = new Map() }: PlanJsonOptions,
  finish: Finish,
): Steps<Json> {
  const outputs = plan.outputs.map((output) => [output.name, output] as const);
  const changeJson = (change: ResourceChange): Json => finish(resourceChangeJson(change, plan.schemas));
  const drift = yield* mapInSteps(reportedDrift(plan), changeJson);
  const changes = yield* mapInSteps(
    plan.changes.filter((change) => !isDroppedRead(change)),
    changeJson,
  );
  return object({
    format_version: FORMAT_VERSION,
    terraform_version: LANGUAGE_VERSION,
    variables: table(variablesOf(plan, configuration), (value) => object({ value: contentJson(value) })),
    planned_values: object({
      outputs: table(
        outputs.filter(([, { action }]) => action !== "delete"),
        plannedOutputJson,
      ),
      root_module: yield* plannedResourcesJson(plan, finish),
    }),
    resource_drift: list(drift, asData),
    resource_changes: list(changes, asData),
    deferred_changes: list(plan.deferred, deferredChangeJson),
    action_invocations: list(plan.invocations ?? [], invocationJson),
    in_doubt: list(plan.inDoubt ?? [], formatAddress),
    output_changes: table(outputs, outputChangeJson),
    prior_state: isEmptyState(plan.priorState)
      ? undefined
      : yield* stateDocument(plan.priorState, plan.schemas, finish),
    configuration: configuration && configurationToJson(configuration, providerSchemas),
    relevant_attributes: list(
      sortedBy(plan.relevantAttributes, ({ address }) => formatAddress(address)),
      ({ address, path }) => object({ resource: formatAddress(address), attribute: pathJson(path) }),
    ),
    checks: checksJson(plan.checks),
    timestamp: plan.timestamp,
    errored: plan.errored,
  });
}

function variablesOf(plan: Plan, configuration: Configuration | undefined): ReadonlyMap<string, Value> {
  const values = new Map(plan.variables);
  for (const [name, variable] of configuration?.module.variables ?? []) {
    if (variable.default && !values.has(name)) values.set(name, variable.default);
  }
  return values;
}

function plannedOutputJson({ action, before, after, sensitive }: OutputChange): Json {
  // A null that stays null has no type, since no state holds it.
  const value = action === "no-op" ? before : after;
  return object({ sensitive, ...(value.whollyKnown && { type: typeToJson(value.type), value: contentJson(value) }) });
}

function* plannedResourcesJson({ changes, schemas }: Plan, finish: Finish): Steps<Json> {
  const remaining = changes.filter(({ action, deposed }) => action !== "delete" && deposed === undefined);
  const resourceJson = ({ address, provider }: ResourceChange, after: Value): Json =>
    object({
      ...instanceMembers(address, provider),
      schema_version: schemas.get(schemaKey(provider.source, address))?.version ?? 0,
      values: attributesJson(after),
      sensitive_values: sensitiveJson(after),
    });
  const sorted = sortedBy(remaining, ({ address }) => formatAddress(address));
  return moduleTreeJson(
    yield* mapInSteps(
      sorted,
      (change) => [change.address.module, finish(resourceJson(change, asConfigured(change)))] as const,
    ),
  );
}
