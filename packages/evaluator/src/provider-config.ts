import { formatProvider, shortProviderSource, type ProviderAddress } from "@yuba/addresses";
import { error } from "@yuba/diagnostics";
import { emptyValue } from "@yuba/providers";
import { convert, stringType, stringValue } from "@yuba/values";
import type { ProviderBinding, ProviderDeclaration } from "./blueprint/declarations.js";
import { NOTHING } from "./dependency.js";
import { Frame } from "./frame.js";
import { gather } from "./gather.js";
import type { ProviderConfig } from "./instance.js";
import type { ModuleInstance } from "./module-instance.js";
import { findModule } from "./modules.js";

/** The provider instance that a resource or a function call in a frame is bound to. */
export async function providerAddress(
  { declaration, key }: ProviderBinding,
  frame: Frame,
  user = "This call",
): Promise<ProviderAddress | undefined> {
  const { instances } = declaration.block ?? {};
  if (!key && !instances) return declaration.provider;
  const { run } = frame.module;
  if (!key)
    return run.fail(
      error(
        "Missing provider instance key",
        `${declaration.address} has "for_each" set, so ${user} must pick one of its instances.`,
        declaration.range,
      ),
    );

  let called = frame.module;
  while (key.call && called.blueprint !== key.call) called = called.parent!;
  const value = await (key.call ? new Frame(called.parent!, { repeat: called.repeat }) : frame).evaluate(
    key.expression,
  );
  if (!value) return undefined;
  const converted = convert(value, stringType);
  const name =
    converted.ok && converted.value.kind === "string" && !value.containsMarks ? converted.value.value : undefined;
  if (name !== undefined && instances?.has(name)) return { ...declaration.provider, key: name };
  const detail =
    name === undefined
      ? "The key of a provider instance must be a string that is known while planning, and neither sensitive nor ephemeral."
      : `${user} needs ${formatProvider({ ...declaration.provider, key: name })}, but that block's "for_each" has no such key.`;
  return run.fail(
    error(name === undefined ? "Unusable provider key" : "No such provider instance", detail, key.expression.range),
  );
}

/** A provider instance's configuration, computed once. The caller sees to it that the block has that instance. */
export function providerConfig(
  anyModule: ModuleInstance,
  address: ProviderAddress,
): Promise<ProviderConfig | undefined> {
  const { run } = anyModule;
  const name = formatProvider(address);
  let cell = run.providerConfigs.get(name);
  if (!cell)
    run.providerConfigs.set(
      name,
      (cell = run.cell(() => computeConfig(anyModule, run.options.blueprint.provider(address)!, address))),
    );
  return cell.ready;
}

async function computeConfig(
  anyModule: ModuleInstance,
  declaration: ProviderDeclaration,
  address: ProviderAddress,
): Promise<ProviderConfig | undefined> {
  const { block, uses } = declaration;
  const { run } = anyModule;
  const schema = run.options.blueprint.schemas.get(address.source)!.provider;
  if (block?.mocked) return { address, value: emptyValue(schema), after: NOTHING };
  if (!block && address.alias !== undefined) {
    const name = `${shortProviderSource(address.source)} with the alias "${address.alias}"`;
    const detail = `The root module expects ${name} from a caller, and has none. Add a provider block with that alias; in a test, add a provider or mock_provider block with it.`;
    return run.fail(error("Provider alias is not configured", detail));
  }
  if (!block) {
    const missing = [...schema.attributes].filter(([, { required }]) => required).map(([name]) => `"${name}"`);
    if (missing.length === 0) return { address, value: emptyValue(schema), after: NOTHING };
    const detail = `${shortProviderSource(address.source)} needs ${missing.join(", ")}. Add a provider block for it to the root module.`;
    return run.fail(error("Invalid provider configuration", detail));
  }
  // Only a module whose provider blocks are empty can be repeated, and an empty block needs no instance of it.
  const module = await findModule(
    anyModule,
    block.proxy ? [] : address.module.map((name) => ({ name, key: undefined })),
  );
  if (typeof module === "string") return undefined;
  const key = address.key as string | undefined;
  const frame = new Frame(module, {
    repeat: key === undefined ? undefined : { key: stringValue(key), value: block.instances?.get(key) },
    supplied: block.supplied,
  });
  await run.writers?.waitFor(declaration);
  const after = await gather(uses, frame);
  const value = after && (await frame.decode(block.body, schema));
  return value && { address, value, body: block.body, after };
}
