import type { Condition } from "@yuba/config";
import {
  error,
  formatRange,
  hasErrors,
  warning,
  warningOf,
  type Diagnostic,
  type SourceRange,
  type ValueNote,
} from "@yuba/diagnostics";
import { describeReferences } from "@yuba/hcl";
import type { CheckStatus } from "@yuba/state";
import { boolType, containsMark, convert, stringType } from "@yuba/values";
import type { Declaration } from "./blueprint/declarations.js";
import { worstStatus, type RuleGroup } from "./check-log.js";
import { explainInequality } from "./difference.js";
import type { Frame } from "./frame.js";

export interface ConditionGroup {
  readonly declaration: Declaration;
  /** The address of the instance that the conditions are about. */
  readonly object: string;
  readonly group: RuleGroup;
  readonly conditions: readonly Condition[];
  /** The summary of a failure. */
  readonly summary: string;
  readonly severity: "error" | "warning";
  /** Where a failure is shown, if not at its condition. */
  readonly subject?: SourceRange;
  /** A pass is left out of the log. */
  readonly unrecorded?: boolean;
}

/** Evaluates conditions, reports and records how they fare, and answers whether work may go on. */
export async function checkConditions(frame: Frame, checked: ConditionGroup): Promise<boolean> {
  const { run } = frame.module;
  if (checked.conditions.length === 0) return true;
  const diagnostics: Diagnostic[] = [];
  const statuses: CheckStatus[] = [];
  const failures: string[] = [];
  for (const condition of checked.conditions) {
    // Validation only looks for mistakes in them, but a variable's and an output's also judge what is constant.
    if (run.validating && checked.group !== "validation" && checked.declaration.kind !== "output") {
      await frame.evaluate(condition.condition);
      await frame.evaluate(condition.errorMessage);
    } else statuses.push(await checkCondition(frame, checked, condition, diagnostics, failures));
  }
  const status = worstStatus(statuses);
  if (!checked.unrecorded || status !== "pass")
    run.options.checks?.record(checked.declaration, checked.object, checked.group, status, failures);
  return run.report(diagnostics);
}

export async function checkCondition(
  frame: Frame,
  checked: Pick<ConditionGroup, "group" | "summary" | "severity" | "subject"> & { readonly object?: string },
  rule: Condition,
  diagnostics: Diagnostic[],
  failures: string[],
): Promise<CheckStatus> {
  const { group, object: address, summary, severity } = checked;
  const { condition } = rule;
  const result = await frame.attempt(condition);
  const message = await failureMessage(frame, rule, group);
  const converted = convert(result.value, boolType);
  const verdict = converted.ok ? converted.value : undefined;
  const failed = verdict?.kind === "bool" && !verdict.value;
  // A variable's message is faulted for what it holds only if it is going to be shown.
  const faults = [
    ...result.diagnostics,
    ...message.mistakes,
    ...(failed || group !== "validation" ? message.objections : []),
  ];
  diagnostics.push(...faults);
  if (hasErrors(result.diagnostics) || (hasErrors(faults) && !failed)) return "error";

  const code = group === "assertion" ? "assertion" : "condition";
  if (verdict?.kind === "unknown") {
    const detail =
      "This condition depends on values that are not known yet. It will be checked when the plan is applied.";
    if (group === "assertion")
      diagnostics.push({
        ...warningOf("assertion-unknown", "Check waits for apply", detail, condition.range),
        address,
      });
    return "unknown";
  }
  if (verdict?.kind !== "bool") {
    diagnostics.push(error("Condition is not a bool", "A condition must be true or false.", condition.range));
    return "error";
  }
  if (!failed) return "pass";
  if (message.text) failures.push(message.text);
  const text = message.text || "The condition does not hold, and its error message cannot be shown.";
  const detail = group === "validation" ? `${text}\n\nThe rule is at ${formatRange(rule.range)}.` : text;
  // Only a test's assertion is about no object.
  const difference = address === undefined ? await explainInequality(frame, condition) : [];
  const values: readonly ValueNote[] = [...describeReferences(condition, frame), ...difference];
  diagnostics.push({ severity, summary, detail, subject: checked.subject ?? condition.range, values, address, code });
  return "fail";
}

interface Message {
  readonly text?: string;
  /** Errors in evaluating it. */
  readonly mistakes: readonly Diagnostic[];
  /** Reasons why its value will not do. */
  readonly objections: readonly Diagnostic[];
}

/** A variable's message is held to more than any other: it must be known, and no secret. */
async function failureMessage(frame: Frame, { errorMessage }: Condition, group: RuleGroup): Promise<Message> {
  const { value, diagnostics: mistakes } = await frame.attempt(errorMessage);
  const strict = group === "validation";
  const converted = convert(value, stringType);
  const unknown = converted.ok && converted.value.kind === "unknown";
  if (hasErrors(mistakes) || (unknown && !strict)) return { mistakes, objections: [] };
  if (!converted.ok || converted.value.kind !== "string") {
    const detail = unknown
      ? "This message is not known until apply. Build it only from values that are known while planning."
      : "An error message must be a string.";
    return { mistakes, objections: [error("Invalid error message", detail, errorMessage.range)] };
  }
  const secret = (["sensitive", "ephemeral"] as const).find((mark) => containsMark(value, mark));
  if (!secret) return { text: converted.value.value.trim(), mistakes, objections: [] };
  const detail = `This message is built from ${secret} values, so it is not shown. Leave them out of it.`;
  const objection = (strict ? error : warning)(`Error message is ${secret}`, detail, errorMessage.range);
  return { mistakes, objections: [objection] };
}
