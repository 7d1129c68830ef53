import type { FunctionDefinition } from "@yuba/hcl";
import { recall, type Type, type Value } from "@yuba/values";

/**
 * Gives a function that reads files its `settled` form. `variations` counts the uses of anything else that can
 * differ from call to call, as `uuid` in a template does. After one of those, the form is no longer pure.
 */
export function readingFiles(definition: FunctionDefinition, variations = (): number => 0): FunctionDefinition {
  const settled = (): FunctionDefinition => {
    const watched = (args: readonly Value[], type: Type): Value => {
      const before = variations();
      try {
        return definition.call(args, type);
      } finally {
        form.pure &&= variations() === before;
      }
    };
    const call = (args: readonly Value[], type: Type): Value =>
      form.pure ? recall(form, args, () => watched(args, type)) : definition.call(args, type);
    const form = { ...definition, pure: true, call };
    return form;
  };
  return { ...definition, settled };
}
