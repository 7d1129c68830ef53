import { parseReference, type ResourceName } from "@yuba/addresses";
import { asKeyword, bodyContent, evaluate, functionCalls, references } from "@yuba/hcl";
import type { Attribute, Block, Expression } from "@yuba/hcl";
import type { PathStep } from "@yuba/values";
import type { Resource } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { readConditions, refuseSelfReferences } from "./condition.js";
import { readActionTrigger } from "./provider-call.js";
import { blocksOf, constantBool, schema, warnNotOverridden, type Reading } from "./reading.js";
import { nativeExpression, staticList, staticTraversal, unquoted } from "./static.js";

type Settings = Partial<
  Pick<
    Resource,
    | "createBeforeDestroy"
    | "preventDestroy"
    | "destroy"
    | "ignoreChanges"
    | "replaceTriggeredBy"
    | "actionTriggers"
    | "preconditions"
    | "postconditions"
  >
>;

const MANAGED_ONLY = ["create_before_destroy", "prevent_destroy", "destroy", "ignore_changes", "replace_triggered_by"];
const LIFECYCLE = schema({
  optional: [...MANAGED_ONLY, "enabled"],
  blocks: { precondition: [], postcondition: [], action_trigger: [] },
});

/** Only what the block sets. */
export function readLifecycle(
  block: Block,
  resource: ResourceName,
  reading: Reading,
): Settings & { enabled?: Attribute } {
  const { report, override } = reading;
  const content = report.take(bodyContent(block.body, LIFECYCLE));
  const { attributes } = content;
  const preconditions = readConditions(blocksOf(content, "precondition"), reading);
  const postconditions = readConditions(blocksOf(content, "postcondition"), reading);
  refuseSelfReferences([...preconditions, ...postconditions], resource, report);
  const common = present({ enabled: attributes.get("enabled"), ...(!override && { preconditions, postconditions }) });
  const triggers = blocksOf(content, "action_trigger");
  if (resource.mode === "managed") {
    const actionTriggers = triggers.map((trigger) => readActionTrigger(trigger, report));
    return { ...common, ...readManagedSettings(attributes, reading), ...(triggers.length > 0 && { actionTriggers }) };
  }
  for (const { headerRange } of triggers)
    report.error("Invalid lifecycle block", '"action_trigger" applies only to "resource" blocks.', headerRange);
  for (const { name, nameRange } of attributes.values()) {
    if (!MANAGED_ONLY.includes(name)) continue;
    const range = resource.mode === "data" ? nameRange : block.headerRange;
    report.error("Invalid lifecycle argument", `"${name}" applies only to "resource" blocks.`, range);
  }
  return common;
}

function readManagedSettings(attributes: ReadonlyMap<string, Attribute>, { report, override }: Reading): Settings {
  const preventDestroy = attributes.get("prevent_destroy");
  if (preventDestroy && isConstant(preventDestroy.expression)) constantBool(preventDestroy, report);
  const triggers = attributes.get("replace_triggered_by");
  const replaceTriggeredBy = triggers && readTriggers(triggers.expression, report);
  if (triggers && override) warnNotOverridden(triggers.name, triggers.nameRange, report);
  return present({
    createBeforeDestroy: constantBool(attributes.get("create_before_destroy"), report),
    preventDestroy: preventDestroy?.expression,
    destroy: constantBool(attributes.get("destroy"), report),
    ignoreChanges: readIgnoreChanges(attributes.get("ignore_changes")?.expression, report),
    replaceTriggeredBy: override ? undefined : replaceTriggeredBy,
  });
}

function isConstant(expression: Expression): boolean {
  return references(expression).length === 0 && functionCalls(expression).length === 0;
}

/** An empty list counts as not set, so it overrides nothing. */
function readIgnoreChanges(list: Expression | undefined, report: Report): Resource["ignoreChanges"] | undefined {
  if (!list) return undefined;
  if (asKeyword(list) === "all") return "all";
  const ignored = staticList(list, report).flatMap((item) => {
    const text = evaluate(item).value;
    if (text.kind === "string" && text.value === "*") {
      report.error("Star in ignore_changes", 'For every attribute, write "ignore_changes = all".', list.range);
      if (item.range.file.lineAt(item.range.start) !== list.range.file.lineAt(list.range.start)) {
        report.error("Invalid ignore_changes entry", 'Remove this "*": it names no attribute.', item.range);
      }
      return [];
    }
    const traversal = staticTraversal(unquoted(item, "references", report), report);
    if (!traversal) return [];
    const steps = traversal.steps.map(({ range, ...step }): PathStep => step);
    return [{ path: [{ kind: "attribute", name: traversal.root } as const, ...steps], range: item.range }];
  });
  return ignored.length > 0 ? ignored : undefined;
}

function readTriggers(list: Expression, report: Report): Expression[] {
  return staticList(list, report).flatMap((item) => {
    const expression = nativeExpression(item, report);
    const problem = expression && triggerProblem(expression);
    if (problem) report.error("Invalid replace_triggered_by expression", problem, item.range);
    return expression && !problem ? [expression] : [];
  });
}

function triggerProblem(expression: Expression): string | undefined {
  let resources = 0;
  for (const reference of references(expression)) {
    const { value, diagnostics } = parseReference(reference);
    if (!value) return diagnostics[0]?.detail;
    const { subject } = value;
    if (subject.kind === "resource") resources++;
    else if (
      !(subject.kind === "each" && subject.name === "key") &&
      !(subject.kind === "count" && subject.name === "index")
    ) {
      return "Only a resource, count.index and each.key can be used here. To watch a value, put it in a terraform_data resource.";
    }
  }
  return resources === 1 ? undefined : "Each entry must refer to exactly one resource.";
}
