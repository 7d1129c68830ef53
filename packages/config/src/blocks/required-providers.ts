import { impliedProvider, parseProviderSource } from "@yuba/addresses";
import { didYouMean } from "@yuba/diagnostics";
import { asPairs, evaluate, justAttributes, type Attribute, type Block, type Expression } from "@yuba/hcl";
import { isPrimitiveType, type Value } from "@yuba/values";
import type { RequiredProvider } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { checkProviderName } from "./provider-reference.js";
import { constraintText } from "./reading.js";
import { staticList, staticTraversal } from "./static.js";

const KEYS = ["source", "version", "configuration_aliases"];

export function readRequiredProviders(block: Block, report: Report): RequiredProvider[] {
  const attributes = report.take(justAttributes(block.body));
  return [...attributes.values()].flatMap((attribute) => readRequirement(attribute, report) ?? []);
}

function readRequirement({ name, expression }: Attribute, report: Report): RequiredProvider | undefined {
  const { range } = expression;
  const constant = evaluate(expression);
  const versionOnly = constant.diagnostics.length === 0 && isPrimitiveType(constant.value.type);
  if (!checkProviderName(versionOnly ? name.toLowerCase() : name, range, report)) return undefined;
  const required = { name, source: impliedProvider(name), aliases: [] as string[], range };
  if (versionOnly) return present({ ...required, versionConstraint: constraintText(constant.value, range, report) });

  const pairs = asPairs(expression);
  const summary = "Invalid required_providers entry";
  if (!pairs) return report.error(summary, 'Write an object, such as { source = "owner/name" }.', range);
  let versionConstraint: string | undefined;
  for (const { key, value } of pairs) {
    const given = report.takeSound(evaluate(key));
    const setting = given?.kind === "string" ? given.value : "";
    if (setting === "version") {
      versionConstraint = constraintText(literalString(value, "version", report), value.range, report);
    } else if (setting === "source") {
      const text = literalString(value, "source", report);
      required.source = (text && report.take(parseProviderSource(text.value, value.range))) ?? required.source;
    } else if (setting === "configuration_aliases") required.aliases = readAliases(name, value, report);
    else if (given) {
      const hint = didYouMean(setting, KEYS) || ' A provider\'s own settings go in a "provider" block.';
      report.error(summary, `An entry has only source, version and configuration_aliases.${hint}`, key.range);
    }
  }
  return present({ ...required, versionConstraint });
}

function literalString(expression: Expression, what: string, report: Report): (Value & { kind: "string" }) | undefined {
  const { value, diagnostics } = evaluate(expression);
  if (diagnostics.length === 0 && value.kind === "string") return value;
  return report.error(`Invalid provider ${what}`, `The ${what} must be a constant string.`, expression.range);
}

function readAliases(name: string, list: Expression, report: Report): string[] {
  return staticList(list, report).flatMap((item) => {
    const traversal = staticTraversal(item, report);
    const step = traversal?.steps[0];
    if (traversal && (traversal.root !== name || step?.kind === "index")) {
      report.error("Invalid entry in configuration_aliases", `Write each alias as ${name}.ALIAS.`, list.range);
    }
    return traversal?.root === name && step?.kind === "attribute" ? [step.name] : [];
  });
}
