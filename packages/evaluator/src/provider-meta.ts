import { shortProviderSource, type ProviderSource } from "@yuba/addresses";
import { error } from "@yuba/diagnostics";
import { unmarkDeep, type Value } from "@yuba/values";
import { metaBlock } from "./blueprint/link.js";
import type { Frame } from "./frame.js";

export async function providerMeta(
  frame: Frame,
  source: ProviderSource,
): Promise<{ readonly value?: Value } | undefined> {
  const { blueprint, run } = frame.module;
  const block = metaBlock(blueprint, source);
  if (!block) return {};
  const schema = run.options.blueprint.schemas.get(source)?.providerMeta;
  if (!schema)
    return run.fail(
      error(
        "Provider does not support provider_meta",
        `${shortProviderSource(source)} takes no provider_meta. Remove the block.`,
        block.range,
      ),
    );
  const value = await frame.decode(block.body, schema);
  return value && { value: unmarkDeep(value) };
}
