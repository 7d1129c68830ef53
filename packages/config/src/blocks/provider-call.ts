import { formatCallName } from "@yuba/addresses";
import { asKeyword, asTraversal, bodyContent, emptyBody, literalExpression } from "@yuba/hcl";
import type { Block, Expression } from "@yuba/hcl";
import type { ActionTrigger, ProviderCall, TriggerEvent } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { impliedReference, readProviderReference, splitComputedKey } from "./provider-reference.js";
import { nameLabel, schema, soleBlock, type Reading } from "./reading.js";
import { readRepetition } from "./repetition.js";
import { nativeExpression, staticList } from "./static.js";

export type ProviderCallBlock = Omit<ProviderCall, "providerSource">;

const optional = ["count", "for_each", "provider"];
const CALLS = {
  action: schema({ optional, blocks: { config: [] } }),
  list: schema({ optional: [...optional, "include_resource", "limit"], blocks: { config: [] } }),
};

export function readProviderCall(block: Block, kind: ProviderCall["kind"], reading: Reading): ProviderCallBlock {
  const { report } = reading;
  const content = report.take(bodyContent(block.body, CALLS[kind]));
  const { attributes } = content;
  const type = nameLabel(block, 0, `${kind} type`, report);
  const range = block.headerRange;
  return present({
    kind,
    type,
    name: nameLabel(block, 1, `${kind} name`, report),
    body: soleBlock(content, "config", report)?.body ?? emptyBody(range),
    repetition: readRepetition(attributes, undefined, reading),
    provider: readProviderReference(attributes.get("provider")?.expression, report) ?? impliedReference(type, range),
    includeResource: attributes.get("include_resource")?.expression,
    limit: attributes.get("limit")?.expression,
    range,
    typeRange: block.labelRanges[0]!,
  });
}

const TRIGGER = schema({ required: ["events", "actions"], optional: ["condition"] });
const EVENTS: readonly TriggerEvent[] = ["before_create", "after_create", "before_update", "after_update"];

export function readActionTrigger(block: Block, report: Report): ActionTrigger {
  const { attributes } = report.take(bodyContent(block.body, TRIGGER));
  const items = (name: string): readonly Expression[] => {
    const list = attributes.get(name)?.expression;
    const before = report.errors;
    const found = list ? staticList(list, report) : [];
    if (list && found.length === 0 && report.errors === before)
      report.error(`Trigger has no ${name}`, "List at least one, or remove this action_trigger.", block.headerRange);
    return found;
  };
  const events: TriggerEvent[] = [];
  for (const item of items("events")) {
    const event = EVENTS.find((known) => known === asKeyword(item));
    if (!event) report.error("Unknown event", `An event is one of ${EVENTS.join(", ")}, with no quotes.`, item.range);
    else if (events.includes(event)) report.error("Duplicate event", `List ${event} only once.`, item.range);
    else events.push(event);
  }
  const actions = items("actions").flatMap((item) => readActionReference(item, report) ?? []);
  return present({ events, actions, condition: attributes.get("condition")?.expression });
}

function readActionReference(item: Expression, report: Report): ActionTrigger["actions"][number] | undefined {
  const expression = nativeExpression(item, report);
  if (!expression) return undefined;
  const [named, computedKey] = splitComputedKey(expression);
  const traversal = asTraversal(named);
  const [type, name, ...rest] = traversal?.steps ?? [];
  const literalKey =
    rest[0]?.kind === "index" && !computedKey ? literalExpression(rest[0].key, rest[0].range) : undefined;
  const isAction = traversal?.root === "action" && type?.kind === "attribute" && name?.kind === "attribute";
  if (!isAction || rest.length > (literalKey ? 1 : 0)) {
    const detail = "Name an action of this module as action.TYPE.NAME or action.TYPE.NAME[KEY].";
    return report.error("Not a reference to an action", detail, item.range);
  }
  return present({
    name: formatCallName({ kind: "action", type: type.name, name: name.name }),
    key: computedKey ?? literalKey,
    range: item.range,
  });
}
