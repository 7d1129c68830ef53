import { formatProvider, type ProviderSource } from "@yuba/addresses";
import { providerSourceOf } from "@yuba/config";
import type { Expression } from "@yuba/hcl";
import { declared, type ModuleBlueprint, type ProviderBinding, type ProviderDeclaration } from "./declarations.js";

/** Follows a module's name for a provider up through the calls that pass or inherit it, to the block that configures it. */
export function bindProvider(
  start: ModuleBlueprint,
  source: ProviderSource,
  startAlias?: string,
  ownKey?: Expression,
): ProviderBinding | undefined {
  let [module, alias] = [start, startAlias];
  let key: ProviderBinding["key"] = ownKey && { expression: ownKey };
  for (;;) {
    const { path, call, module: declarations } = module.configuration;
    const own = module.providers.get(formatProvider({ module: path, source, alias }));
    const passed = call?.providers.find(
      ({ inChild }) => inChild.alias === alias && providerSourceOf(declarations, inChild.name) === source,
    );
    if (own && !(passed && own.block?.proxy)) return { declaration: own, key };
    if (!module.parent) {
      // A reusable module is validated by itself, with no caller to fill in its aliases.
      const expected = [...declarations.requiredProviders.values()].some(
        (required) => required.source === source && required.aliases.includes(alias ?? ""),
      );
      return alias === undefined || expected ? { declaration: impliedProvider(module, source, alias), key } : undefined;
    }
    if (!passed && alias !== undefined) return undefined;
    if (passed?.inParent.key) key = { expression: passed.inParent.key, call: module };
    [module, alias] = [module.parent, passed?.inParent.alias];
  }
}

function impliedProvider(
  root: ModuleBlueprint,
  source: ProviderSource,
  alias: string | undefined,
): ProviderDeclaration {
  const provider = { module: [], source, ...(alias !== undefined && { alias }) };
  const declaration = { ...declared("provider", root, formatProvider(provider)), provider };
  root.providers.set(declaration.address, declaration);
  return declaration;
}
