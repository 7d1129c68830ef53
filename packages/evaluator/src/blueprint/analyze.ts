import { formatTarget, inModule, type ProviderSource } from "@yuba/addresses";
import { providerSourceOf, type Configuration } from "@yuba/config";
import { topologicalOrder } from "@yuba/dag";
import { error, type Diagnostic, type Result } from "@yuba/diagnostics";
import type { ProviderSchema, Provisioners } from "@yuba/providers";
import { declareModule } from "./declare.js";
import type { Blueprint, Declaration, ModuleBlueprint, Removal } from "./declarations.js";
import { linkImport, linkModule, type Linking } from "./link.js";
import { bindProvider } from "./provider-binding.js";

/** The schemas that say which parts of a body are expressions. */
export interface AnalysisOptions {
  readonly schemas: ReadonlyMap<ProviderSource, ProviderSchema>;
  readonly provisioners: Provisioners;
}

/**
 * Works out what refers to what. After an error (a cycle, a missing provider block) the blueprint must not be
 * evaluated. A bad reference is no error yet: it is reported if its declaration is evaluated.
 */
export function analyze(configuration: Configuration, { schemas, provisioners }: AnalysisOptions): Result<Blueprint> {
  const linking: Linking = { schemas, provisioners, diagnostics: [] };
  const root = declareModule(configuration, schemas);
  const linked = linkModule(root, linking);
  const imports = configuration.module.imports.map((block) => linkImport(root, block, linking));
  const { order, cycles } = topologicalOrder([...linked, ...imports], ({ needs }) => needs);

  const value: Blueprint = {
    root,
    declarations: order,
    resources: new Map(
      order.flatMap((declaration) => (declaration.kind === "resource" ? [[declaration.address, declaration]] : [])),
    ),
    schemas,
    provisioners,
    removals: removalsIn(root),
    module: (path) => path.reduce<ModuleBlueprint | undefined>((caller, name) => caller?.children.get(name), root),
    provider({ module: path, source, alias }) {
      const module = value.module(path);
      const found = module && bindProvider(module, source, alias)?.declaration;
      // A module's own block that has been removed must not be mistaken for the one that it would inherit.
      const { call, module: declarations } = (module ?? root).configuration;
      const passed = call?.providers.some(
        ({ inChild }) => inChild.alias === alias && providerSourceOf(declarations, inChild.name) === source,
      );
      return passed || found?.module === module ? found : undefined;
    },
  };
  return { value, diagnostics: [...linking.diagnostics, ...cycles.map(cycleError)] };
}

function removalsIn(module: ModuleBlueprint): Removal[] {
  const own = module.configuration.module.removed.map((block) => ({
    block,
    module,
    address: inModule(module.address, formatTarget(block.from)),
  }));
  return [...own, ...[...module.children.values()].flatMap(removalsIn)];
}

function cycleError(members: readonly Declaration[]): Diagnostic {
  const names = [...new Set(members.map(({ address }) => address))].sort();
  const [first] = members as [Declaration];
  if (members.length === 1 && first.kind === "local") {
    return error("Local refers to itself", `${first.address} cannot be computed from itself.`, first.expression.range);
  }
  const detail = "Each of these needs the others before it can be computed. Remove one of the references between them.";
  const importId = members.find((member) => member.kind === "import")?.block.id;
  const place = importId ?? members.find(({ address }) => address === names[0]);
  return error(`Cycle: ${names.join(", ")}`, detail, place?.range);
}
