import { bodyContent, parseTypeConstraint, type Block } from "@yuba/hcl";
import type { Output } from "../model.js";
import { present } from "../present.js";
import { readConditions } from "./condition.js";
import { blocksOf, constantBool, constantString, deprecation, nameLabel, schema, type Reading } from "./reading.js";
import { readDependsOn } from "./static.js";

/** Only what the block sets. */
export type OutputBlock = Pick<Output, "name" | "range" | "preconditions"> & Partial<Output>;

const optional = ["type", "description", "depends_on", "sensitive", "ephemeral", "deprecated"];
const blocks = { precondition: [], postcondition: [] };
const OUTPUT = schema({ required: ["value"], optional, blocks });
const OUTPUT_OVERRIDE = schema({ optional: ["value", ...optional], blocks });

export function readOutput(block: Block, reading: Reading): OutputBlock {
  const { report, override } = reading;
  const content = report.take(bodyContent(block.body, override ? OUTPUT_OVERRIDE : OUTPUT));
  const { attributes } = content;
  for (const { typeRange } of blocksOf(content, "postcondition")) {
    report.error("Postcondition on an output", 'An output can have only "precondition" blocks.', typeRange);
  }
  const [type, deprecated] = [attributes.get("type"), attributes.get("deprecated")];
  return present({
    name: nameLabel(block, 0, "output name", report),
    description: constantString(attributes.get("description"), report) || undefined,
    value: attributes.get("value")?.expression,
    type: type && report.takeSound(parseTypeConstraint(type.expression)),
    sensitive: constantBool(attributes.get("sensitive"), report),
    ephemeral: constantBool(attributes.get("ephemeral"), report),
    deprecated: deprecated && deprecation(deprecated, deprecated.expression.range, report),
    dependsOn: readDependsOn(attributes.get("depends_on"), reading),
    preconditions: readConditions(blocksOf(content, "precondition"), reading),
    range: block.headerRange,
  });
}

export function completeOutput(block: OutputBlock): Output {
  return {
    value: { kind: "invalid", range: block.range },
    sensitive: false,
    ephemeral: false,
    dependsOn: [],
    ...block,
  };
}

export function overrideOutput(base: OutputBlock, { range, preconditions, ...changes }: OutputBlock): OutputBlock {
  return { ...base, ...changes };
}
