import { hasErrors } from "@yuba/diagnostics";
import { createScope, type FunctionDefinition } from "@yuba/hcl";
import { decodeBody, type BlockSchema, type Provider } from "@yuba/providers";
import { isMapping, isSequence, nullValue, objectValue, toPlain, type Value } from "@yuba/values";
import { bodyOfGenerated, writeResourceBlock } from "../decide/generated-text.js";

/**
 * What a block for an existing object should set. Many objects hold attributes that may not be set together, so while
 * the provider objects to one that can be left out with no effect, it is left out.
 */
export async function settableParts(
  provider: Provider,
  { type, block, object }: { readonly type: string; readonly block: BlockSchema; readonly object: Value },
  functions: ReadonlyMap<string, FunctionDefinition>,
): Promise<Value> {
  const reduced = await provider.generateConfig?.({ type, value: object });
  // A provider that cannot reduce an object may say so with an error.
  const start = reduced?.config?.kind === "object" && !hasErrors(reduced.diagnostics) ? reduced.config : object;
  const parts = new Map(isMapping(start) ? start.entries : []);
  const isDispensable = (name: string): boolean => {
    const [attribute, part] = [block.attributes.get(name), parts.get(name)];
    return Boolean(attribute?.optional && part && part.kind !== "null" && (attribute.computed || isEmpty(part)));
  };
  for (;;) {
    const value = objectValue(parts);
    const text = writeResourceBlock({ mode: "managed", type, name: "found" }, undefined, block, value);
    const config = decodeBody(bodyOfGenerated(text, "<generated>"), block, createScope({ functions }));
    if (hasErrors(config.diagnostics)) return value;
    const { diagnostics } = await provider.validateResource({ mode: "managed", type, config: config.value });
    const blamed = diagnostics.flatMap(({ severity, path: [step] = [] }) =>
      severity === "error" && step?.kind === "attribute" ? step.name : [],
    );
    // Of two that conflict, one stays: the first in the alphabet, which is "name" rather than "name_prefix".
    const name = blamed.sort().findLast(isDispensable);
    if (name === undefined) return value;
    parts.set(name, nullValue(parts.get(name)!.type));
  }
}

/** What a provider stores for an attribute that was never set. */
function isEmpty(value: Value): boolean {
  return isMapping(value) ? value.entries.size === 0 : isSequence(value) ? value.items.length === 0 : !toPlain(value);
}
