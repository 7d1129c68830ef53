import type { ModuleAddress } from "@yuba/addresses";
import type { ModuleInstance } from "./module-instance.js";
import { callGroup } from "./modules.js";

/** Why there is no answer: the configuration has no such instance, its keys are not known yet, or they could not be computed. */
export type Missing = "no-module" | "unknown" | "failed";

/** The module instance at an address, expanding the calls on the way. Any instance of the same evaluator will do to start from. */
export async function findModule(start: ModuleInstance, address: ModuleAddress): Promise<ModuleInstance | Missing> {
  let module = start;
  while (module.parent) module = module.parent;
  for (const { name, key } of address) {
    const called = module.blueprint.children.get(name);
    if (!called) return "no-module";
    const { expansion, members } = callGroup(module, called);
    const expanded = expansion.done ? expansion.result : await expansion.ready;
    if (!expanded?.repeats) return expanded ? "unknown" : "failed";
    const next = members.get(key);
    if (!next) return "no-module";
    module = next;
  }
  return module;
}
