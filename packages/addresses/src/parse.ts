import { error, type Diagnostic, type Result, type SourceRange } from "@yuba/diagnostics";
import { parseTraversal, type Step, type Traversal } from "@yuba/hcl";
import { toSafeInteger } from "@yuba/values";
import type { CallAddress } from "./call.js";
import type { InstanceAddress, InstanceKey, ModuleAddress, ModuleStep, ResourceMode } from "./resource.js";
import type { Target } from "./target.js";

/** The instance key that an index step spells, if it spells one. */
export function keyOfStep(step: Step | undefined): InstanceKey {
  if (step?.kind !== "index") return undefined;
  if (step.key.kind === "string") return step.key.value;
  return step.key.kind === "number" ? toSafeInteger(step.key.value) : undefined;
}

const invalid = (detail: string, range: SourceRange): { value: undefined; diagnostics: Diagnostic[] } => ({
  value: undefined,
  diagnostics: [error("Invalid address", detail, range)],
});

/** Reads a module, a resource or an instance of either from a traversal such as `module.a[0].aws_vpc.main`. */
export function targetFromTraversal(traversal: Traversal): Result<Target | undefined> {
  return readTarget(traversal);
}

/** With a keyword, that must stand between the modules and the type. */
function readTarget(traversal: Traversal, keyword?: string): Result<Target | undefined> {
  const steps: Step[] = [{ kind: "attribute", name: traversal.root, range: traversal.rootRange }, ...traversal.steps];
  const badKey = steps.find((step) => step.kind === "index" && keyOfStep(step) === undefined);
  if (badKey) return invalid("An instance key must be a string or a whole number.", badKey.range);
  let at = 0;
  const peekName = (): string | undefined => {
    const step = steps[at];
    return step?.kind === "attribute" ? step.name : undefined;
  };
  const takeName = (): string | undefined => {
    const name = peekName();
    if (name !== undefined) at++;
    return name;
  };
  const takeKey = (): InstanceKey => (steps[at]?.kind === "index" ? keyOfStep(steps[at++]) : undefined);

  const module: ModuleStep[] = [];
  while (peekName() === "module") {
    at++;
    const name = takeName();
    if (name === undefined) return invalid('Follow "module." with the name of a module call.', traversal.range);
    module.push({ name, key: takeKey() });
  }
  if (keyword !== undefined && takeName() !== keyword) return invalid(`"${keyword}" is missing.`, traversal.range);
  if (at === steps.length) return { value: { kind: "module", module }, diagnostics: [] };

  const prefix = peekName();
  const mode: ResourceMode = prefix === "data" || prefix === "ephemeral" ? prefix : "managed";
  if (mode !== "managed") at++;
  const [type, name, key] = [takeName(), takeName(), takeKey()];
  if (type === undefined || name === undefined) {
    return invalid("A resource's address needs both its type and its name, as in aws_vpc.main.", traversal.range);
  }
  const extra = steps[at];
  if (extra) return invalid("An address ends with the resource's name or one instance key.", extra.range);
  return { value: { kind: "resource", module, mode, type, name, key }, diagnostics: [] };
}

/** Reads the address of a module, a resource or an instance of either. */
export function parseTarget(text: string): Result<Target | undefined> {
  const { value, diagnostics } = parseTraversal(text, "<address>");
  return value && diagnostics.length === 0 ? targetFromTraversal(value) : { value: undefined, diagnostics };
}

/** Reads the address of a resource instance, such as `module.a["x"].aws_vpc.main[0]`. */
export function parseAddress(text: string): Result<InstanceAddress | undefined> {
  const { value, diagnostics } = parseTarget(text);
  if (value?.kind === "resource") {
    const { kind, ...address } = value;
    return { value: address, diagnostics };
  }
  const notResource = error("Invalid address", `${text} is a module. Name a resource instance in it.`);
  return { value: undefined, diagnostics: value ? [notResource] : diagnostics };
}

/** Reads the address of an action or of one of its instances, such as `module.a.action.local_command.notify[0]`. */
export function parseActionAddress(text: string): Result<CallAddress | undefined> {
  const { value: traversal, diagnostics } = parseTraversal(text, "<address>");
  const target = traversal && diagnostics.length === 0 ? readTarget(traversal, "action").value : undefined;
  if (target?.kind === "resource" && target.mode === "managed") {
    const { module, type, name, key } = target;
    return { value: { kind: "action", module, type, name, key }, diagnostics: [] };
  }
  const detail = `${JSON.stringify(text)} is not the address of an action. Write action.TYPE.NAME, after its module if it is in one.`;
  return { value: undefined, diagnostics: [error("Invalid address", detail)] };
}

/** Reads back what `formatModule` wrote, in which the root is the empty string; nothing for any other text. */
export function parseModuleAddress(text: string): ModuleAddress | undefined {
  if (text === "") return [];
  const target = parseTarget(text).value;
  return target?.kind === "module" ? target.module : undefined;
}
