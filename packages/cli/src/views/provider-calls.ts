// What actions and lists report, for a person and as `-json` messages.
import { formatAddress, formatCallAddress, formatModule, type CallAddress } from "@yuba/addresses";
import type { Listing } from "@yuba/engine";
import { eventToJson, type Invocation } from "@yuba/plans";
import { hasMark, isMapping, isSequence, stringifyJson, valueToJson, type Json, type Value } from "@yuba/values";
import { resourceJson } from "./json-shapes.js";
import type { ActionEvent } from "./view.js";
import { printable } from "./wording.js";

/** A `-json` message's type, its text and its other members. */
export type Message = readonly [type: string, text: string, members: object];

const STAGES = {
  start: ["action_start", "Action started"],
  output: ["action_progress", "Action"],
  complete: ["action_complete", "Action complete"],
  failed: ["action_errored", "Action failed"],
} as const;

export function actionLines({ stage, action, trigger, message = "" }: ActionEvent): string[] {
  const name = formatCallAddress(action);
  if (stage !== "output")
    return [`${STAGES[stage][1]}: ${name} (triggered by ${trigger ? formatAddress(trigger.resource) : "-invoke"})`];
  return message.split(/\r?\n/).flatMap((line) => (line.trim() ? `${name}: ${printable(line)}` : []));
}

function actionJson(address: CallAddress): object {
  return {
    addr: formatCallAddress(address),
    module: formatModule(address.module),
    action: formatCallAddress({ ...address, module: [] }),
    implied_provider: address.type.split("_")[0],
    action_type: address.type,
    action_name: address.name,
    action_key: address.key ?? null,
  };
}

export function actionMessage(event: ActionEvent): Message {
  const { stage, action, trigger, message } = event;
  const lifecycle = trigger && {
    resource: resourceJson(trigger.resource),
    trigger_index: trigger.block,
    actions_index: trigger.index,
    trigger_event: eventToJson(trigger.event),
  };
  const hook = { action: actionJson(action), message, ...(lifecycle ? { lifecycle } : { invoke: {} }) };
  return [STAGES[stage][0], actionLines(event).join("\n"), { hook }];
}

export function invocationMessage({ action, trigger }: Invocation): Message {
  const lifecycle = trigger && {
    triggering_resource: resourceJson(trigger.resource),
    triggering_event: eventToJson(trigger.event),
    action_trigger_block_index: trigger.block,
    actions_list_index: trigger.index,
  };
  const invocation = {
    action_addr: actionJson(action),
    ...(lifecycle ? { lifecycle_trigger: lifecycle } : { action_trigger: {} }),
  };
  return ["planned_action_invocation", `${formatCallAddress(action)}: Plan to invoke`, { invocation }];
}

export function listingLines({ address, objects }: Listing): string[] {
  const name = formatCallAddress(address);
  if (objects.length === 0) return [`${name}: Nothing found`];
  const partText = (part: Value): string => (part.kind === "string" ? part.value : stringifyJson(shownJson(part)));
  return objects.map(({ identity: { value }, displayName, managedAs }) => {
    const parts = isMapping(value) ? Array.from(value.entries, ([key, part]) => `${key}=${partText(part)}`) : [];
    return printable([name, parts.join(","), displayName, ...(managedAs ? [`(is ${managedAs})`] : [])].join("   "));
  });
}

export function listingMessages({ address: list, objects }: Listing): Message[] {
  const address = formatCallAddress(list);
  const about = { address, resource_type: list.type };
  const found = objects.map(({ identity, displayName, value, managedAs, generated }): Message => {
    const members = {
      ...about,
      display_name: displayName,
      identity: shownJson(identity.value),
      identity_version: identity.version,
      resource_object: value && shownJson(value),
      managed_as: managedAs,
      config: generated?.resource,
      import_config: generated?.import,
    };
    return ["list_resource_found", `${address}: Found ${printable(displayName)}`, { list_resource_found: members }];
  });
  return [
    ["list_start", `${address}: Listing`, { list_start: about }],
    ...found,
    ["list_complete", `${address}: ${objects.length} found`, { list_complete: { ...about, total: objects.length } }],
  ];
}

/** With null for whatever is sensitive. */
function shownJson(value: Value): Json {
  if (hasMark(value, "sensitive")) return null;
  if (isMapping(value)) return new Map(Array.from(value.entries, ([key, item]) => [key, shownJson(item)]));
  return isSequence(value) ? value.items.map(shownJson) : valueToJson(value, value.type);
}
