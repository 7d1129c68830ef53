import { LANGUAGE_VERSION, type SourceRange } from "@yuba/diagnostics";
import { asKeyword, bodyContent, evaluate, justAttributes, partialContent } from "@yuba/hcl";
import type { Attribute, Block, BodyContent } from "@yuba/hcl";
import type { Report } from "../report.js";
import { parseConstraints, parseVersion, satisfies } from "../versions.js";
import { checkProviderName } from "./provider-reference.js";
import { constantConstraint, schema, soleBlock } from "./reading.js";
import { staticList } from "./static.js";

/** A module's demand on the version of the language. */
export interface VersionRequirement {
  readonly constraint: string;
  readonly range: SourceRange;
}

/** Patch releases add nothing to the language, so any number stands for one. */
const patchesOf = (series: string, first: number): string[] =>
  Array.from({ length: 100 - first }, (_, later) => `${series}.${first + later}`);

/** The releases that Yuba stands in for, so that a module which is pinned to one of them keeps working. */
const RELEASES = [LANGUAGE_VERSION, ...patchesOf("1.12", 0), ...patchesOf("1.11", 5)];

const TERRAFORM = schema({
  optional: ["required_version", "experiments", "language"],
  blocks: { backend: ["type"], cloud: [], required_providers: [], provider_meta: ["provider"], encryption: [] },
});
const LANGUAGE = schema({ optional: ["edition", "experiments"], blocks: { compatible_with: [] } });
const COMPATIBLE_WITH = schema({ optional: ["opentofu"] });

export function readTerraform(
  block: Block,
  report: Report,
): { content: BodyContent; version: VersionRequirement | undefined } {
  const content = report.take(bodyContent(block.body, TERRAFORM));
  const { attributes } = content;
  checkEdition(attributes.get("language"), "TF2021", report);
  const experiments = attributes.get("experiments");
  if (experiments) {
    refuseExperiments(experiments, report);
    const detail = 'No experiment is open in this version of the language. Remove the "experiments" argument.';
    report.error("Module uses experimental features", detail, experiments.nameRange);
  }
  return { content, version: readVersion(attributes.get("required_version"), report) };
}

export function readLanguage(block: Block, report: Report): VersionRequirement | undefined {
  const content = report.take(bodyContent(block.body, LANGUAGE));
  checkEdition(content.attributes.get("edition"), "tofu2024", report);
  const experiments = content.attributes.get("experiments");
  if (experiments) refuseExperiments(experiments, report);
  // Its other arguments are addressed to other programs.
  const compatible = soleBlock(content, "compatible_with", report);
  const demands = compatible && report.take(partialContent(compatible.body, COMPATIBLE_WITH));
  return readVersion(demands?.attributes.get("opentofu"), report);
}

function readVersion(attribute: Attribute | undefined, report: Report): VersionRequirement | undefined {
  const constraint = constantConstraint(attribute, report);
  return attribute && constraint !== undefined ? { constraint, range: attribute.range } : undefined;
}

export function checkVersion({ constraint, range }: VersionRequirement, report: Report): void {
  const constraints = parseConstraints(constraint, "module")!;
  if (constraints.some(({ version }) => version.prerelease)) {
    report.error("Invalid version constraint", "The language has no prereleases. Name a full release.", range);
  } else if (!RELEASES.some((release) => satisfies(parseVersion(release)!, constraints, "module"))) {
    const detail =
      `This module asks for version "${constraint}", and Yuba stands in for OpenTofu 1.11.5 to ${LANGUAGE_VERSION}. ` +
      "Change the constraint only if the module is known to work with one of those.";
    report.error("Unsupported language version", detail, range);
  }
}

function checkEdition(attribute: Attribute | undefined, edition: string, report: Report): void {
  if (!attribute || asKeyword(attribute.expression) === edition) return;
  const detail = `The only edition is ${edition}, written without quotes. It is also the default.`;
  report.error("Unknown edition of the language", detail, attribute.expression.range);
}

function refuseExperiments({ expression }: Attribute, report: Report): void {
  for (const { range } of staticList(expression, report)) {
    report.error("Unknown experiment", "This is not an open experiment. A finished one needs no opting in.", range);
  }
}

/** It holds constants only, since it describes the module and not any use of it. */
export function checkProviderMeta(block: Block, report: Report): boolean {
  const before = report.errors;
  for (const { expression } of report.take(justAttributes(block.body)).values()) report.take(evaluate(expression));
  return checkProviderName(block.labels[0]!, block.headerRange, report) && report.errors === before;
}
