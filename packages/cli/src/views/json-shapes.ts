import { formatAddress, formatKey, formatModule, formatResourceName, type InstanceAddress } from "@yuba/addresses";
import type { Action, ActionReason, ResourceChange } from "@yuba/plans";
import type { StoredOutput } from "@yuba/state";
import { typeToJson, valueToJson } from "@yuba/values";

export const ACTIONS: Readonly<Record<Action, string>> = {
  "no-op": "noop",
  create: "create",
  read: "read",
  update: "update",
  delete: "delete",
  forget: "remove",
  "delete-then-create": "replace",
  "create-then-delete": "replace",
  "forget-then-create": "replace",
  open: "open",
};

/** The others are spelled as in the plan. */
const REASONS: Readonly<Partial<Record<ActionReason, string>>> = {
  replace_because_tainted: "tainted",
  replace_because_cannot_update: "cannot_update",
  replace_by_request: "requested",
  replace_by_triggers: "replace_triggered_by",
};

export function resourceJson(address: InstanceAddress): Record<string, unknown> {
  return {
    addr: formatAddress(address),
    module: formatModule(address.module),
    resource: formatResourceName(address) + formatKey(address.key),
    implied_provider: address.type.split("_")[0],
    resource_type: address.type,
    resource_name: address.name,
    resource_key: address.key ?? null,
  };
}

export function changeJson({ address, previousAddress, action, reason, importing, generatedConfig }: ResourceChange): {
  readonly action: string;
  readonly [member: string]: unknown;
} {
  const moved = previousAddress && formatAddress(previousAddress) !== formatAddress(address);
  return {
    resource: resourceJson(address),
    previous_resource: moved ? resourceJson(previousAddress) : undefined,
    action: action !== "no-op" ? ACTIONS[action] : moved ? "move" : importing ? "import" : "noop",
    reason: reason && (REASONS[reason] ?? reason),
    importing: importing && { id: importing.id },
    generated_config: generatedConfig,
  };
}

export function outputJson({ value, sensitive, deprecated }: StoredOutput, reveal: boolean): unknown {
  return {
    sensitive,
    deprecated: deprecated || undefined,
    type: typeToJson(value.type),
    value: reveal || !sensitive ? valueToJson(value, value.type) : undefined,
  };
}
