import type { ProviderSource, ResourceMode } from "@yuba/addresses";
import { bodyContent, overrideBody, partialContent, type Block, type BodyContent } from "@yuba/hcl";
import type { Condition, Resource } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { readConditions } from "./condition.js";
import { readLifecycle } from "./lifecycle.js";
import { impliedReference, readProviderReference } from "./provider-reference.js";
import { bodyBlock, checkDestroyReferences, readProvisioner } from "./provisioner.js";
import { blocksOf, nameLabel, refuseReserved, schema, soleBlock, withEscaped, type Reading } from "./reading.js";
import { overrideRepetition, readRepetition } from "./repetition.js";
import { readDependsOn } from "./static.js";

/** Only what the block sets. */
export type ResourceBlock = Pick<Resource, "mode" | "type" | "name" | "body" | "range" | "typeRange"> &
  Partial<Resource>;

const optional = ["count", "for_each", "provider", "depends_on"];
const blocks = { _: [], lifecycle: [], locals: [] };
const DATA = schema({ optional, blocks });
const RESOURCE = schema({ optional, blocks: { ...blocks, connection: [], provisioner: ["type"] } });

/** `check` is the name of the check block that holds this one. */
export function readResource(block: Block, mode: ResourceMode, reading: Reading, check?: string): ResourceBlock {
  const { report } = reading;
  const content = report.take(partialContent(block.body, mode === "data" ? DATA : RESOURCE));
  const { attributes } = content;
  const identity = {
    mode,
    type: nameLabel(block, 0, "resource type", report),
    name: nameLabel(block, 1, "resource name", report),
  };
  refuseReserved(content, ["locals"], report);
  if (mode === "ephemeral") refuseProvisioning(content, report);
  if (check !== undefined) refuseInCheck(content, report);
  const lifecycle = soleBlock(content, "lifecycle", report);
  const { enabled, ...settings } = lifecycle ? readLifecycle(lifecycle, identity, reading) : { enabled: undefined };
  return present({
    ...identity,
    ...settings,
    ...(mode === "managed" && readProvisioning(content, report)),
    repetition: readRepetition(attributes, enabled, reading),
    provider: readProviderReference(attributes.get("provider")?.expression, report),
    dependsOn: readDependsOn(attributes.get("depends_on"), reading),
    body: withEscaped(content, report),
    check,
    range: block.headerRange,
    typeRange: block.labelRanges[0]!,
  });
}

function readProvisioning(
  content: BodyContent,
  report: Report,
): Partial<Pick<Resource, "connection" | "provisioners">> {
  const connection = soleBlock(content, "connection", report);
  const provisioners = blocksOf(content, "provisioner").flatMap((block) => readProvisioner(block, report) ?? []);
  if (connection && provisioners.some(({ when }) => when === "destroy"))
    checkDestroyReferences(connection.body, report);
  return present({
    connection: connection && bodyBlock(connection),
    provisioners: provisioners.length > 0 ? provisioners : undefined,
  });
}

function refuseProvisioning(content: BodyContent, report: Report): void {
  for (const { type, headerRange } of content.blocks) {
    if (type !== "connection" && type !== "provisioner") continue;
    report.error("Invalid block in ephemeral resource", `"${type}" applies only to "resource" blocks.`, headerRange);
  }
}

function refuseInCheck(content: BodyContent, report: Report): void {
  const detail = "A data source in a check block is read once, and the check block governs when.";
  for (const { name, nameRange } of content.attributes.values()) {
    if (name === "count" || name === "for_each") report.error(`Invalid "${name}" argument`, detail, nameRange);
  }
  for (const { headerRange } of blocksOf(content, "lifecycle")) {
    report.error("No lifecycle block is allowed here", detail, headerRange);
  }
}

export function completeResource(block: ResourceBlock, sourceOf: (localName: string) => ProviderSource): Resource {
  const provider = block.provider ?? impliedReference(block.type, block.range);
  return {
    dependsOn: [],
    preconditions: [],
    postconditions: [],
    createBeforeDestroy: false,
    destroy: true,
    ignoreChanges: [],
    replaceTriggeredBy: [],
    actionTriggers: [],
    provisioners: [],
    ...block,
    provider,
    providerSource: sourceOf(provider.name),
  };
}

export function overrideResource(base: ResourceBlock, override: ResourceBlock, report: Report): ResourceBlock {
  const { range, typeRange, ...changes } = override;
  return present({
    ...base,
    ...changes,
    // A list in an override does not narrow `all`.
    ...(base.ignoreChanges === "all" && { ignoreChanges: base.ignoreChanges }),
    repetition: overrideRepetition(base.repetition, override.repetition, report),
    body: overrideBody(base.body, override.body),
  });
}

export interface CheckBlock {
  readonly name: string;
  readonly data?: ResourceBlock;
  readonly asserts: readonly Condition[];
  readonly range: Resource["range"];
}

const CHECK = schema({ blocks: { data: ["type", "name"], assert: [] } });

export function readCheck(block: Block, reading: Reading): CheckBlock {
  const { report } = reading;
  const content = report.take(bodyContent(block.body, CHECK));
  const name = nameLabel(block, 0, "check name", report);
  const data = soleBlock(content, "data", report);
  const asserts = blocksOf(content, "assert").flatMap((assert) => {
    const before = report.errors;
    const conditions = readConditions([assert], reading);
    return report.errors === before ? conditions : [];
  });
  if (asserts.length === 0) {
    report.error("No assertion", 'A check block needs at least one valid "assert" block.', block.headerRange);
  }
  return present({ name, data: data && readResource(data, "data", reading, name), asserts, range: block.headerRange });
}
