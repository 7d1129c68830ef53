import {
  functionCalls,
  justAttributes,
  partialContent,
  references,
  type Block,
  type Body,
  type Traversal,
} from "@yuba/hcl";
import type { BodyBlock, ProvisionerBlock } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { refuseReserved, schema, soleBlock, withEscaped } from "./reading.js";
import { keywordAmong } from "./static.js";

const PROVISIONER = schema({ optional: ["when", "on_failure"], blocks: { _: [], connection: [], lifecycle: [] } });
const WITHDRAWN = ["chef", "habitat", "puppet", "salt-masterless"];

export function bodyBlock({ body, headerRange }: Block): BodyBlock {
  return { body, range: headerRange };
}

export function readProvisioner(block: Block, report: Report): ProvisionerBlock | undefined {
  const type = block.labels[0]!;
  if (WITHDRAWN.includes(type)) {
    const detail = 'Run that tool through "remote-exec" or "local-exec" instead.';
    return report.error(`There is no "${type}" provisioner any more`, detail, block.labelRanges[0]);
  }
  const content = report.take(partialContent(block.body, PROVISIONER));
  refuseReserved(content, ["lifecycle"], report);
  const when = keywordAmong(content.attributes.get("when"), ["create", "destroy"], report) ?? "create";
  const connection = soleBlock(content, "connection", report);
  if (when === "destroy") {
    checkDestroyReferences(content.rest, report);
    if (connection) checkDestroyReferences(connection.body, report);
  }
  return present({
    type,
    when,
    onFailure: keywordAmong(content.attributes.get("on_failure"), ["fail", "continue"], report) ?? "fail",
    connection: connection && bodyBlock(connection),
    body: withEscaped(content, report),
    range: block.headerRange,
  });
}

/** When an object is destroyed, the rest of the configuration may be gone already. */
export function checkDestroyReferences(body: Body, report: Report): void {
  for (const { expression } of justAttributes(body).value.values()) {
    for (const { name, range } of functionCalls(expression)) {
      const detail = `A destroy-time provisioner cannot call ${name}. Store its result in the resource, and read it through "self".`;
      if (name.startsWith("provider::")) report.error("Provider function in destroy provisioner", detail, range);
    }
    if (references(expression).every(outlivesConfiguration)) continue;
    const detail =
      "A destroy-time provisioner and its connection can use only self, count.index, each.key, path and terraform. " +
      'Store the value in the resource, and read it through "self".';
    report.error("Not available while destroying", detail, expression.range);
  }
}

function outlivesConfiguration({ root, steps }: Traversal): boolean {
  const name = steps.length === 1 && steps[0]?.kind === "attribute" ? steps[0].name : undefined;
  if (root === "count" || root === "each") return name === (root === "count" ? "index" : "key");
  return root === "self" || root === "path" || root === "terraform" || root === "tofu";
}
