import { formatResourceName, parseReference, type ResourceName, type Subject } from "@yuba/addresses";
import { bodyContent, references, type Block, type Expression } from "@yuba/hcl";
import type { Condition } from "../model.js";
import type { Report } from "../report.js";
import { schema, type Reading } from "./reading.js";

const CONDITION = schema({ required: ["condition", "error_message"] });

/** Reads `validation`, `precondition`, `postcondition` or `assert` blocks. */
export function readConditions(blocks: readonly Block[], { report, override }: Reading): Condition[] {
  return blocks.flatMap(({ type, body, headerRange: range }) => {
    if (override) {
      report.error("Not allowed in an override file", `A "${type}" block can appear only in a normal file.`, range);
      return [];
    }
    const { attributes } = report.take(bodyContent(body, CONDITION));
    const condition = attributes.get("condition")?.expression;
    const errorMessage = attributes.get("error_message")?.expression;
    if (condition && references(condition).length === 0) {
      const detail = "This condition refers to nothing, so its result can never change. Make it test some value.";
      report.error("Condition never changes", detail, condition.range);
    }
    return condition && errorMessage ? [{ condition, errorMessage, range }] : [];
  });
}

export function refersTo(expression: Expression, test: (subject: Subject) => boolean): boolean {
  return references(expression).some((reference) => {
    const subject = parseReference(reference).value?.subject;
    return subject !== undefined && test(subject);
  });
}

export function refuseSelfReferences(conditions: readonly Condition[], resource: ResourceName, report: Report): void {
  const name = formatResourceName(resource);
  for (const expression of conditions.flatMap(({ condition, errorMessage }) => [condition, errorMessage])) {
    if (
      refersTo(expression, (subject) => subject.kind === "resource" && formatResourceName(subject.resource) === name)
    ) {
      const detail = `A condition of ${name} cannot refer to it by name. In a postcondition, use "self".`;
      report.error("Invalid reference in condition", detail, expression.range);
    }
  }
}
