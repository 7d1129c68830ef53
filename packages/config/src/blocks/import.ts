import { formatAddress, targetFromTraversal, type InstanceKey } from "@yuba/addresses";
import { spanning } from "@yuba/diagnostics";
import { asTraversal, bodyContent, literalExpression, type Block, type Expression, type Step } from "@yuba/hcl";
import { numberValue } from "@yuba/values";
import type { Import } from "../model.js";
import { present } from "../present.js";
import type { Report } from "../report.js";
import { impliedReference, readProviderReference } from "./provider-reference.js";
import { schema } from "./reading.js";
import { nativeExpression } from "./static.js";

export interface ImportBlock extends Omit<Import, "providerSource"> {
  /** The target's address, if all of its keys are constant. */
  readonly address?: string;
}

const IMPORT = schema({ required: ["to"], optional: ["id", "identity", "provider", "for_each"] });

export function readImport({ body, headerRange: range }: Block, report: Report): ImportBlock | undefined {
  const { attributes } = report.take(bodyContent(body, IMPORT));
  const [id, identity, provider] = ["id", "identity", "provider"].map((name) => attributes.get(name));
  if (id && identity) {
    const both =
      id.range.start < identity.range.start ? spanning(id.range, identity.range) : spanning(identity.range, id.range);
    report.error("Import has both id and identity", 'Set either "id" or "identity", not both.', both);
  } else if (!id && !identity) {
    report.error("Missing required argument", 'Set "id" or "identity" to say what to import.', body.missingRange);
  }
  const written = attributes.get("to");
  const expression = written && nativeExpression(written.expression, report);
  const target = expression && readDestination(expression, report);
  if (!target) return undefined;
  if (provider && target.to.module.length > 0) {
    const detail =
      'A resource in a module gets its provider from that module\'s "providers" argument. Remove this one.';
    report.error("Wrong provider for this import", detail, provider.range);
  }
  return present({
    ...target,
    id: id?.expression,
    identity: identity?.expression,
    forEach: attributes.get("for_each")?.expression,
    provider: readProviderReference(provider?.expression, report) ?? impliedReference(target.to.resource.type, range),
    range,
  });
}

function readDestination(expression: Expression, report: Report): Pick<ImportBlock, "to" | "address"> | undefined {
  const { range } = expression;
  const refuse = (): undefined =>
    report.error("Invalid import address", "Name one resource instance. Only its keys may be computed.", range);
  const [source, accessors] =
    expression.kind === "access" ? [expression.source, expression.accessors] : [expression, []];
  const start = asTraversal(source);
  if (!start) return refuse();

  // A stand-in for each computed key lets the usual reader check the address's form.
  const steps: Step[] = [];
  const keys: Expression[] = [];
  for (const accessor of [...start.steps, ...accessors]) {
    if (accessor.kind === "splat") return refuse();
    if (accessor.kind === "computed") keys.push(accessor.key);
    if (accessor.kind === "index") keys.push(literalExpression(accessor.key, accessor.range));
    steps.push(accessor.kind === "computed" ? { ...accessor, kind: "index", key: numberValue(0) } : accessor);
  }
  const target = report.take(targetFromTraversal({ ...start, steps, range }));
  if (!target) return undefined;
  if (target.kind === "module") return refuse();
  const written = (key: InstanceKey): Expression | undefined => (key === undefined ? undefined : keys.shift());
  const module = target.module.map(({ name, key }) => present({ name, key: written(key) }));
  const { mode, type, name } = target;
  return present({
    to: present({ module, resource: { mode, type, name }, key: written(target.key), range }),
    address: accessors.some(({ kind }) => kind === "computed") ? undefined : formatAddress(target),
  });
}
