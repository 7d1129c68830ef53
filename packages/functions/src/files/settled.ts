import type { FunctionDefinition } from "@yuba/hcl";
import { recall, type Type, type Value } from "@yuba/values";

function settledForm(definition: FunctionDefinition, variations: () => number): FunctionDefinition {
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
}

/**
 * Gives a function that reads files its `settled` form. `variations` counts the uses of anything else that can
 * differ from call to call, as `uuid` in a template does. After one of those, the form is no longer pure.
 */
export function readingFiles(definition: FunctionDefinition, variations = (): number => 0): FunctionDefinition {
  return {
    ...definition,
    settled() {
      // Through `this`, so that a copy with a `call` of its own keeps it.
      return settledForm(this, variations);
    },
  };
}
