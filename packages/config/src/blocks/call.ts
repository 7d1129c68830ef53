import { formatRange } from "@yuba/diagnostics";
import { asPairs, bodyContent, overrideBody, partialContent, type Block, type Expression } from "@yuba/hcl";
import type { ModuleCall } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { providerKey, readProviderReference } from "./provider-reference.js";
import { constantBool, nameLabel, refuseReserved, schema, soleBlock, withEscaped, type Reading } from "./reading.js";
import { overrideRepetition, readRepetition } from "./repetition.js";
import { readDependsOn } from "./static.js";

/** Only what the block sets, with its source and version not yet evaluated. */
export interface CallBlock
  extends
    Pick<ModuleCall, "name" | "body" | "range">,
    Partial<Pick<ModuleCall, "repetition" | "providers" | "dependsOn" | "ignoreNestedDeprecations">> {
  readonly source?: Expression;
  readonly version?: Expression;
}

const optional = ["version", "count", "for_each", "depends_on", "providers", "ignore_nested_deprecations"];
const blocks = { _: [], lifecycle: [], locals: [], provider: ["type"] };
const CALL = schema({ required: ["source"], optional, blocks });
const CALL_OVERRIDE = schema({ optional: ["source", ...optional], blocks });
const LIFECYCLE = schema({ optional: ["enabled"] });

/** The names that a module block keeps for itself. */
export const MODULE_CALL_NAMES: readonly string[] = ["source", ...optional, ...Object.keys(blocks)];

export function readCall(block: Block, reading: Reading): CallBlock {
  const { report, override } = reading;
  const content = report.take(partialContent(block.body, override ? CALL_OVERRIDE : CALL));
  const { attributes } = content;
  refuseReserved(content, ["locals", "provider"], report);
  const lifecycle = soleBlock(content, "lifecycle", report);
  const enabled = lifecycle && report.take(bodyContent(lifecycle.body, LIFECYCLE)).attributes.get("enabled");
  const providers = attributes.get("providers");
  return present({
    name: nameLabel(block, 0, "module name", report),
    source: attributes.get("source")?.expression,
    version: attributes.get("version")?.expression,
    repetition: readRepetition(attributes, enabled, reading),
    providers: providers && readPassedProviders(providers.expression, report),
    dependsOn: readDependsOn(attributes.get("depends_on"), reading),
    ignoreNestedDeprecations: constantBool(attributes.get("ignore_nested_deprecations"), report),
    body: withEscaped(content, report),
    range: block.headerRange,
  });
}

/** An empty map counts as not set, so it overrides nothing. */
export function readPassedProviders(expression: Expression, report: Report): ModuleCall["providers"] | undefined {
  const pairs = asPairs(expression);
  if (!pairs)
    return report.error("Invalid expression", "Write this as a map, such as { aws = aws.east }.", expression.range);
  const passed = new Map<string, ModuleCall["providers"][number]>();
  for (const { key, value } of pairs) {
    const [inChild, inParent] = [readProviderReference(key, report), readProviderReference(value, report)];
    if (!inChild || !inParent) continue;
    const name = providerKey(inChild);
    const first = passed.get(name);
    if (!first) passed.set(name, { inChild, inParent });
    else {
      const detail = `The module's ${name} is already given a configuration at ${formatRange(first.inChild.range)}.`;
      report.error("Provider passed twice", detail, value.range);
    }
  }
  return passed.size > 0 ? [...passed.values()] : undefined;
}

export function overrideCall(base: CallBlock, { range, ...changes }: CallBlock, report: Report): CallBlock {
  return present({
    ...base,
    ...changes,
    repetition: overrideRepetition(base.repetition, changes.repetition, report),
    body: overrideBody(base.body, changes.body),
  });
}
