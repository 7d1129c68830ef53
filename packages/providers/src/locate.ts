import { hasErrors, type Diagnostic, type SourceRange } from "@yuba/diagnostics";
import { asList, asPairs, evaluate, partialContent, type Attribute, type Body } from "@yuba/hcl";
import { toSafeInteger, type Path, type Value } from "@yuba/values";
import type { ProviderDiagnostic } from "./provider.js";

/** Points each of a provider's diagnostics at the source that its path names, or as near to it as there is any. */
export function locateDiagnostics(
  diagnostics: readonly ProviderDiagnostic[],
  body: Body | undefined,
  address?: string,
): Diagnostic[] {
  return diagnostics.map(({ path = [], ...diagnostic }) => ({
    ...(body && { subject: rangeAt(body, path) }),
    ...(address !== undefined && { address }),
    ...diagnostic,
  }));
}

function rangeAt(root: Body, path: Path): SourceRange {
  const last = path.at(-1);
  if (!last || path[0]?.kind === "index") return root.missingRange;
  const toName = last.kind === "index" ? path.slice(0, -1) : path;
  const body = toName.length > 1 ? deepestBody(root, toName) : root;
  const named = toName.at(-1)!;
  if (named.kind !== "attribute") return body.missingRange;
  const attribute = partialContent(body, { attributes: [{ name: named.name }] }).value.attributes.get(named.name);
  if (!attribute) return body.missingRange;
  return last.kind === "index" ? elementRange(attribute, last.key) : attribute.expression.range;
}

/** Follows a path through the blocks that are written out, and stops where it cannot tell which one is meant. */
function deepestBody(root: Body, path: Path): Body {
  let body = root;
  for (let i = 0; i < path.length; i++) {
    const [step, next] = [path[i]!, path[i + 1]];
    if (step.kind !== "attribute") break;
    const key = next?.kind === "index" ? next.key : undefined;
    if (key) i++;
    const labels = key?.kind === "string" ? ["key"] : [];
    const { value, diagnostics } = partialContent(body, { blocks: [{ type: step.name, labels }] });
    if (hasErrors(diagnostics)) break;
    const { blocks } = value;
    if (blocks.length === 0) continue;
    let block = !key && blocks.length === 1 ? blocks[0] : undefined;
    if (key?.kind === "number") block = blocks[toSafeInteger(key.value) ?? -1];
    if (key?.kind === "string") block = blocks.find(({ labels: [label] }) => label === key.value);
    if (!block) break;
    body = block.body;
  }
  return body;
}

function elementRange({ expression, nameRange }: Attribute, key: Value): SourceRange {
  if (key.kind === "number") {
    const items = asList(expression);
    return items ? (items[toSafeInteger(key.value) ?? -1]?.range ?? nameRange) : expression.range;
  }
  const pairs = asPairs(expression);
  if (key.kind !== "string" || !pairs) return expression.range;
  for (const pair of pairs) {
    const written = evaluate(pair.key).value;
    if (written.kind !== "string") return expression.range;
    if (written.value === key.value) return pair.value.range;
  }
  return nameRange;
}
