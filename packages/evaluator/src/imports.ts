import {
  formatAddress,
  type InstanceAddress,
  type InstanceKey,
  type ModuleStep,
  type ProviderAddress,
} from "@yuba/addresses";
import { error, warning, type SourceRange } from "@yuba/diagnostics";
import type { Expression } from "@yuba/hcl";
import { convert, numberValue, stringType, toSafeInteger, unknownValue, type Value } from "@yuba/values";
import type { ImportDeclaration } from "./blueprint/declarations.js";
import { readForEach } from "./expansion.js";
import { Frame } from "./frame.js";
import { gather } from "./gather.js";
import type { ModuleInstance, Repeat } from "./module-instance.js";
import { providerAddress } from "./provider-config.js";

/** One existing object that an `import` block asks for. */
export interface ImportTarget {
  readonly address: InstanceAddress;
  readonly id?: string;
  readonly identity?: Value;
  /** Only for a target that has no resource block. */
  readonly provider?: ProviderAddress;
  readonly range?: SourceRange;
}

/** What one import block asks for. While validating it only looks for mistakes, and gives none. */
export async function importTargets(
  root: ModuleInstance,
  declaration: ImportDeclaration,
): Promise<ImportTarget[] | undefined> {
  const { block, uses } = declaration;
  const outer = new Frame(root);
  if (!(await gather(uses, outer))) return undefined;
  const repeats = block.forEach ? await repeatsOf(outer, block.forEach) : [{}];
  const targets: ImportTarget[] = [];
  for (const repeat of repeats ?? []) {
    const frame = new Frame(root, { repeat });
    frame.providerFunctions = outer.providerFunctions;
    const target = await targetOf(frame, declaration);
    if (!target && !root.run.validating) return undefined;
    if (target && target !== "none") targets.push(target);
  }
  return repeats && targets;
}

async function repeatsOf(frame: Frame, expression: Expression): Promise<Repeat[] | undefined> {
  const { run } = frame.module;
  const value = await frame.evaluate(expression);
  if (!value) return undefined;
  if (value.kind === "tuple" && value.marks.length === 0)
    return value.items.map((item, at) => ({ key: numberValue(at), value: item }));
  const reading = value.kind === "unknown" ? "unknown" : readForEach(value);
  if (typeof reading === "object" && !("problem" in reading)) return [...reading.values()];
  if (reading === "unknown" && run.validating) return [{ key: unknownValue(), value: unknownValue() }];
  const detail =
    reading === "unknown" ? 'The "for_each" of an import block must be known while planning.' : reading.problem;
  return run.fail(error("Invalid for_each argument", detail, expression.range));
}

/** A value that is fit to be shown and stored: known, not null and not secret. */
async function plainValue(
  frame: Frame,
  expression: Expression,
  summary: string,
  noun: string,
): Promise<Value | undefined> {
  const { run } = frame.module;
  const value = await frame.evaluate(expression);
  if (!value || (run.validating && !value.whollyKnown && !value.containsMarks)) return undefined;
  const fault = value.containsMarks
    ? "sensitive or ephemeral"
    : value.kind === "null"
      ? "null"
      : !value.whollyKnown && "unknown until apply";
  return fault ? run.fail(error(summary, `${noun} cannot be ${fault}.`, expression.range)) : value;
}

async function keyOf(
  frame: Frame,
  expression: Expression | undefined,
): Promise<{ readonly key: InstanceKey } | undefined> {
  if (!expression) return { key: undefined };
  const summary = "Invalid import address";
  const value = await plainValue(frame, expression, summary, "A key in an import's address");
  const key =
    value?.kind === "string" ? value.value : value?.kind === "number" ? toSafeInteger(value.value) : undefined;
  if (value && key === undefined)
    frame.module.run.report([error(summary, "A key must be a string or a whole number.", expression.range)]);
  return key === undefined ? undefined : { key };
}

async function targetOf(
  frame: Frame,
  { block, provider: binding }: ImportDeclaration,
): Promise<ImportTarget | "none" | undefined> {
  const { run } = frame.module;
  const summary = `Unusable import ${block.id ? "id" : "identity"}`;
  const expression = block.id ?? block.identity!;
  const given = await plainValue(frame, expression, summary, `An import's ${block.id ? "id" : "identity"}`);
  if (!given) return undefined;
  const converted = convert(given, stringType);
  const id = converted.ok && converted.value.kind === "string" ? converted.value.value : undefined;
  if (block.id && id === undefined)
    return run.fail(error(summary, "An import's id must be a string.", expression.range));
  if (run.validating) return undefined;
  if (block.id && id === "") {
    const detail = "The id is empty, so nothing is imported. An object that is not in the state is created instead.";
    run.report([warning("Import with an empty id", detail, expression.range)]);
    return "none";
  }

  const module: ModuleStep[] = [];
  for (const step of block.to.module) {
    const picked = await keyOf(frame, step.key);
    if (!picked) return undefined;
    module.push({ name: step.name, key: picked.key });
  }
  const picked = await keyOf(frame, block.to.key);
  if (!picked) return undefined;
  const { mode, type, name } = block.to.resource;
  const address = { module, mode, type, name, key: picked.key };
  const provider = binding && (await providerAddress(binding, frame, formatAddress(address)));
  if (binding && !provider) return undefined;
  return { address, ...(block.id ? { id } : { identity: given }), provider, range: block.range };
}
