import type { FunctionDefinition, Namespace } from "@yuba/hcl";
import type { Value } from "@yuba/values";
import type { LocalDeclaration } from "./blueprint/declarations.js";
import { NOTHING } from "./dependency.js";
import { Frame } from "./frame.js";
import type { ModuleInstance } from "./module-instance.js";

/** A template may call any of the others. */
const VARYING_FUNCTION = /^(core::)?(uuid|timestamp|bcrypt|plantimestamp|templatefile|templatestring)$/;

/** Notices when an expression asks for something that depends on the phase. */
class PhaseDetectingFrame extends Frame {
  varies = false;

  override variable(root: string): Value | Namespace {
    this.varies ||= root !== "local" && root !== "path";
    return super.variable(root);
  }

  override function(name: string): FunctionDefinition | undefined {
    this.varies ||= VARYING_FUNCTION.test(name);
    return super.function(name);
  }
}

/** Whether all that a local refers to is already among the fixed ones. */
export function mayBeFixed({ uses }: LocalDeclaration, fixed: ReadonlyMap<string, Value>): boolean {
  return uses.functions.size === 0 && uses.bindings.every(({ target }) => fixed.has(target.address));
}

/** Takes a local's value from the fixed ones, or computes it and adds it to them if nothing can change it. */
export async function evaluateFixed(
  module: ModuleInstance,
  { address, expression }: LocalDeclaration,
  fixed: Map<string, Value>,
): Promise<Value | undefined> {
  if (fixed.has(address)) return fixed.get(address);
  const frame = new PhaseDetectingFrame(module);
  frame.after = NOTHING;
  const { value, diagnostics } = await frame.attempt(expression);
  if (diagnostics.length === 0 && !frame.varies) fixed.set(address, value);
  return module.run.report(diagnostics) ? value : undefined;
}
