import { formatKey, formatModule, inModule, type InstanceAddress } from "./resource.js";

/** One instance of an `action` or a `list` block. Each is a call to a provider that leaves nothing in the state. */
export interface CallAddress extends Omit<InstanceAddress, "mode"> {
  readonly kind: "action" | "list";
}

/** `action.type.name` or `list.type.name`. */
export function formatCallName({ kind, type, name }: Pick<CallAddress, "kind" | "type" | "name">): string {
  return `${kind}.${type}.${name}`;
}

/** `module.a[0].action.type.name["key"]`. */
export function formatCallAddress(address: CallAddress): string {
  return inModule(formatModule(address.module), formatCallName(address) + formatKey(address.key));
}
