import type { SourceRange } from "@yuba/diagnostics";
import { asTraversal, literalExpression, type Expression } from "@yuba/hcl";
import type { ProviderReference } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { nativeExpression, unquoted } from "./static.js";

export function isProviderName(name: string): boolean {
  return /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u.test(name);
}

export function checkProviderName(name: string, range: SourceRange, report: Report): boolean {
  const summary = "Unsuitable name for a provider";
  if (!isProviderName(name)) {
    report.error(summary, `${JSON.stringify(name)} may hold only letters, digits and single inner dashes.`, range);
    return false;
  }
  const normal = name.toLowerCase();
  if (normal !== name) report.error(summary, `Provider names are in lower case. Write "${normal}".`, range);
  return normal === name;
}

/** `name` or `name.alias`. */
export function providerKey({ name, alias }: { readonly name: string; readonly alias?: string }): string {
  return alias === undefined ? name : `${name}.${alias}`;
}

export function impliedReference(resourceType: string, range: SourceRange): ProviderReference {
  return { name: resourceType.split("_")[0]!.toLowerCase(), implied: true, range };
}

export function readProviderReference(written: Expression | undefined, report: Report): ProviderReference | undefined {
  const expression = written && nativeExpression(written, report);
  if (!expression) return undefined;
  const { range } = expression;
  const [named, computedKey] = splitComputedKey(expression);
  const traversal = asTraversal(unquoted(named, "references", report));
  const [aliasStep, keyStep, ...extra] = traversal?.steps ?? [];
  const alias = aliasStep?.kind === "attribute" ? aliasStep.name : undefined;
  const literalKey = keyStep?.kind === "index" ? literalExpression(keyStep.key, keyStep.range) : undefined;
  const wellFormed =
    extra.length === 0 &&
    (alias !== undefined || (!aliasStep && !computedKey)) &&
    (!keyStep || (literalKey !== undefined && !computedKey));
  if (!traversal || !wellFormed) {
    const detail = "Name a provider configuration as NAME, NAME.ALIAS or NAME.ALIAS[KEY].";
    return report.error("Not a reference to a provider", detail, range);
  }
  if (!checkProviderName(traversal.root, traversal.rootRange, report)) return undefined;
  return present({ name: traversal.root, alias, key: computedKey ?? literalKey, range });
}

export function splitComputedKey(expression: Expression): [named: Expression, key?: Expression] {
  const last = expression.kind === "access" ? expression.accessors.at(-1) : undefined;
  if (expression.kind !== "access" || last?.kind !== "computed") return [expression];
  const accessors = expression.accessors.slice(0, -1);
  return [accessors.length === 0 ? expression.source : { ...expression, accessors }, last.key];
}
