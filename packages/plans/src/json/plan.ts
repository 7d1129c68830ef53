import { formatAddress, type ProviderSource } from "@yuba/addresses";
import type { Configuration } from "@yuba/config";
import { LANGUAGE_VERSION } from "@yuba/diagnostics";
import type { ProviderSchema } from "@yuba/providers";
import { typeToJson, type Json, type Value } from "@yuba/values";
import { schemaKey, type OutputChange, type Plan, type ResourceChange } from "../model.js";
import { asConfigured } from "../shown.js";
import { isDroppedRead, reportedDrift } from "../summary.js";
import { list, object, sortedBy, table } from "./build.js";
import { deferredChangeJson, invocationJson, outputChangeJson, resourceChangeJson } from "./changes.js";
import { checksJson } from "./checks.js";
import { configurationToJson } from "./configuration.js";
import { instanceMembers, moduleTreeJson } from "./modules.js";
import { isEmptyState, stateToJson } from "./state.js";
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
export function planToJson(plan: Plan, { configuration, providerSchemas = new Map() }: PlanJsonOptions = {}): Json {
  const outputs = plan.outputs.map((output) => [output.name, output] as const);
  const changeJson = (change: ResourceChange): Json => resourceChangeJson(change, plan.schemas);
  return object({
    format_version: FORMAT_VERSION,
    terraform_version: LANGUAGE_VERSION,
    variables: table(variablesOf(plan, configuration), (value) => object({ value: contentJson(value) })),
    planned_values: object({
      outputs: table(
        outputs.filter(([, { action }]) => action !== "delete"),
        plannedOutputJson,
      ),
      root_module: plannedResourcesJson(plan),
    }),
    resource_drift: list(reportedDrift(plan), changeJson),
    resource_changes: list(
      plan.changes.filter((change) => !isDroppedRead(change)),
      changeJson,
    ),
    deferred_changes: list(plan.deferred, deferredChangeJson),
    action_invocations: list(plan.invocations ?? [], invocationJson),
    in_doubt: list(plan.inDoubt ?? [], formatAddress),
    output_changes: table(outputs, outputChangeJson),
    prior_state: isEmptyState(plan.priorState) ? undefined : stateToJson(plan.priorState, plan.schemas),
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

function plannedResourcesJson({ changes, schemas }: Plan): Json {
  const remaining = changes.filter(({ action, deposed }) => action !== "delete" && deposed === undefined);
  const resourceJson = ({ address, provider }: ResourceChange, after: Value): Json =>
    object({
      ...instanceMembers(address, provider),
      schema_version: schemas.get(schemaKey(provider.source, address))?.version ?? 0,
      values: attributesJson(after),
      sensitive_values: sensitiveJson(after),
    });
  const sorted = sortedBy(remaining, ({ address }) => formatAddress(address));
  return moduleTreeJson(sorted.map((change) => [change.address.module, resourceJson(change, asConfigured(change))]));
}
