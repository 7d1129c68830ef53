import { formatAddress, formatCallAddress, formatModule } from "@yuba/addresses";
import type { Json, JsonObject, Value } from "@yuba/values";
import {
  schemaKey,
  type Action,
  type DeferredChange,
  type Invocation,
  type OutputChange,
  type ResourceChange,
  type Schemas,
} from "../model.js";
import { plannedValue } from "../shown.js";
import { hasMoved } from "../summary.js";
import { list, object } from "./build.js";
import { changeSideJson, pathJson, sensitiveJson, unknownJson } from "./values.js";

const actionsJson = (action: Action): Json => action.split("-then-");
const afterJson = (after: Value): Json | undefined => (after.kind === "unknown" ? undefined : changeSideJson(after));

export function resourceChangeJson(change: ResourceChange, schemas: Schemas): Json {
  const { address, before, importing } = change;
  const after = plannedValue(change, schemas.get(schemaKey(change.provider.source, address)));
  return object({
    address: formatAddress(address),
    previous_address: hasMoved(change) ? formatAddress(change.previousAddress!) : undefined,
    module_address: formatModule(address.module) || undefined,
    mode: address.mode,
    type: address.type,
    name: address.name,
    index: address.key,
    provider_name: change.provider.source,
    deposed: change.deposed,
    change: object({
      actions: actionsJson(change.action),
      before: changeSideJson(before),
      after: afterJson(after),
      after_unknown: after.whollyKnown ? new Map() : unknownJson(after),
      before_sensitive: sensitiveJson(before),
      after_sensitive: sensitiveJson(after),
      replace_paths: list(change.replacePaths, pathJson),
      importing:
        importing &&
        object({ id: importing.id || undefined, identity: importing.identity && changeSideJson(importing.identity) }),
      generated_config: change.generatedConfig || undefined,
    }),
    action_reason: change.reason,
  });
}

/** An event as the JSON outputs spell it: `BeforeCreate`. */
export function eventToJson(event: NonNullable<Invocation["trigger"]>["event"]): string {
  return event.replace(/(?:^|_)(.)/g, (_, first: string) => first.toUpperCase());
}

export function invocationJson({ action, provider, config, trigger }: Invocation): Json {
  return object({
    address: formatCallAddress(action),
    type: action.type,
    name: action.name,
    config_values: changeSideJson(config),
    config_sensitive: sensitiveJson(config),
    config_unknown: unknownJson(config),
    provider_name: provider.source,
    lifecycle_action_trigger:
      trigger &&
      object({
        triggering_resource_address: formatAddress(trigger.resource),
        action_trigger_event: eventToJson(trigger.event),
        action_trigger_block_index: trigger.block,
        actions_list_index: trigger.index,
      }),
    invoke_action_trigger: trigger ? undefined : new Map(),
  });
}

export function outputChangeJson({ action, before, after, sensitive }: OutputChange): Json {
  return object({
    actions: [action],
    before: changeSideJson(before),
    after: afterJson(after),
    after_unknown: !after.whollyKnown && unknownJson(after),
    before_sensitive: sensitive,
    after_sensitive: sensitive,
  });
}

/** Nothing has been planned for a deferred resource, so its change has no action and is wholly unknown. */
export function deferredChangeJson({ address, mode, type, name, provider, reason }: DeferredChange): JsonObject {
  const own = address.lastIndexOf(`.${mode === "managed" ? "" : `${mode}.`}${type}.${name}`);
  return object({
    reason,
    resource_change: object({
      address,
      module_address: address.startsWith("module.") && own > 0 ? address.slice(0, own) : undefined,
      mode,
      type,
      name,
      provider_name: provider,
      change: object({ actions: [], after_unknown: true }),
    }),
  });
}
