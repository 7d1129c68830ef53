import { targetFromTraversal, type Target } from "@yuba/addresses";
import { bodyContent, type Attribute, type Block } from "@yuba/hcl";
import type { Moved, ProvisionerBlock, Removed } from "../model.js";
import type { Report } from "../report.js";
import { readProvisioner } from "./provisioner.js";
import { blocksOf, constantBool, schema, soleBlock } from "./reading.js";
import { staticTraversal } from "./static.js";

const MOVED = schema({ required: ["from", "to"] });
const REMOVED = schema({ required: ["from"], blocks: { lifecycle: [], provisioner: ["type"] } });
const REMOVED_LIFECYCLE = schema({ optional: ["destroy"] });

function readTarget(attribute: Attribute | undefined, report: Report): Target | undefined {
  const traversal = attribute && staticTraversal(attribute.expression, report);
  return traversal && report.take(targetFromTraversal(traversal));
}

export function readMoved({ body, headerRange: range }: Block, report: Report): Moved | undefined {
  const { attributes } = report.take(bodyContent(body, MOVED));
  const [from, to] = [readTarget(attributes.get("from"), report), readTarget(attributes.get("to"), report)];
  const refuse = (detail: string): undefined => report.error('Invalid "moved" block', detail, range);
  if (!from || !to) return refuse(`A move needs the address of a resource or a module in "${from ? "to" : "from"}".`);
  if ([from, to].some((end) => end.kind === "resource" && end.mode === "ephemeral")) {
    return refuse("An ephemeral resource is never stored, so there is nothing to move.");
  }
  return from.kind === to.kind
    ? { from, to, range }
    : refuse('"from" and "to" must both be resources or both be modules.');
}

export function readRemoved({ body, headerRange: range }: Block, report: Report): Removed | undefined {
  const before = report.errors;
  const content = report.take(bodyContent(body, REMOVED));
  const from = readRemovedTarget(content.attributes.get("from"), report);
  const lifecycle = soleBlock(content, "lifecycle", report);
  const settings = lifecycle && report.take(bodyContent(lifecycle.body, REMOVED_LIFECYCLE));
  const destroy = constantBool(settings?.attributes.get("destroy"), report);
  const provisioners: ProvisionerBlock[] = [];
  for (const block of blocksOf(content, "provisioner")) {
    const provisioner = readProvisioner(block, report);
    if (provisioner?.when === "create") {
      report.error("Invalid provisioner", 'In a "removed" block it must set "when = destroy".', block.headerRange);
    } else if (provisioner && from?.kind === "module") {
      report.error("Provisioner on a removed module", "Only the removal of a resource can have provisioners.", range);
    } else if (provisioner) provisioners.push(provisioner);
  }
  if (!from || report.errors > before) return undefined;
  if (destroy === undefined) {
    const detail =
      'The objects will be forgotten, not destroyed. Add "lifecycle { destroy = false }" to say so, or true.';
    report.warn("Missing lifecycle in removed block", detail, range);
  } else if (!destroy && provisioners.length > 0) {
    report.warn("Provisioners will not run", "This block forgets its objects, and so destroys nothing.", range);
  }
  return { from, destroy: destroy ?? false, provisioners, range };
}

function readRemovedTarget(attribute: Attribute | undefined, report: Report): Target | undefined {
  const target = readTarget(attribute, report);
  if (!attribute || !target) return undefined;
  const refuse = (detail: string): undefined => report.error("Invalid address", detail, attribute.expression.range);
  if (target.module.some(({ key }) => key !== undefined) || (target.kind === "resource" && target.key !== undefined)) {
    return refuse('A "removed" block covers every instance. Leave out the keys.');
  }
  if (target.kind === "resource" && target.mode !== "managed") {
    return refuse('Only managed resources and modules need a "removed" block. Just delete this one\'s declaration.');
  }
  return target;
}
