import { formatProvider, type InstanceKey } from "@yuba/addresses";
import { evaluate, type Expression } from "@yuba/hcl";
import type { Binding, Uses } from "./blueprint/declarations.js";
import { isRepeated } from "./blueprint/uses.js";
import type { Cell, Evaluated } from "./cell.js";
import { join, type Dependency } from "./dependency.js";
import type { Frame } from "./frame.js";
import type { Expansion } from "./module-instance.js";
import { callGroup, moduleCollection, wholeModule } from "./modules.js";
import { valueCell } from "./named-values.js";
import { keyFor } from "./namespaces.js";
import { providerAddress, providerConfig } from "./provider-config.js";
import { instanceCell, resourceCollection, resourceGroup } from "./resources.js";

/**
 * Waits until all that some expressions use has been computed, so that they can be evaluated in the frame.
 * Gives what they depend on, or nothing if any of it failed. Validation goes on regardless, to find every mistake.
 */
export async function gather(uses: Uses, frame: Frame): Promise<Dependency | undefined> {
  const { module } = frame;
  const { run } = module;
  const sound = run.report(uses.problems) && (run.validating || run.report(uses.lateProblems));
  if (!sound && !run.validating) return undefined;

  const after = [module.after];
  for (const binding of uses.bindings) {
    if (run.validating && binding.kind !== "value") continue;
    if (binding.kind === "resource" && binding.sibling && !mayWaitForSibling(binding, uses, frame)) continue;
    let cell: Cell<Evaluated> | undefined;
    if (binding.kind === "value") cell = valueCell(module, binding.target);
    else {
      const { expansion } =
        binding.kind === "resource" ? resourceGroup(module, binding.target) : callGroup(module, binding.target);
      const expanded = expansion.done ? expansion.result : await expansion.ready;
      if (!expanded) return undefined;
      after.push(expanded.after);
      cell = narrowest(binding, expanded, frame);
    }
    const result = cell?.done ? cell.result : await cell?.ready;
    if (result) after.push(result.after);
    else if (cell && !run.validating) return undefined;
  }
  if (uses.functions.size > 0 && !(await gatherFunctions(uses, frame, after))) return undefined;
  return join(after);
}

/** Instances of one block must not wait in a circle: each waits only for an earlier one, or all for the same one. */
function mayWaitForSibling({ target, key }: Extract<Binding, { kind: "resource" }>, uses: Uses, frame: Frame): boolean {
  const own = frame.options.owner?.key;
  const kind = target.resource.repetition?.kind;
  const picked = own !== undefined && isRepeated(kind) ? pick(kind, key!, frame)?.key : undefined;
  if (picked === undefined || picked === own) return false;
  const siblings = uses.bindings.flatMap((other) => (other.kind === "resource" && other.sibling ? other.key! : []));
  const isSameForAll = (other: Expression): boolean =>
    other.kind === "literal" && keyFor(kind as "count" | "for_each", other.value) === picked;
  return picked < own! || siblings.every(isSameForAll);
}

/** The least that a reference can wait for; nothing at all if it names a key that is not there. */
function narrowest(
  binding: Exclude<Binding, { kind: "value" }>,
  { repeats }: Expansion,
  frame: Frame,
): Cell<Evaluated> | undefined {
  const { module } = frame;
  const kind = (binding.kind === "resource" ? binding.target.resource : binding.target.configuration.call!).repetition
    ?.kind;
  const picked = isRepeated(kind) ? repeats && binding.key && pick(kind, binding.key, frame) : undefined;
  if (picked && !repeats!.has(picked.key)) {
    const mayBeLeftover = binding.kind === "resource" && !binding.sibling && module.run.options.existing;
    return mayBeLeftover ? resourceCollection(module, binding.target) : undefined;
  }
  if (binding.kind === "resource") {
    return picked ? instanceCell(module, binding.target, picked.key) : resourceCollection(module, binding.target);
  }
  if (!repeats && binding.output !== undefined) return undefined;
  if (!picked && binding.output === undefined) return moduleCollection(module, binding.target);
  const instance = callGroup(module, binding.target).members.get(picked?.key);
  if (!instance || binding.output === undefined) return instance && wholeModule(instance);
  const output = binding.target.outputs.get(binding.output);
  return output && valueCell(instance, output);
}

function pick(
  kind: "count" | "for_each",
  expression: Expression,
  frame: Frame,
): { readonly key: InstanceKey } | undefined {
  const { value, diagnostics } = evaluate(expression, frame);
  if (diagnostics.length > 0 || !value.whollyKnown || value.containsMarks) return undefined;
  return { key: keyFor(kind, value) };
}

async function gatherFunctions({ functions }: Uses, frame: Frame, after: Dependency[]): Promise<boolean> {
  const { run } = frame.module;
  frame.providerFunctions ??= new Map();
  for (const [fullName, { name, provider: binding }] of functions) {
    const { declaration } = binding;
    const configured = !run.validating && declaration.block !== undefined;
    const address = configured ? await providerAddress(binding, frame) : declaration.provider;
    if (!address) return false;
    if (configured) {
      const config = await providerConfig(frame.module, address);
      if (!config) return false;
      after.push(config.after);
    }
    const provider = await run.options.host.provider(address, configured);
    if (!provider) return false;
    const listed = run.options.blueprint.schemas.get(address.source)?.functions.get(name);
    const schema = listed ?? (run.validating ? undefined : (await provider.functions?.())?.get(name));
    if (schema)
      frame.providerFunctions.set(fullName, {
        kind: "callable",
        provider,
        owner: formatProvider(address),
        name,
        schema,
      });
    else if (run.validating) frame.providerFunctions.set(fullName, { kind: "unchecked" });
  }
  return true;
}
