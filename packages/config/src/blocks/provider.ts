import type { SourceRange } from "@yuba/diagnostics";
import { bodyContent, overrideBody, partialContent, type Block, type Body } from "@yuba/hcl";
import type { ProviderBlock } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { checkProviderName } from "./provider-reference.js";
import { checkName, constantConstraint, constantString, refuseReserved, schema } from "./reading.js";
import { warnNotOverridden, withEscaped, type Reading } from "./reading.js";

/** A `provider` block whose `for_each` is not yet evaluated. */
export type DeclaredProvider = Omit<ProviderBlock, "source" | "instances" | "proxy">;

const RESERVED = ["count", "depends_on", "source"];
const PROVIDER = schema({
  optional: ["alias", "version", "for_each", ...RESERVED],
  blocks: { _: [], lifecycle: [], locals: [] },
});

export function readProvider(block: Block, { report }: Reading): DeclaredProvider | undefined {
  const content = report.take(partialContent(block.body, PROVIDER));
  const { attributes } = content;
  const name = block.labels[0]!;
  if (!checkProviderName(name, block.headerRange, report)) return undefined;
  refuseReserved(content, ["lifecycle", "locals"], report);
  for (const attribute of attributes.values()) {
    if (RESERVED.includes(attribute.name)) refuseReservedArgument(attribute.name, attribute.nameRange, report);
  }
  const alias = constantString(attributes.get("alias"), report);
  if (alias !== undefined) checkName(alias, attributes.get("alias")!.expression.range, "provider alias", report);
  const forEach = attributes.get("for_each")?.expression;
  if (forEach && !alias) {
    report.error('Alias required with "for_each"', 'Add an "alias": a default configuration is single.', forEach.range);
  }
  const version = attributes.get("version");
  if (version) {
    const detail = 'Move this constraint to the "required_providers" block.';
    report.warn("Version constraints in provider blocks are deprecated", detail, version.expression.range);
  }
  return present({
    name,
    alias,
    forEach,
    versionConstraint: constantConstraint(version, report),
    body: withEscaped(content, report),
    range: block.headerRange,
  });
}

function refuseReservedArgument(name: string, range: SourceRange, report: Report): void {
  const remedy =
    name === "source"
      ? 'A source belongs in "required_providers".'
      : 'If the provider takes it, put it in a "_" block.';
  report.error(
    "Reserved argument name",
    `The language keeps "${name}" for itself in a provider block. ${remedy}`,
    range,
  );
}

const NOTHING = schema({});

export function isEmptyBody(body: Body): boolean {
  return bodyContent(body, NOTHING).diagnostics.length === 0;
}

export function overrideProvider(base: DeclaredProvider, override: DeclaredProvider, report: Report): DeclaredProvider {
  const { forEach, versionConstraint, body } = override;
  if (forEach) warnNotOverridden("for_each", forEach.range, report);
  return { ...base, ...present({ versionConstraint }), body: overrideBody(base.body, body) };
}
